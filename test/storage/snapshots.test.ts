import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import t, { type Test } from 'tap'
import { NOT_ADDRESSABLE } from '../../src/checkpoint/checkpoint-storage.js'
import { FlinkError } from '../../src/core/errors.js'
import { Random } from '../../src/core/random.js'
import { recordingPath } from '../support/recordings.js'
import {
  failureOf,
  JOB,
  LATER,
  localPath,
  NOW,
  open,
  snapshotOf,
  submissionOf,
  textsOf,
  tree,
  trusted,
} from './fixtures.js'

function withSavepoint(t: Test) {
  const dir = t.testdir()
  const { checkpoints, log } = open(t)
  const written = checkpoints.savepointLocation(JOB, trusted(dir)).write(snapshotOf(7), NOW)
  const folder = localPath(written.externalPath)
  return { dir, checkpoints, log, written, folder, metadata: join(folder, '_metadata') }
}

t.test('a savepoint reads back whole under each spelling, also after a move', async (t) => {
  const { dir, checkpoints, written, folder } = withSavepoint(t)
  t.match(written.externalPath, /^file:\/.*\/savepoint-abcdef-[0-9a-f]{12}$/)
  t.strictSame(readdirSync(folder).sort(), ['_metadata', 'state-0'])

  const moved = join(dir, 'größer 100% #1')
  renameSync(folder, moved)
  for (const spelling of ['@', '@/', '@/_metadata', 'file:@', 'file://@//', 'FILE://@/_metadata']) {
    const loaded = checkpoints.load(trusted(spelling.replace('@', moved)))
    t.equal(loaded.externalPath, `file:${moved}`, spelling)
    t.strictSame(textsOf(loaded.snapshot), ['one', 'two'])
    t.strictSame(
      JSON.parse(JSON.stringify(loaded.snapshot)),
      JSON.parse(JSON.stringify(snapshotOf(7))),
    )
  }
})

t.test('a seeded run does not overwrite the savepoints of the run before', async (t) => {
  const { dir, written } = withSavepoint(t)
  const again = open(t).checkpoints.savepointLocation(JOB, trusted(dir)).write(snapshotOf(8), NOW)
  t.not(again.externalPath, written.externalPath)
  t.equal(readdirSync(dir).length, 2)
})

t.test('a write that fails half way leaves nothing', async (t) => {
  const dir = t.testdir()
  const snapshot: any = snapshotOf(1)
  snapshot.operators[0].subtasks[1].handles[0].payload.read = () => {
    throw new Error('the task is gone')
  }
  const location = open(t).checkpoints.savepointLocation(JOB, trusted(dir))
  t.match(
    failureOf(() => location.write(snapshot, NOW)),
    { className: 'java.io.IOException', message: /the task is gone/ },
  )
  t.strictSame(tree(dir), [])
})

t.test("what cannot be found or made is reported in Flink's words", async (t) => {
  const dir = t.testdir({ empty: {}, 'jobs.jar': 'not a savepoint' })
  const { checkpoints } = open(t)
  t.match(
    failureOf(() => checkpoints.load(trusted(`${dir}/missing`))),
    {
      className: 'java.io.FileNotFoundException',
      message: `Cannot find checkpoint or savepoint file/directory '${dir}/missing' on file system 'file'.`,
    },
  )
  t.throws(() => checkpoints.dispose(trusted('s3://b/x')), /'s3:\/\/b\/x' on file system 's3'/)
  for (const [given, shown] of [
    [`${dir}//empty/`, `${dir}/empty`],
    [`file://${dir}/empty`, `file:${dir}/empty`],
  ]) {
    t.match(
      failureOf(() => checkpoints.load(trusted(given!))),
      {
        message: `Cannot find meta data file '_metadata' in directory '${shown}'.`,
      },
    )
  }
  t.throws(() => checkpoints.load(trusted(`${dir}/jobs.jar`)), /Unexpected magic number/)
  t.throws(() => checkpoints.savepointLocation(JOB, trusted(`${dir}/jobs.jar/x`)), {
    message: `Failed to create savepoint directory at ${dir}/jobs.jar/x`,
  })
  t.throws(() => checkpoints.checkpointLocation(JOB, 1, trusted(`${dir}/jobs.jar/x`)), {
    message: 'Failed to create directory for shared state',
  })
})

