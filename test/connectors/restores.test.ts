import * as fs from 'node:fs'
import { join } from 'node:path'
import t, { type Test } from 'tap'
import { type DataStream, fileSink, type StreamExecutionEnvironment } from '../../src/index.js'
import { committedLines, folderWith } from '../code/support.js'
import {
  collect,
  failureOf,
  Log,
  localEnv,
  nextCheckpoint,
  range,
  tap,
  until,
} from '../runtime/support.js'

type Read = (env: StreamExecutionEnvironment) => { uid(uid: string): DataStream<unknown> }

const ROWS = 4000
const pause = new Int32Array(new SharedArrayBuffer(4))
/** All of one width, so that a position in a changed file is still that of a row. */
const lines = (from: number, to: number) =>
  range(from, to)
    .map((n) => `${String(n).padStart(6, '0')}\n`)
    .join('')
const ascending = (records: unknown[]) => records.map(Number).sort((a, b) => a - b)

/** Stops a slow job after its first records. The result restores it, and gives the records of both. */
async function stopped(t: Test, read: Read) {
  const env = localEnv(2)
  const before = tap(
    read(env)
      .uid('in')
      .filter(() => Atomics.wait(pause, 0, 0, 5)),
  )
  const job = await env.executeAsync()
  await until(() => before.length > 0)
  const path = await job.stop({ targetDirectory: folderWith(t) })
  return async (again = read, parallelism = 3) => {
    const restored = localEnv(parallelism).setSavepointRestoreSettings({ path })
    return [...before, ...(await collect(again(restored).uid('in')))]
  }
}

const text =
  (path: string): Read =>
  (env) =>
    env.readTextFile(path)
const refusal = async (job: Promise<unknown>) => (await failureOf(job)).message

t.test('a restored job recognizes its file', async (t) => {
  const content = lines(1, ROWS)
  const folder = folderWith(t, { in: content, copy: content, other: lines(2, ROWS + 1) })
  const file = join(folder, 'in')
  const restore = await stopped(t, text(file))

  fs.writeFileSync(file, lines(0, 0) + content)
  t.match(await refusal(restore()), /in: it has changed since the job began/, 'rows on top')
  fs.writeFileSync(file, content.replace('003000', '999999'))
  t.match(await refusal(restore()), /it has changed/, 'one row edited')
  fs.writeFileSync(file, content)
  t.strictSame(ascending(await restore()), range(1, ROWS), 'saved again as it was')
  t.match(await refusal(restore(text(join(folder, 'other')))), /other: it is not the input.*\/in\./)
  fs.appendFileSync(file, lines(ROWS + 1, 2 * ROWS))
  t.strictSame(ascending(await restore()), range(1, 2 * ROWS), 'rows added at the end')
  fs.rmSync(file)
  t.strictSame(ascending(await restore(text(join(folder, 'copy')), 1)), range(1, ROWS), 'moved')
})

t.test('and the files of its folder', async (t) => {
  const folder = folderWith(t, { 'a.csv': 'n\n0', 'b.csv': `n\n${lines(1, ROWS)}` })
  const at = (name: string) => join(folder, name)
  const restore = await stopped(t, (env) => env.readCsvFile(folder, { parse: ({ n }) => n }))

  fs.writeFileSync(at('a.csv'), 'n\n01')
  t.match(await refusal(restore()), /a\.csv: it has changed/, 'a last row that has grown')
  fs.writeFileSync(at('a.csv'), 'n\n0\r\n-1')
  fs.writeFileSync(at('c.csv'), 'n\n-2')
  t.strictSame(ascending(await restore()), range(-2, ROWS), 'new rows and a new file')
  fs.rmSync(at('a.csv'))
  t.match(await refusal(restore()), /a\.csv is gone and .*c\.csv is new/)
  fs.rmSync(at('c.csv'))
  t.strictSame(ascending(await restore()), range(0, ROWS), 'a finished file that is gone')
  fs.renameSync(at('b.csv'), at('.b.csv'))
  fs.writeFileSync(at('a.csv'), 'n\n0')
  t.match(await refusal(restore()), /rows left to read in .*b\.csv/)
})

for (const [how, content, outcome] of [
  ['rewritten', lines(0, 30_000), /it has changed/],
  ['added to', lines(1, 40_000), /^30000$/],
] as const) {
  t.test(`a file that is ${how} while the job runs`, async (t) => {
    const file = join(folderWith(t, { in: lines(1, 30_000) }), 'in')
    const rows = localEnv()
      .readTextFile(file)
      .map((line) => line === '000001' && fs.writeFileSync(file, content))
    t.match(await collect(rows).then(({ length }) => String(length), String), outcome)
  })
}

