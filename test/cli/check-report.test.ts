import { cpSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { checkJob } from '../../src/check/check-job.js'
import type { SuggestedChange } from '../../src/check/findings.js'
import { handlesOf } from '../../src/check/snapshot/describe.js'
import { openSnapshot } from '../../src/check/snapshot/open-snapshot.js'
import type { JobGraph } from '../../src/graph/job-graph.js'
import { withOverrides } from '../../src/graph/overrides.js'
import { loadJobGraph } from '../../src/packaging/loading/load-job-graph.js'
import { NAMED_CASES, namedCase, type RestoreCase, randomCases } from '../support/restore-cases.js'

async function reportOn(recorded: RestoreCase, edit = (graph: JobGraph) => graph) {
  const jobGraph = edit(await loadJobGraph(recorded.graphPath))
  const found = openSnapshot(recorded.snapshotPath)
  return checkJob({ ...recorded, jobGraph, found, executed: false })
}

const kinds = (findings: readonly { kind: string }[]) => findings.map(({ kind }) => kind)

/** The job as it is once its author has followed the advice. */
const applying =
  (changes: (SuggestedChange | undefined)[]) =>
  (graph: JobGraph): JobGraph => {
    const changeOf = (id: string) => changes.find((change) => change?.operatorId === id)
    const vertices = graph.vertices.map((vertex) => ({
      ...vertex,
      maxParallelism: changeOf(vertex.id)?.maxParallelism ?? vertex.maxParallelism,
      operators: vertex.operators.map((operator) => ({
        ...operator,
        userDefinedId: changeOf(operator.id)?.uidHash ?? operator.userDefinedId,
      })),
    }))
    return { ...graph, vertices }
  }

t.test('the accepted cases that the files show to be wrong fail, and none is proven', async (t) => {
  const failed: Record<string, string> = {}
  for (const recorded of NAMED_CASES.filter(({ verdict }) => verdict !== 'refused')) {
    const { verdict, faults } = await reportOn(recorded)
    if (verdict !== 'unproven') failed[recorded.name] = kinds(faults).join(' ')
  }
  t.strictSame(failed, {
    'uids-swapped': 'keyed-state-without-key state-of-another-operator state-of-another-operator',
    'keyed-made-non-keyed': 'keyed-state-without-key',
    'canonical-to-forst': 'state-backend-changed',
    'native-heap-to-rocksdb': 'state-backend-changed',
    'native-rocksdb-to-heap': 'state-backend-changed',
    'key-type-changed': 'key-type-changed',
    'master-hook-removed': 'master-state-unclaimed',
    'new-chained-operator-visited-last': 'key-groups-changed',
    'new-chained-operator-visited-last-scale-up': 'key-groups-changed',
  })
})

t.test('every random change is explained, and those that failed a task have a fault', async (t) => {
  for (const recorded of randomCases(t.testdir())) {
    const { verdict, operators } = await reportOn(recorded)
    const refusesOne = operators.some(({ status }) => status === 'refused')
    const refused = recorded.verdict === 'refused'
    t.strictSame([verdict === 'refused', refusesOne], [refused, refused], recorded.name)
    if (recorded.verdict === 'task-failed') t.equal(verdict, 'failed', recorded.name)
  }
})

t.test('following the suggested changes makes the job restore without a fault', async (t) => {
  for (const name of [
    'uid-renamed',
    'merged-files-source-uid-renamed',
    'no-uids-operator-added',
    'no-uids-chaining-off',
    'no-uids-parallelism-breaks-chain',
    'sql-filter-added',
    'explicit-max-changed',
    'stateless-vertex-max-changed',
    'old-explicit-max-changed',
    'old-version-2-uid-renamed',
    'new-chained-operator-visited-last',
  ]) {
    const before = await reportOn(namedCase(name))
    const changes = [...before.faults, ...before.warnings].map(({ change }) => change)
    const after = await reportOn(namedCase(name), applying(changes))
    t.strictSame([changes.length > 0, after.faults, after.warnings], [true, [], []], name)
  }
})

t.test('every fault is reported, not only the first', async (t) => {
  const report = await reportOn(namedCase('uid-renamed'), (graph) =>
    applying([{ operatorId: graph.vertices[0]!.id, maxParallelism: 64 }])(
      withOverrides(graph, { parallelism: 200 }),
    ),
  )
  t.strictSame(kinds(report.faults), [
    'above-own-max-parallelism',
    'max-parallelism-changed',
    'unmapped-state',
    'above-restored-max-parallelism',
    'above-restored-max-parallelism',
  ])
})

t.test('a changelog fails at its first checkpoint, unless the restore claims', async (t) => {
  const faults = async (more: Record<string, string>) => {
    const configuration = {
      'state.changelog.enabled': 'true',
      'execution.checkpointing.interval': '1 min',
      ...more,
    }
    const recorded = { ...namedCase('uid-renamed'), allowNonRestoredState: true }
    return kinds(
      (await reportOn(recorded, (graph) => withOverrides(graph, { configuration }))).faults,
    )
  }
  t.strictSame(await faults({}), ['changelog-without-claim'])
  t.strictSame(await faults({ 'execution.state-recovery.claim-mode': 'CLAIM' }), [])
})

t.test('each operator is restored, unproven, new, dropped or refused', async (t) => {
  const rows = async (recorded: RestoreCase) =>
    (await reportOn(recorded)).operators.map((row) => `${row.status} ${row.uid} ${row.stateSize}`)
  const renamed = namedCase('uid-renamed')
  const kept = ['unproven source 546', 'restored parse 0', 'new counter 0', 'unproven buffer 412']
  const rest = [...kept, 'unproven offsets 384', 'restored out 0']
  t.match(await rows(renamed), [...rest, /^refused count 25\d\d$/])

  const allowed = { ...renamed, allowNonRestoredState: true }
  t.match(await rows(allowed), [...rest, /^dropped count 25\d\d$/])
  t.match((await reportOn(allowed)).warnings, [
    { kind: 'dropped-by-mistake', change: { uid: 'count' }, fix: 'uid "counter"' },
  ])
})

t.test('a removed operator is not taken for a renamed one', async (t) => {
  for (const name of ['stateful-removed', 'old-stateful-removed', 'file-sink-replaced']) {
    const { faults } = await reportOn(namedCase(name))
    t.strictSame(
      faults.map(({ change }) => change),
      [undefined],
      name,
    )
    t.match(faults[0]!.fix, /--allowNonRestoredState/)
  }
})

t.test(
  'an operator with another name and uid is a replacement, and -n drops quietly',
  async (t) => {
    const allowed = { ...namedCase('uid-renamed'), allowNonRestoredState: true }
    const { warnings } = await reportOn(allowed, (graph) => {
      const nodes = graph.plan.nodes.map((node) =>
        node.uid === 'counter' ? { ...node, uid: 'dedup', type: 'first' } : node,
      )
      return { ...graph, plan: { ...graph.plan, nodes } }
    })
    t.strictSame(warnings, [])
  },
)

t.test("the cluster's backend can be named", async (t) => {
  const configuration = { 'state.backend.type': 'RocksDB' }
  const report = await reportOn(namedCase('native-rocksdb-to-heap'), (graph) =>
    withOverrides(graph, { configuration }),
  )
  t.strictSame(report.faults, [])
})

t.test('state files are at fault if only some are here, or one is cut short', async (t) => {
  const recorded = { ...namedCase('value-type-changed-state-in-files'), snapshotPath: t.testdir() }
  cpSync(namedCase(recorded.name).snapshotPath, recorded.snapshotPath, { recursive: true })
  t.equal((await reportOn(recorded)).verdict, 'unproven')

  const { operators } = openSnapshot(recorded.snapshotPath).snapshot
  const [last, ...others] = operators.flatMap(handlesOf).flatMap((handle) => handle.files ?? [])
  const write = (path: string, size: number) =>
    writeFileSync(join(recorded.snapshotPath, path), Buffer.alloc(size))
  for (const { path, size } of others) write(path, size)
  const problems = async () => (await reportOn(recorded)).faults.map(({ message }) => message)
  t.match(await problems(), { length: 1, 0: `${last!.path} is missing` })
  write(last!.path, last!.size - 1)
  t.match(await problems(), { length: 1, 0: `${last!.path} is cut short` })
  write(last!.path, last!.size)
  t.strictSame(await problems(), [])
})

t.test('master state is refused, lost or unproven by what is known of the hooks', async (t) => {
  const renamed = namedCase('master-hook-renamed')
  t.match((await reportOn(renamed)).faults, [{ exception: renamed.message, fix: /inferred/ }])
  for (const [masterHooks, expected] of [
    [['external-system'], 'master-state-unread'],
    [['external'], 'unmapped-master-state'],
    [['other', '*'], 'master-state-unread'],
    [[], 'master-state-unclaimed'],
    [undefined, 'master-state-unclaimed'],
  ] as const) {
    const edit = (graph: JobGraph) => ({ ...graph, plan: { ...graph.plan, masterHooks } })
    const { faults, unproven } = await reportOn(renamed, edit)
    const ofHooks = kinds([...faults, ...unproven]).filter((kind) => kind.includes('master'))
    t.strictSame(ofHooks, [expected], String(masterHooks))
    t.strictSame((await reportOn({ ...renamed, allowNonRestoredState: true }, edit)).faults, [])
  }
})

t.test('-n accepts keyed state that is dropped, and not state that changes hands', async (t) => {
  const allowed = (name: string) => reportOn({ ...namedCase(name), allowNonRestoredState: true })
  const dropped = await allowed('keyed-made-non-keyed')
  t.strictSame(dropped.faults, [])
  t.ok(dropped.operators.some(({ notes }) => notes.includes('drops keyed state')))
  t.equal((await allowed('uids-swapped')).verdict, 'failed')
})