t.test('a damaged state file loads, and fails the task that reads it', async (t) => {
  const { checkpoints, folder } = withSavepoint(t)
  const read = () => textsOf(checkpoints.load(trusted(folder)).snapshot)
  writeFileSync(join(folder, 'state-0'), 'onetwO')
  t.throws(read, /state-0: its checksum does not match/)
  writeFileSync(join(folder, 'state-0'), 'one')
  t.throws(read, /state-0: it is cut short/)
  rmSync(join(folder, 'state-0'))
  t.throws(read, /state-0 \(No such file or directory\)/)
})

t.test('_metadata survives an editor, and a newer or broken one is refused by name', async (t) => {
  const { checkpoints, folder, metadata } = withSavepoint(t)
  const original = readFileSync(metadata, 'utf8')
  const load = (text: string | Buffer) => () => {
    writeFileSync(metadata, text)
    return checkpoints.load(trusted(folder))
  }
  const edited = `\ufeff${JSON.stringify(JSON.parse(original), null, 2).replaceAll('\n', '\r\n')}`
  t.strictSame(textsOf(load(edited)().snapshot), ['one', 'two'])
  t.throws(
    load(original.replace('"version":1', '"version":2')),
    /version 2 of the format "flinklet-snapshot", and this Flinklet reads up to version 1/,
  )
  t.throws(load(original.slice(0, 100)), /_metadata: it is not complete JSON/)
  const damaged = Buffer.from(original.replace('{', '{"note":"\u00e9",'), 'latin1')
  t.throws(load(damaged), /_metadata: it is not complete JSON .*not valid.*utf-8/i)
  t.throws(
    load(original.replace('"size":1000', '"size":"big"')),
    /field operators\[0\].subtasks\[0\].handles\[0\].size is missing or invalid/,
  )
})

