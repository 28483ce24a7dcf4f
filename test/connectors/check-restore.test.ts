import { readdirSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { fileSink } from '../../src/index.js'
import { resolveSink, resolveSource } from '../../src/runtime/connectors/built-in.js'
import { checkSinkRestore, checkSourceRestore } from '../../src/runtime/connectors/check-restore.js'
import { COMMITTABLES, SOURCE_INPUT, SPLITS } from '../../src/runtime/state/restored-state.js'
import { fileSource } from '../../src/streaming/file-connectors.js'
import { folderWith } from '../code/support.js'

const stateOf = (lists: Record<string, unknown[]>) => ({
  restored: true,
  lists: new Map(Object.entries(lists)),
})

t.test("a source's refusal is known without a task", async (t) => {
  const folder = folderWith(t, { in: 'a\nb\n', copy: 'a\nb\n', other: 'c\nd\n' })
  const text = (name: string) => fileSource('text', join(folder, name), {})
  const source: any = await resolveSource(text('in'))
  const state = stateOf({
    [SPLITS]: await source.createSplits(1),
    [SOURCE_INPUT]: [source.input()],
  })
  await checkSourceRestore(text('copy'), state, 'in')
  await t.rejects(checkSourceRestore(text('other'), state, 'in'), /it is not the input/)
  const csv = fileSource('csv', join(folder, 'in'), {})
  const own = { bounded: true, createSplits: () => [], read: () => [] }
  for (const another of [csv, own]) {
    await t.rejects(checkSourceRestore(another, state, 'in'), /another kind of source/)
  }
})

t.test('a snapshot of the first release has only paths and positions to check', async (t) => {
  const folder = folderWith(t, { in: 'a\nb\n', copy: 'a\nb\n' })
  const path = join(folder, 'in')
  const state = stateOf({
    splits: [{ version: 1, path, offset: 2, end: 4, skip: 0, layout: null }],
  })
  const check = (name: string) =>
    checkSourceRestore(fileSource('text', join(folder, name), {}), state, 'in')
  await check('in')
  await t.rejects(check('copy'), /rows left to read in .*in, which is not part of it/)
  writeFileSync(path, 'top\na\nb\n')
  await t.rejects(check('in'), /it has changed/)
})

t.test("a sink's refusal is known without a commit", async (t) => {
  const root = folderWith(t)
  const [out, moved] = [join(root, 'out'), join(root, 'moved')]
  const context: any = { jobId: 'a', operatorId: 'b', subtaskIndex: 0, parallelism: 1 }
  const writer = await (await resolveSink(fileSink(out))).createWriter(context)
  await writer.write([1])
  const state = stateOf({ [COMMITTABLES]: [...(await writer.prepareCommit!())] })
  const check = (folder: string, stopped = false) =>
    checkSinkRestore(fileSink(folder), state, 'out', { checkpointId: 1, stopped })
  renameSync(out, moved)
  await t.rejects(check(out), /it is gone, and its records would be lost/)
  await check(out, true)
  await check(moved)
  t.match(readdirSync(moved).join(), /^\.part-[^,]*\.inprogress$/)
})
