import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { ClusterClient, JobHandle } from '../client/cluster-client.js'
import type { WaitOptions } from '../client/waiting.js'
import { InvalidInputError } from '../core/errors.js'
import type { JobGraph } from '../graph/job-graph.js'
import { COLLECTED_ACCUMULATOR, describeGraph, type GraphCode } from '../packaging/flink-graph.js'
import { flinkForPackaging, jarsIn, writeJar } from '../packaging/flink-jar.js'
import { bundleWorker } from '../packaging/flink-worker.js'
import { decodeValue } from '../streaming/data/decoder.js'
import type { CollectChunk, JobProgram } from '../streaming/program.js'
import type { AttachedCode } from './attached-code.js'

interface FlinkSubmission {
  readonly jobGraph: JobGraph
  readonly program: JobProgram
  readonly code: GraphCode['code']
  /** Those of its connectors. */
  readonly jars?: readonly string[] | undefined
}

/** Packages a job as it has been built here, and runs that jar on Apache Flink. */
export async function submitToFlink(
  client: ClusterClient,
  { jobGraph: { plan, jobId }, program, code, jars = [] }: FlinkSubmission,
  wait: WaitOptions,
): Promise<{ job: JobHandle; attached: AttachedCode }> {
  const operators = Object.values(program.nodes).map(({ operator }) => operator)
  const has = (kind: string): boolean => operators.some((operator) => operator.kind === kind)
  if (has('collect') && plan.nodes.some(({ bounded }) => bounded === false)) {
    throw new InvalidInputError(
      'On Apache Flink, executeAndCollect returns its records when the job ends, and this job has a source that never does. Write them to a sink.',
    )
  }
  const graph = JSON.stringify(describeGraph({ plan, program }, code))
  const module = code.kind === 'bundle' ? code.content : undefined
  const flink = flinkForPackaging()
  const folder = await mkdtemp(join(tmpdir(), 'flinklet-jar-'))
  let jarId: string
  try {
    const path = join(folder, 'flinklet-job.jar')
    await writeJar(path, flink, {
      worker: await bundleWorker(),
      module: module && { file: module.file, bundle: module.bundle, configuration: {} },
      graph,
      replan: false,
      jars: [...jars, ...jarsIn(plan.configuration)],
    })
    jarId = await client.uploadJar(path, wait)
  } finally {
    await rm(folder, { recursive: true, force: true })
  }
  const job = await client
    .runJar(jarId, { ...wait, jobId, args: module?.args })
    .finally(() => client.deleteJar(jarId, wait).catch(() => {}))
  const follow: AttachedCode['follow'] = async (_job, { stderr } = process) => {
    if (has('print'))
      stderr.write("On Apache Flink, print() writes to each TaskManager's output.\n")
  }
  return { job, attached: { collected, follow } }
}

async function* collected(job: JobHandle): AsyncIterable<CollectChunk> {
  const text = (await job.result()).accumulators[COLLECTED_ACCUMULATOR]
  if (typeof text !== 'string') {
    throw new Error(
      'The job restarted after its collect sink had finished, so its records are gone. Write them to a sink.',
    )
  }
  yield* decodeValue(Buffer.from(text, 'base64')) as CollectChunk[]
}