t.test('a collection, a sequence and a generator go on to their new end', async (t) => {
  const sources: Record<string, (from: number, to: number) => Read> = {
    collection: (from, to) => (env) => env.fromCollection(range(from, to)),
    sequence: (from, to) => (env) => env.fromSequence(from, to),
    generator: (_, to) => (env) => env.fromGenerator((n) => n + 1, { count: to }),
  }
  for (const [kind, source] of Object.entries(sources)) {
    const restore = await stopped(t, source(1, ROWS))
    t.strictSame(ascending(await restore(source(1, ROWS + 50))), range(1, ROWS + 50), kind)
    if (kind !== 'generator') t.match(await refusal(restore(source(0, ROWS))), /repeat or skip/)
  }
})

/** A job that has written 1 and 2, and the way to finish one that restores it. */
async function writing(t: Test, env = localEnv()) {
  const root = folderWith(t)
  const [out, moved] = [join(root, 'out'), join(root, 'moved')]
  const log = new Log<number>()
  const build = (target: StreamExecutionEnvironment, folder: string) => {
    const records = target.fromSource(log.source).uid('in')
    records.sinkTo(fileSink(folder)).uid('out')
    return records
  }
  const seen = tap(build(env, out))
  const job = await env.executeAsync()
  const write = async (...records: number[]) => {
    log.append(records)
    await until(() => seen.at(-1) === records.at(-1))
  }
  await write(1, 2)
  const restore = (path: string, folder = out) => {
    const restored = localEnv().setSavepointRestoreSettings({ path })
    build(restored, folder)
    log.end()
    return restored.execute()
  }
  return { job, out, moved, log, write, restore, target: { targetDirectory: root } }
}

t.test(
  'a pending part that is gone fails the restore, and one that has moved is found',
  async (t) => {
    const { job, out, moved, log, restore, target } = await writing(t)
    const path = await job.savepoint(target)
    await job.cancel()
    await job.wait()
    log.append([3])
    fs.renameSync(out, moved)
    t.match(await refusal(restore(path)), /out.\.part-.*inprogress: it is gone/)
    await restore(path, moved)
    t.strictSame(committedLines(moved), ['1', '2', '3'])
    t.strictSame(fs.readdirSync(moved).length, 2, 'nothing else is left')
  },
)

t.test('a reader may take away the parts of a stopped job', async (t) => {
  const { job, out, moved, log, restore, target } = await writing(t)
  const path = await job.stop(target)
  log.append([3])
  fs.renameSync(out, moved)
  await restore(path)
  t.strictSame([moved, out].map(committedLines), [['1', '2'], ['3']])
})

t.test('and those of a checkpoint', async (t) => {
  const directory = folderWith(t)
  const env = localEnv().enableCheckpointing(3_600_000, { directory, retainOnCancellation: true })
  const { job, out, log, restore } = await writing(t, env)
  await job.checkpoint()
  const path = (await job.checkpoints()).latest!.path!
  await until(() => committedLines(out).length === 2)
  await job.cancel()
  await job.wait()
  for (const name of fs.readdirSync(out)) if (name.startsWith('part-')) fs.rmSync(join(out, name))
  log.append([3])
  await restore(path)
  t.strictSame(committedLines(out), ['3'])
})

t.test('a savepoint whose job went on is not restored into the same folder', async (t) => {
  const { job, out, moved, write, restore, target } = await writing(
    t,
    localEnv().enableCheckpointing(10),
  )
  await nextCheckpoint(job)
  const path = await job.savepoint(target)
  await write(3)
  await job.stop(target)
  t.match(await refusal(restore(path)), /would be there twice.*: part-\S+\.jsonl\.$/)
  t.strictSame(committedLines(out), ['1', '2', '3'])
  await restore(path, moved)
  t.strictSame(committedLines(moved), ['3'])
})

t.test('nor is one that another job has continued there', async (t) => {
  const { job, out, moved, log, restore, target } = await writing(t)
  const first = await job.stop(target)
  // This job writes nothing, and only passes the state on.
  const idle = localEnv(2).setSavepointRestoreSettings({ path: first })
  idle.fromSource(log.source).uid('in').sinkTo(fileSink(out)).uid('out')
  const between = await idle.executeAsync()
  await between.waitForTasks()
  const second = await between.stop(target)
  log.append([3])
  await restore(second)
  for (const path of [second, first]) t.match(await refusal(restore(path)), /would be there twice/)
  t.strictSame(committedLines(out), ['1', '2', '3'])
  await restore(second, moved)
  t.strictSame(committedLines(moved), ['3'])
})
