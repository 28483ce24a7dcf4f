import { spawnSync } from 'node:child_process'
import { cpSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import t, { type Test } from 'tap'
import { startCluster } from '../../src/testing.js'
import { recordingPath, repoPath } from '../support/recordings.js'
import { namedCase } from '../support/restore-cases.js'

const ORDERS = recordingPath('savepoints/snapshots/orders-canonical')

function flinklet(...args: string[]) {
  const main = repoPath('build/src/cli/main.js')
  return spawnSync(process.execPath, [main, ...args], {
    encoding: 'utf8',
    timeout: 30_000,
    env: { ...process.env, FLINK_HOME: '' },
  })
}

function checkCase(name: string, ...flags: string[]) {
  const { snapshotPath, graphPath } = namedCase(name)
  return flinklet('check', '--savepoint', snapshotPath, graphPath, ...flags)
}

/** The job behind the ORDERS savepoint as a plan, with the keyed operator changed. */
function ordersPlan(t: Test, keyed: object, settings: object = {}) {
  const nodes = ['source', 'count', 'buffer', 'offsets'].map((uid, index) => ({
    id: index + 1,
    type: uid,
    uid,
    parallelism: 2,
    predecessors: index ? [{ id: index, ship_strategy: index === 1 ? 'HASH' : 'FORWARD' }] : [],
    ...(index === 1 && keyed),
  }))
  return join(t.testdir({ 'plan.json': JSON.stringify({ nodes, ...settings }) }), 'plan.json')
}

t.test('a fault exits with 1 and a doubt with 3, which only --allow-unproven lifts', async (t) => {
  t.match(checkCase('unchanged'), { status: 3, stdout: /Give the job's jar.*not proven\.\n$/s })
  t.equal(checkCase('unchanged', '--allow-unproven', '--strict').status, 0)
  t.match(checkCase('stateful-removed'), { status: 1, stdout: /^refused +list +buffer +412 B/m })
  t.match(checkCase('stateful-removed', '--allowNonRestoredState'), {
    status: 3,
    stdout: /^dropped +list +buffer +412 B/m,
  })
  t.match(checkCase('key-type-changed', '-n', '--allow-unproven'), {
    status: 1,
    stdout: 'Old type: LongSerializer\n  New type: StringSerializer',
  })
  t.equal(checkCase('uid-renamed', '-n', '--allow-unproven').status, 0)
  t.equal(checkCase('uid-renamed', '-n', '--allow-unproven', '--strict').status, 1)
})

t.test('a plan is proven against a simulated snapshot', async (t) => {
  const { client, close } = await startCluster()
  t.teardown(close)
  const nodes = (changes: object) => [
    { id: 1, type: 'Source: numbers', pact: 'Data Source', uid: 'numbers', parallelism: 2 },
    {
      id: 2,
      type: 'count',
      uid: 'count',
      keyed: true,
      parallelism: 2,
      predecessors: [{ id: 1, ship_strategy: 'HASH' }],
      ...changes,
    },
  ]
  const folder = t.testdir()
  const job = await client.submitJob({ nodes: nodes({}) } as never)
  await job.waitForTasks()
  const savepoint = await job.stop({ targetDirectory: folder })
  for (const [changes, flags, status, stdout] of [
    [{ parallelism: 5 }, [], 0, /rescaled from 2 to 5.*Proven: .* no state is lost/s],
    [{ stateful: false }, [], 1, /"state" of "count".* is never claimed/],
    [{ stateful: false }, ['-n'], 0, /drops "state".*drops only the state marked/s],
    [{ keyed: false, stateful: true }, [], 1, /gets keyed state and has no key/],
  ] as const) {
    writeFileSync(join(folder, 'plan.json'), JSON.stringify({ nodes: nodes(changes) }))
    const checked = flinklet('check', '-s', savepoint, join(folder, 'plan.json'), ...flags)
    t.match(checked, { status, stdout }, JSON.stringify(changes))
  }
})

t.test('a graph is checked on its own release unless another is named', async (t) => {
  const { status, stdout } = checkCase('old-reads-newer-savepoint', '--json')
  t.equal(status, 1)
  t.match(JSON.parse(stdout), {
    verdict: 'refused',
    flinkVersion: '1.20',
    faults: [{ exception: namedCase('old-reads-newer-savepoint').message }],
  })
  t.equal(checkCase('old-reads-newer-savepoint', '--flink-version', '2.2').status, 3)
})

t.test('a renamed uid in a plan gets its fix, and names cannot forge lines', async (t) => {
  const plan = ordersPlan(t, { uid: 'totals', type: 'x\n\u001b[2JFault 9' })
  const { status, stdout } = flinklet('check', '-s', ORDERS, plan)
  t.equal(status, 1)
  t.match(stdout, 'call uid("count") or setUidHash("b71731f1c0df9c3076c4a455334d0ad6")')
  t.match(stdout, 'Flink says: java.lang.IllegalStateException: Failed to rollback')
  t.notOk(stdout.includes('\u001b') || /^Fault 9/m.test(stdout))
})

t.test("a plan's own allowNonRestoredState counts, and so does -p", async (t) => {
  const plan = ordersPlan(t, { uid: 'totals' }, { allowNonRestoredState: true })
  t.equal(flinklet('check', '-s', ORDERS, plan).status, 3)
  t.match(flinklet('check', '-s', ORDERS, plan, '-p', '129'), {
    status: 1,
    stdout: 'Set its parallelism to 128 or less',
  })
})

t.test('a job module is checked with its arguments', async (t) => {
  const fixtures = repoPath('test/fixtures/files/version-1')
  const check = (savepoint: string, ...flags: string[]) =>
    JSON.parse(
      flinklet('check', '-s', savepoint, `${fixtures}/sums.mjs`, '--json', ...flags).stdout,
    )
  t.match(check(`${fixtures}/executed-savepoint`, '--', 'totals'), {
    faults: [{ kind: 'unmapped-state', change: { uid: 'sums' } }],
  })
  t.match(check(`${fixtures}/savepoint`, '-n', '--', 'count'), {
    faults: [{ kind: 'state-not-executable', message: 'written by a simulated job' }],
  })
})

t.test("a server's s3:// paths are found in its data directory", async (t) => {
  const dataDir = repoPath('test/fixtures/files/version-1/data')
  const path = `s3://bucket/checkpoints/${'1'.padStart(32, 'a')}/chk-4`
  const { stdout } = flinklet('inspect', path, '--data-dir', dataDir, '--json')
  t.has(JSON.parse(stdout), { path, writer: 'flinklet', stateFiles: { total: 1, problems: [] } })
})

t.test('FILE may be a pipe', { skip: process.platform === 'win32' }, async (t) => {
  const script = 'cat "$1" | "$2" "$3" check -s "$4" /dev/stdin'
  const main = repoPath('build/src/cli/main.js')
  const args = [
    '-c',
    script,
    'sh',
    namedCase('unchanged').graphPath,
    process.execPath,
    main,
    ORDERS,
  ]
  t.match(spawnSync('sh', args, { encoding: 'utf8', timeout: 30_000 }), {
    status: 3,
    stdout: 'No fault found',
  })
})

t.test('bad input exits with 2 and names the cause', async (t) => {
  const { graphPath } = namedCase('unchanged')
  const dir = t.testdir({ savepoints: { 'savepoint-1': { _metadata: '' } } })
  const cut = join(dir, 'cut')
  writeFileSync(cut, readFileSync(join(ORDERS, '_metadata')).subarray(0, 300))
  for (const [savepoint, file, stderr] of [
    [join(dir, 'none'), graphPath, /Cannot find checkpoint or savepoint/],
    [join(dir, 'savepoints'), graphPath, /Name one of the snapshots in it: savepoint-1/],
    [cut, graphPath, /Cannot read the snapshot .*cut: /],
    [graphPath, graphPath, /unchanged.bin.gz: Unexpected magic number/],
    ['s3://bucket/savepoint', graphPath, /Set FLINK_HOME .* or copy the snapshot/],
    [ORDERS, join(ORDERS, '_metadata'), /a snapshot's _metadata, not a job/],
    [ORDERS, join(dir, 'none.json'), /none.json: there is no such file/],
  ] as const)
    t.match(flinklet('check', '--savepoint', savepoint, file), { status: 2, stdout: /^$/, stderr })
})

t.test("inspect shows what Flink's own loader reports", async (t) => {
  const folder = join(t.testdir(), 'my savepoint')
  cpSync(ORDERS, folder, { recursive: true })
  const expected = JSON.parse(readFileSync(join(ORDERS, 'expected.json'), 'utf8'))
  const shown = JSON.parse(flinklet('inspect', pathToFileURL(folder).href, '--json').stdout)
  const facts = (one: any) => [one.name, one.uid, one.maxParallelism, one.stateSize]
  t.strictSame(shown.operators.map(facts), expected.operators.map(facts))
  t.has(shown, { writer: 'flink', kind: 'savepoint', format: 'CANONICAL', metadataVersion: 6 })

  const { stdout } = flinklet('inspect', join(folder, '_metadata'))
  t.match(stdout, 'keyed state "total": VALUE, LongSerializer')
  t.match(stdout, 'operator state "seen": UNION')
})
