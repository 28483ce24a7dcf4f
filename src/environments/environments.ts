import type { JobExecutionResult } from '../api/job-result.js'
import type { ClientConfiguration } from '../client/client-configuration.js'
import { ClusterClient, JobHandle, restClientOf } from '../client/cluster-client.js'
import { waitUntilInitialized } from '../client/job-waits.js'
import { type ConfigurationValues, submitPlan, toConfiguration } from '../client/submission.js'
import type { WaitOptions } from '../client/waiting.js'
import { StreamGraph } from '../graph/stream-graph.js'
import { StreamExecutionEnvironment as BaseEnvironment } from '../streaming/environment.js'
import type { JobClient, JobSubmission } from '../streaming/job-client.js'
import type { CollectChunk } from '../streaming/program.js'
import type { AttachedCode } from './attached-code.js'
import { startEmbeddedCluster, withoutClusterOptions } from './embedded-cluster.js'
import {
  attachLocalCode,
  attachShippedCode,
  OutputLostError,
  type PackCode,
  submitAttached,
} from './job-code.js'
import { warningOfRestarts } from './restart-warning.js'

const packAsSource: PackCode = async (submission) => {
  const { packSource } = await import('../packaging/source-text/pack-source.js')
  return packSource(submission)
}

/** The handle of a job that an environment submitted. */
export class EnvironmentJob extends JobHandle implements JobClient {
  readonly #attached: AttachedCode
  readonly #accompany: () => Promise<unknown> | undefined
  #over: Promise<unknown> | undefined

  /**
   * @param accompany Settles when all that runs beside the job is over. It is called only for a
   * caller who waits for the job, so that one who just submits it can exit.
   */
  constructor(
    job: JobHandle,
    attached: AttachedCode,
    accompany = (): Promise<unknown> | undefined => undefined,
  ) {
    super(job.client, job.jobId)
    this.#attached = attached
    this.#accompany = accompany
  }

  override async result(options?: WaitOptions): Promise<JobExecutionResult> {
    this.#follow()
    try {
      const result = await super.result(options)
      const failure = await this.#over
      if (failure instanceof OutputLostError) throw failure
      return result
    } catch (error) {
      if ((error as { code?: unknown } | undefined)?.code === 'JOB_FAILED') await this.#over
      throw error
    }
  }

  /** For `executeAndCollect`. */
  collected(): AsyncIterable<CollectChunk> {
    this.#follow()
    return this.#attached.collected(this)
  }

  #follow(): void {
    this.#over ??= this.#accompany()?.catch((error: unknown) => error)
  }
}

export abstract class StreamExecutionEnvironment extends BaseEnvironment<EnvironmentJob> {
  /** Under `flinklet run`, the environment that its flags describe. Otherwise a local one. */
  static getExecutionEnvironment(
    configuration: ConfigurationValues = {},
  ): StreamExecutionEnvironment {
    return new LocalStreamEnvironment(configuration)
  }

  static createLocalEnvironment(configuration?: ConfigurationValues): LocalStreamEnvironment
  static createLocalEnvironment(
    parallelism: number,
    configuration?: ConfigurationValues,
  ): LocalStreamEnvironment
  static createLocalEnvironment(
    first?: number | ConfigurationValues,
    configuration?: ConfigurationValues,
  ): LocalStreamEnvironment {
    return typeof first === 'number'
      ? new LocalStreamEnvironment(configuration).setParallelism(first)
      : new LocalStreamEnvironment(first)
  }

  /** For a token, timeouts or a URL, use `new RemoteStreamEnvironment(client)`. */
  static createRemoteEnvironment(
    host: string,
    port: number,
    configuration?: ConfigurationValues,
  ): RemoteStreamEnvironment {
    return new RemoteStreamEnvironment({ host, port }, configuration)
  }

  constructor(configuration?: ConfigurationValues) {
    super(toConfiguration(configuration))
  }

  protected abstract deploy(submission: JobSubmission, pack: PackCode): Promise<EnvironmentJob>

  protected override submit(submission: JobSubmission): Promise<EnvironmentJob> {
    return this.deploy(submission, packAsSource)
  }
}

/** Runs each job on a cluster of its own in this process, which shuts down when the job ends. */
export class LocalStreamEnvironment extends StreamExecutionEnvironment {
  protected override async deploy(submission: JobSubmission): Promise<EnvironmentJob> {
    const { plan } = submission.streamGraph
    const configuration = withoutClusterOptions(plan.configuration ?? {})
    const jobGraph = new StreamGraph({ ...plan, configuration }).getJobGraph()
    const attached = attachLocalCode(submission)
    const options = { configuration: this.getConfiguration() }
    const cluster = await startEmbeddedCluster(jobGraph, options, attached.localJob)
    let job: JobHandle
    try {
      const { client } = cluster
      job = client.job(await submitPlan(restClientOf(client), jobGraph, {}, attached))
    } catch (error) {
      await cluster.close()
      throw error
    }
    const closed = Promise.allSettled([job.wait(), attached.follow?.(job)]).then(() =>
      cluster.close({ remembering: job.jobId }),
    )
    closed.catch(() => {})
    return initialized(new EnvironmentJob(job, attached, () => warningOfRestarts(job, closed)))
  }
}

/** Runs its jobs on a Flinklet server, or on Apache Flink. */
export class RemoteStreamEnvironment extends StreamExecutionEnvironment {
  readonly #client: ClusterClient

  constructor(
    cluster: ClusterClient | ClientConfiguration | string,
    configuration?: ConfigurationValues,
  ) {
    super(configuration)
    this.#client = cluster instanceof ClusterClient ? cluster : new ClusterClient(cluster)
  }

  protected override async deploy(
    submission: JobSubmission,
    pack: PackCode,
  ): Promise<EnvironmentJob> {
    // Compiled here too, so that an invalid job fails as it does in a local environment.
    const jobGraph = submission.streamGraph.getJobGraph()
    const { job, attached } = await submitAttached(this.#client, {
      jobGraph,
      program: submission.program,
      attached: await attachShippedCode(submission, pack),
    })
    const accompany = (): Promise<void> | undefined =>
      attached.follow && warningOfRestarts(job, attached.follow(job))
    return initialized(new EnvironmentJob(job, attached, accompany))
  }
}

async function initialized(job: EnvironmentJob): Promise<EnvironmentJob> {
  await waitUntilInitialized(job)
  return job
}
