import { createHash } from 'node:crypto'
import type { JobExecutionResult } from '../api/job-result.js'
import type { WaitOptions } from '../client/waiting.js'
import { InvalidInputError, messageOf } from '../core/errors.js'
import type { JobId } from '../core/ids.js'
import type { AttachedCode } from '../environments/attached-code.js'
import { EnvironmentJob } from '../environments/environments.js'
import { type BundleCode, CODE_VERSION, type JobModule } from '../packaging/code-format.js'
import { encodeValue } from '../streaming/data/encoder.js'
import type { JobSubmission } from '../streaming/job-client.js'
import type { CollectChunk, JobProgram, NodeProgram } from '../streaming/program.js'
import type { ModuleHost } from './module-environments.js'
import { watchSideEffects } from './side-effects.js'

/** How many collected bytes of a module's earlier jobs can travel with a later one. */
const MAX_REPLAYED_BYTES = 16 * 2 ** 20

/** What the module has seen of a job that it submitted before this one. */
export interface EarlierJob {
  jobId?: JobId
  result?: JobExecutionResult
  /** The message of the error that the submission or the result gave. */
  failure?: string
  readonly chunks: CollectChunk[]
  collectedAll?: boolean
}

/** What a module's second run needs to know of its first. */
export interface FirstRun {
  readonly earlierJobs: readonly EarlierJob[]
  /** By plan node: its name, and a digest of all else that it is. */
  readonly graph: readonly (readonly [string, string])[]
  /** By node id. Paths and collections stay the same however often the module runs again. */
  readonly connectorOptions: ReadonlyMap<string, object>
}

/**
 * The fields of a node and its edges that a digest covers. Digests are stored with a job, so a field
 * that plans have gained must stay out: a later release would no longer resume the job.
 */
const OUTLINED = new Set(
  (
    'id type pact contents parallelism predecessors uid uidHash maxParallelism chainingStrategy ' +
    'slotSharingGroup coLocationGroup yielding blockingOutput autoParallelism outputOrder keyed ' +
    'iteration stateful bounded ship_strategy side input outputTag exchangeMode ifUnchained'
  ).split(' '),
)

export function outlineOf({ streamGraph, program }: JobSubmission): FirstRun['graph'] {
  return streamGraph.plan.nodes.map((node) => {
    const { operator } = program.nodes[node.id] ?? {}
    const connector = operator && builtInOf(operator)?.builtIn
    const facts = JSON.stringify([node, operator?.kind, connector], (name, value: unknown) =>
      OUTLINED.has(name) || /^\d*$/.test(name) ? value : undefined,
    )
    return [node.type, createHash('sha256').update(facts).digest('base64').slice(0, 12)]
  })
}

export function builtInOf(
  operator: NodeProgram['operator'],
): { readonly builtIn: string; readonly options: unknown } | undefined {
  const connector = 'source' in operator ? operator.source : 'sink' in operator && operator.sink
  return connector && 'builtIn' in connector ? connector : undefined
}

function connectorOptionsOf({ nodes }: JobProgram): Map<string, object> {
  const options = new Map<string, object>()
  for (const [id, { operator }] of Object.entries(nodes)) {
    const entries = Object.entries(builtInOf(operator)?.options ?? {})
    const data = entries.filter(([, value]) => typeof value !== 'function')
    if (data.length > 0) options.set(id, Object.fromEntries(data))
  }
  return options
}

/** The module's handle on a job, which notes what the module learns from it. */
class RecordedJob extends EnvironmentJob {
  readonly #job: EnvironmentJob
  readonly #record: EarlierJob

  constructor(job: EnvironmentJob, record: EarlierJob, collected: AttachedCode['collected']) {
    super(job, { collected })
    this.#job = job
    this.#record = record
  }

  override async result(options?: WaitOptions): Promise<JobExecutionResult> {
    const record = this.#record
    record.result = await this.#job.result(options).catch((error) => rethrow(record, error))
    return record.result
  }
}

/** Watches a module's first run, so that a server's process can run it to the same point. */
export class FirstRunRecorder {
  readonly #module: JobModule
  readonly #jobs: EarlierJob[] = []
  /** Only up to the first job, as the files that a job opens in this process are no fault. */
  readonly #endWatch = watchSideEffects()
  #collectedBytes = 0

  constructor(module: JobModule) {
    this.#module = module
  }

  get jobCount(): number {
    return this.#jobs.length
  }

  readonly submit: ModuleHost['submit'] = async (_submission, deploy) => {
    this.#endWatch()
    const record: EarlierJob = { chunks: [] }
    const index = this.#jobs.push(record) - 1
    const job = await deploy(async (submission) => this.#pack(submission, index)).catch(
      (error: unknown) => rethrow(record, error),
    )
    record.jobId = job.jobId
    return new RecordedJob(job, record, () => this.#keep(job.collected(), record))
  }

  async *#keep(
    chunks: AsyncIterable<CollectChunk>,
    record: EarlierJob,
  ): AsyncIterable<CollectChunk> {
    for await (const chunk of chunks) {
      this.#collectedBytes += chunk.data.length
      if (this.#collectedBytes <= MAX_REPLAYED_BYTES) record.chunks.push(chunk)
      yield chunk
    }
    record.collectedAll = true
  }

  #pack(submission: JobSubmission, index: number): BundleCode {
    const unrepeatable = this.#endWatch()
    if (unrepeatable) throw unrepeatable
    if (this.#collectedBytes > MAX_REPLAYED_BYTES) {
      throw new InvalidInputError(
        `This module has collected more than ${MAX_REPLAYED_BYTES / 2 ** 20} MB from its earlier jobs, which is too much to send with the next one. Pass the records on through files.`,
      )
    }
    return bundleCodeOf(this.#module, submission, this.#jobs.slice(0, index))
  }
}

export function bundleCodeOf(
  module: JobModule,
  submission: JobSubmission,
  earlierJobs: readonly EarlierJob[],
): BundleCode {
  const firstRun: FirstRun = {
    earlierJobs,
    graph: outlineOf(submission),
    connectorOptions: connectorOptionsOf(submission.program),
  }
  const encoded = Buffer.from(encodeValue(firstRun)).toString('base64')
  return { kind: 'bundle', content: { version: CODE_VERSION, ...module, firstRun: encoded } }
}

function rethrow(record: EarlierJob, error: unknown): never {
  record.failure = messageOf(error)
  throw error
}
