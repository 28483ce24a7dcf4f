import t from 'tap'
import { checkpointSettings } from '../../src/checkpoint/checkpoint-settings.js'
import { toThrowable } from '../../src/core/errors.js'
import type { JobGraph } from '../../src/graph/job-graph.js'
import { decideParallelism, parallelismFault } from '../../src/graph/parallelism.js'
import { planView } from '../../src/graph/plan-view.js'
import { readUpload } from '../../src/java/read-upload.js'
import { restartStrategy } from '../../src/scheduler/restart-strategy.js'
import { compile } from '../graph/support.js'
import { readRecording, recordedGraphs } from '../support/recordings.js'

const verticesOf = (jobGraph: JobGraph) => jobGraph.vertices.map(({ description, ...rest }) => rest)

/** The `job` of a recording. */
function jobOf({ jobId, name, type, dynamic, configuration, savepoint }: JobGraph) {
  const settings = checkpointSettings(configuration)
  const periodic = type === 'STREAMING' && settings.intervalMs !== undefined
  return {
    id: jobId,
    name,
    type,
    dynamic,
    checkpointing: periodic
      ? {
          interval: settings.intervalMs,
          timeout: settings.timeoutMs,
          minPause: settings.minPauseMs,
          maxConcurrent: settings.maxConcurrent,
          tolerableFailures: settings.tolerableFailures,
          exactlyOnce: settings.exactlyOnce,
          unaligned: settings.unaligned,
          retention: settings.retention,
        }
      : null,
    restartStrategy: restartStrategy({ job: configuration, cluster: {}, checkpointing: periodic }),
    savepoint: savepoint ?? null,
  }
}

const keyedIds = (nodes: readonly any[]) =>
  nodes.flatMap((node) => (node.keyed ? node.id : [])).sort((a, b) => a - b)

for (const version of ['2.2.0', '1.20.1'] as const) {
  const cases = recordedGraphs(version).filter(({ upload }) => upload)
  const open = (path: string) => readUpload(readRecording(`graphs/${version}/${path}`))
  const named = (name: string) => open(`uploads/${name}.bin.gz`).getJobGraph()

  t.test(`every upload of Flink ${version} shows what Flink shows`, async (t) => {
    t.ok(cases.length > 60)
    for (const { name, upload, plan, expected } of cases.filter((c) => !c.expected.error)) {
      const read = open(upload)
      const jobGraph = read.getJobGraph()
      const resubmitted = compile(JSON.parse(JSON.stringify(jobGraph.plan)))
      t.strictSame(
        {
          line: read.flinkVersion,
          job: jobOf(jobGraph),
          vertices: verticesOf(jobGraph),
          restPlan: { plan: planView(jobGraph) },
          keyed: keyedIds(jobGraph.plan.nodes),
          resubmitted: verticesOf(resubmitted),
        },
        {
          line: version.slice(0, -2),
          job: expected.job,
          vertices: expected.vertices,
          restPlan: expected.restPlan,
          keyed: keyedIds(plan.nodes),
          resubmitted: expected.vertices,
        },
        name,
      )
    }
  })

  t.test(`an invalid job from Flink ${version} is read, and fails in its words`, async (t) => {
    for (const { name, upload, expected } of cases.filter((c) => c.expected.error)) {
      const read = open(upload)
      let failure: ReturnType<typeof parallelismFault>
      try {
        const jobGraph = read.getJobGraph()
        failure = parallelismFault(jobGraph, decideParallelism(jobGraph))
      } catch (error) {
        failure = toThrowable(error)
      }
      t.equal(failure?.className, expected.error.class, name)
      t.equal(failure?.message.slice(0, expected.error.message.length), expected.error.message)
    }
  })

  t.test(`Flink ${version}: sources that end, keys and descriptions`, async (t) => {
    const wordCount = named('word-count').plan.nodes
    t.equal(wordCount[0]?.bounded, true, 'a collection ends')
    t.equal(named('socket-word-count').plan.nodes[0]?.bounded, undefined, 'a socket does not')
    t.strictSame(
      wordCount.flatMap((node) => node.keySerializer ?? []),
      ['org.apache.flink.api.common.typeutils.base.StringSerializer'],
    )
    for (const name of ['sql-join', 'side-outputs', 'windowed-aggregation']) {
      const jobGraph = named(name)
      t.strictSame(planView(compile(jobGraph.plan)), planView(jobGraph), `${name} as exported`)
    }
  })
}

t.test("a 2.x upload gives the plan that Flink's own classes describe", async (t) => {
  for (const { name, upload, plan, expected } of recordedGraphs('2.2.0')) {
    if (!upload || expected.error) continue
    const found = readUpload(readRecording(`graphs/2.2.0/${upload}`)).getJobGraph().plan
    const comparable = (nodes: readonly any[]) =>
      nodes
        .map(
          ({ bounded, keySerializer, parallelismFrom, predecessors = [], uidHash, ...node }) => ({
            ...node,
            uidHash: uidHash?.toLowerCase(),
            predecessors: predecessors.map(({ side, ...edge }: any) => edge),
          }),
        )
        .sort((a, b) => a.id - b.id)
    const options = Object.entries(plan.configuration).filter(
      ([key]) => !/^execution\.state-recovery\.(path|ignore)/.test(key),
    )
    t.strictSame(
      { nodes: comparable(found.nodes), configuration: found.configuration },
      { nodes: comparable(plan.nodes), configuration: Object.fromEntries(options) },
      name,
    )
  }
})