t.test('a mutated _metadata loads or is refused, and never crashes the reader', async (t) => {
  const { checkpoints, folder, metadata } = withSavepoint(t)
  const original = readFileSync(metadata, 'utf8')
  const values = [...original.matchAll(/(?<=:)("[^"]*"|\d+|true|false|\[\])/g)]
  const junk = ['null', '-1', '1e999', '"x"', '[null]', '{}', '99999999999']
  const random = new Random(3)
  let refused = 0
  for (let round = 0; round < 400; round++) {
    const { index, 0: value } = values[random.between(0, values.length - 1)]!
    const other = junk[random.between(0, junk.length - 1)]
    writeFileSync(metadata, original.slice(0, index) + other + original.slice(index + value.length))
    try {
      checkpoints.load(trusted(folder))
    } catch (error) {
      if (!(error instanceof FlinkError && error.throwable.className.startsWith('java.')))
        throw error
      refused++
    }
  }
  t.ok(refused > 300, `${refused} of 400 refused`)
})

t.test('disposal deletes only the files that a valid _metadata lists', async (t) => {
  const { dir, checkpoints, folder, metadata } = withSavepoint(t)
  writeFileSync(join(folder, 'notes.txt'), 'mine')
  writeFileSync(join(folder, 'state-9'), 'not listed')
  writeFileSync(join(dir, 'precious'), 'mine')
  const original = readFileSync(metadata, 'utf8')

  writeFileSync(metadata, original.replace('"name":"state-0"', '"name":"../precious"'))
  t.throws(() => checkpoints.dispose(trusted(folder)), /files\[0\].name is missing or invalid/)
  t.throws(() => checkpoints.dispose(trusted(dir)), /Cannot find meta data file/)
  t.equal(tree(dir).length, 6)

  writeFileSync(metadata, original)
  checkpoints.dispose(trusted(metadata))
  t.strictSame(tree(folder), ['notes.txt', 'state-9'])
  t.ok(existsSync(join(dir, 'precious')))
})

t.test("Flink's own snapshots load, and are never deleted or overwritten", async (t) => {
  const dir = t.testdir()
  const folder = join(dir, JOB, 'chk-1')
  cpSync(recordingPath('savepoints/snapshots/orders-canonical'), folder, { recursive: true })
  const before = tree(dir)
  const { checkpoints } = open(t)
  const loaded = checkpoints.load(trusted(folder))
  t.match(loaded.snapshot, { writer: 'flink', metadataVersion: 6 })

  checkpoints.discard(loaded)
  t.throws(() => checkpoints.dispose(trusted(folder)), /was written by Flink/)
  t.throws(() => checkpoints.checkpointLocation(JOB, 1, trusted(dir)).write(snapshotOf(1), NOW))
  t.strictSame(tree(dir), before)
})

t.test('a checkpoint without a directory stays in memory', async (t) => {
  const snapshot = snapshotOf(1)
  const written = open(t).checkpoints.checkpointLocation(JOB, 1).write(snapshot, NOW)
  t.equal(written.externalPath, NOT_ADDRESSABLE)
  t.equal(written.snapshot, snapshot)
})

t.test('a checkpoint replaces what a killed server left under its id', async (t) => {
  const dir = t.testdir({
    [JOB]: {
      '.chk-1.inprogress': { 'state-0': 'ha', 'state-77': 'ha' },
      'chk-1': { 'state-0': 'lf' },
    },
  })
  for (const text of ['first', 'second']) {
    const { checkpoints, jobs, close } = open(t, join(dir, 'data'))
    if (text === 'first') jobs.putJob(submissionOf(JOB))
    else jobs.recover()
    checkpoints.checkpointLocation(JOB, 1, trusted(dir)).write(snapshotOf(1, [text]), NOW)
    t.strictSame(textsOf(checkpoints.load(trusted(join(dir, JOB, 'chk-1'))).snapshot), [text])
    close()
  }
  t.strictSame(tree(join(dir, JOB)), ['chk-1', 'chk-1/_metadata', 'chk-1/state-0'])
})

t.test(
  'a new job does not replace the retained checkpoint of an earlier one with its id',
  async (t) => {
    const dir = t.testdir()
    const take = ({ checkpoints }: ReturnType<typeof open>, id: number, text: string) =>
      checkpoints.checkpointLocation(JOB, id, trusted(dir)).write(snapshotOf(id, [text]), LATER)
    const { snapshot } = take(open(t), 2, 'retained')
    const next = open(t)
    take(next, 1, 'new')
    t.throws(() => take(next, 2, 'new'), /Target file file:.*chk-2\/_metadata already exists/)
    t.strictSame(textsOf(snapshot), ['retained'])

    const seeded = open(t, undefined, { seeded: true })
    t.strictSame(textsOf(take(seeded, 2, 'again').snapshot), ['again'], 'but a seeded run repeats')
    t.throws(() => take(seeded, 2, 'third'), /already exists/, 'and keeps what it wrote itself')
  },
)

t.test('of a day of coalesced checkpoints only the first and the last are written', async (t) => {
  const dir = t.testdir()
  const { checkpoints, ports, log } = open(t)
  let reads = 0
  const take = (id: number) => {
    const snapshot: any = snapshotOf(id, ['x'])
    snapshot.operators[0].subtasks[0].handles[0].payload.read = () => Buffer.from(`${++reads}`)
    return checkpoints.checkpointLocation(JOB, id, trusted(dir)).write(snapshot, LATER)
  }
  let latest = take(1)
  for (let id = 2; id <= 1_440; id++) {
    const previous = latest
    latest = take(id)
    checkpoints.discard(previous)
  }
  t.strictSame(readdirSync(join(dir, JOB)), ['chk-1'], 'the old one stays until the new is written')
  checkpoints.flush()
  t.strictSame(readdirSync(join(dir, JOB)), ['chk-1440'])
  t.equal(reads, 2)

  checkpoints.discard(latest)
  ports.checkpoints.release(JOB)
  t.strictSame(tree(dir), [])
  t.strictSame(log, [])
})

t.test('when a coalesced write fails, the checkpoint before it is kept', async (t) => {
  const dir = t.testdir()
  const { checkpoints, jobs, log } = open(t, join(dir, 'data'))
  const take = (id: number) => {
    const location = checkpoints.checkpointLocation(JOB, id, trusted(dir))
    const written = { ...location.write(snapshotOf(id), LATER), owned: true }
    jobs.putCheckpoints(JOB, { checkpoints: [written], nextCheckpointId: id + 1 }, LATER)
    return written
  }
  const first = take(1)
  checkpoints.flush()
  take(2)
  for (const id of [2, 3]) mkdirSync(join(dir, JOB, `chk-${id}`, 'taken'), { recursive: true })
  checkpoints.discard(first)
  checkpoints.flush()

  t.match(log, [/Could not write the snapshot .*chk-2/, /cannot record .*chk-2/])
  t.strictSame(textsOf(checkpoints.load(trusted(first.externalPath)).snapshot), ['one', 'two'])
  t.match(readFileSync(join(dir, 'data/jobs', `${JOB}.checkpoints.json`), 'utf8'), 'chk-1')
  t.throws(() => take(3), /Could not write the snapshot/, 'the next failure reaches the job')
})
