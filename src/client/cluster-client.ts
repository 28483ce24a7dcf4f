import type { JobExecutionResult } from '../api/job-result.js'
import type { JobId, TriggerId } from '../core/ids.js'
import type { JobStatus } from '../core/states.js'
import { type ClientConfiguration, clientSettings } from './client-configuration.js'
import { checkedId } from './ids.js'
import { deleteJar, type RunJarOptions, runJar, uploadJar } from './jars.js'
import { awaitJobResult } from './job-result.js'
import * as views from './job-views.js'
import { requestStatus, type StatusWaitOptions, waitForStatus, waitForTasks } from './job-waits.js'
import { sendAndVerify } from './lost-replies.js'
import * as operations from './operations.js'
import { type HttpMethod, RestClient } from './rest-client.js'
import { SimulationClient } from './simulation-client.js'
import { type PlannedJob, submitPlan } from './submission.js'
import { type SubmitJobOptions, submitGraph } from './submit-graph.js'
import { type WaitOptions, withDeadline } from './waiting.js'

const connections = new WeakMap<ClusterClient, RestClient>()

/** For the rest of this package, which calls routes that are no part of the public client. */
export function restClientOf(client: ClusterClient): RestClient {
  return connections.get(client) as RestClient
}

/** Talks to a Flinklet server or to Apache Flink. It connects on first use. */
export class ClusterClient {
  readonly url: string
  /** Faults, holds, load, time and the journal. Only Flinklet has these. */
  readonly sim: SimulationClient = new SimulationClient(this)
  readonly #rest: RestClient

  /** A string is the cluster's address: `host:port` or a URL. */
  constructor(configuration: ClientConfiguration | string | URL | RestClient = {}) {
    const isAddress = typeof configuration === 'string' || configuration instanceof URL
    const named = isAddress ? { url: String(configuration) } : configuration
    this.#rest = named instanceof RestClient ? named : new RestClient(clientSettings(named))
    this.url = this.#rest.url
    connections.set(this, this.#rest)
  }

  /**
   * Resolves once the cluster has accepted the job, and throws `JobRefusedError` if it does not.
   * Bytes are a graph that Flink's client serialized.
   */
  async submitJob(
    job: PlannedJob | Uint8Array,
    options: SubmitJobOptions = {},
  ): Promise<JobHandle> {
    const jobId = await withDeadline(options, 'the cluster to accept the job', (signal) =>
      job instanceof Uint8Array
        ? submitGraph(this.#rest, job, { ...options, signal })
        : submitPlan(this.#rest, job, { ...options, signal }),
    )
    return this.job(jobId)
  }

  /** Submits the job and waits for its end. Throws `JobFailedError` unless it finishes. */
  run(job: PlannedJob | Uint8Array, options: SubmitJobOptions = {}): Promise<JobExecutionResult> {
    let awaited = 'the cluster to accept the job'
    return withDeadline(
      options,
      () => awaited,
      async (signal) => {
        const handle = await this.submitJob(job, { ...options, timeoutMs: undefined, signal })
        awaited = `the result of job ${handle.jobId}`
        return handle.result({ signal })
      },
    )
  }

  /** Resolves to the jar's id. */
  uploadJar(path: string, options: WaitOptions = {}): Promise<string> {
    return withDeadline(options, `the upload of ${path}`, (signal) =>
      uploadJar(this.#rest, path, signal),
    )
  }

  async runJar(jarId: string, options: RunJarOptions = {}): Promise<JobHandle> {
    const jobId = await withDeadline(options, `the job of ${jarId} to start`, (signal) =>
      runJar(this.#rest, jarId, { ...options, signal }),
    )
    return this.job(jobId)
  }

  async deleteJar(jarId: string, options: WaitOptions = {}): Promise<void> {
    await withDeadline(options, `the deletion of ${jarId}`, (signal) =>
      deleteJar(this.#rest, jarId, signal),
    )
  }

  /** A handle for a job that was submitted earlier. The cluster is not asked. */
  job(jobId: JobId): JobHandle {
    return new JobHandle(this, checkedId('job', jobId))
  }

  async overview(options: WaitOptions = {}): Promise<views.ClusterOverview> {
    return views.clusterOverview(
      await this.#read<views.RestOverview>('/overview', 'slots-total', options),
    )
  }

  /** Every job that the cluster remembers, oldest first. */
  async list(options: WaitOptions = {}): Promise<views.JobSummary[]> {
    type Answer = { jobs: views.RestJobOverview[] }
    const { jobs } = await this.#read<Answer>('/jobs/overview', 'jobs', options)
    return jobs.map(views.jobSummary).sort((a, b) => a.startTime - b.startTime)
  }

  async status(jobId: JobId, options: WaitOptions = {}): Promise<JobStatus> {
    const id = checkedId('job', jobId)
    return withDeadline(options, `the status of job ${id}`, (signal) =>
      requestStatus(this.#rest, id, signal),
    )
  }

  async details(jobId: JobId, options: WaitOptions = {}): Promise<views.JobDetails> {
    return views.jobDetails(
      await this.#read<views.RestJobDetails>(jobPath(jobId), 'vertices', options),
    )
  }

  async checkpoints(jobId: JobId, options: WaitOptions = {}): Promise<views.CheckpointSummary> {
    const path = `${jobPath(jobId)}/checkpoints`
    return views.checkpointSummary(await this.#read<views.RestCheckpoints>(path, 'counts', options))
  }

  /** The job's failures, latest first. */
  async exceptions(jobId: JobId, options: WaitOptions = {}): Promise<views.JobException[]> {
    const path = `${jobPath(jobId)}/exceptions`
    return views.jobExceptions(
      await this.#read<views.RestExceptions>(path, 'exceptionHistory', options),
    )
  }

  /** Throws `JobFailedError` or `JobFinishedError` if the job ends in a status not asked for. */
  async wait(jobId: JobId, options: StatusWaitOptions = {}): Promise<JobStatus> {
    return waitForStatus(this.#rest, checkedId('job', jobId), options)
  }

  /** Waits until the job's tasks run, which is when it can take a savepoint. */
  async waitForTasks(jobId: JobId, options: WaitOptions = {}): Promise<views.JobDetails> {
    return waitForTasks(this.#rest, checkedId('job', jobId), options)
  }

  /** Waits for the job's end. Throws `JobFailedError` unless it finishes. */
  async result(jobId: JobId, options: WaitOptions = {}): Promise<JobExecutionResult> {
    const id = checkedId('job', jobId)
    return withDeadline(options, `the result of job ${id}`, (signal) =>
      awaitJobResult(this.#rest, id, signal),
    )
  }

  /** As in Flink, this resolves before the tasks have stopped. */
  async cancel(jobId: JobId, options: WaitOptions = {}): Promise<void> {
    const path = `${jobPath(jobId)}?mode=cancel`
    await withDeadline(options, `the answer to PATCH ${path}`, (signal) =>
      sendAndVerify(this.#rest, { method: 'PATCH', path, signal }, async () =>
        ['CANCELLING', 'CANCELED'].includes(await this.status(jobId, { signal })),
      ),
    )
  }

  /** Resolves to the savepoint's path. Throws `OperationFailedError` if there is none. */
  async savepoint(jobId: JobId, options: operations.SavepointOptions = {}): Promise<string> {
    const operation = operations.savepointOperation(checkedId('job', jobId), options)
    return (await operations.runOperation(this.#rest, operation, options)).location
  }

  /** Starts a savepoint without waiting. `savepoint(jobId, { triggerId })` gives its result. */
  async triggerSavepoint(
    jobId: JobId,
    options: operations.SavepointOptions = {},
  ): Promise<TriggerId> {
    const operation = operations.savepointOperation(checkedId('job', jobId), options)
    return operations.startOperation(this.#rest, operation, options)
  }

  /** Takes a savepoint and ends the job as FINISHED. Resolves to the savepoint's path. */
  async stop(jobId: JobId, options: operations.StopOptions = {}): Promise<string> {
    const operation = operations.stopOperation(checkedId('job', jobId), options)
    return (await operations.runOperation(this.#rest, operation, options)).location
  }

  /** Takes a checkpoint now, and resolves to its id. */
  async checkpoint(jobId: JobId, options: operations.CheckpointOptions = {}): Promise<number> {
    const operation = operations.checkpointOperation(checkedId('job', jobId), options)
    return (await operations.runOperation(this.#rest, operation, options)).checkpointId
  }

  async disposeSavepoint(savepointPath: string, options: WaitOptions = {}): Promise<void> {
    await operations.runOperation(this.#rest, operations.disposalOperation(savepointPath), options)
  }

  /** Any other route, with JSON both ways. A POST that may have arrived is not sent again. */
  request<T = unknown>(
    method: HttpMethod,
    path: string,
    options: WaitOptions & { readonly body?: unknown } = {},
  ): Promise<T> {
    const request = {
      method,
      path: path.startsWith('/') ? path : `/${path}`,
      body: options.body,
      repeatable: method !== 'POST',
    }
    return withDeadline(options, `the answer to ${method} ${path}`, (signal) =>
      this.#rest.json<T>({ ...request, signal }),
    )
  }

  /** Ends the open connections. They never keep a process alive, so this is rarely needed. */
  close(): Promise<void> {
    return this.#rest.close()
  }

  #read<T>(path: string, expects: keyof T & string, options: WaitOptions): Promise<T> {
    return withDeadline(options, `the answer to GET ${path}`, (signal) =>
      this.#rest.get<T>(path, expects, signal),
    )
  }
}

/** One job. Each method is `ClusterClient`'s of the same name. */
export class JobHandle {
  readonly jobId: JobId
  readonly client: ClusterClient

  constructor(client: ClusterClient, jobId: JobId) {
    this.client = client
    this.jobId = jobId
  }

  status(options?: WaitOptions): Promise<JobStatus> {
    return this.client.status(this.jobId, options)
  }

  details(options?: WaitOptions): Promise<views.JobDetails> {
    return this.client.details(this.jobId, options)
  }

  checkpoints(options?: WaitOptions): Promise<views.CheckpointSummary> {
    return this.client.checkpoints(this.jobId, options)
  }

  exceptions(options?: WaitOptions): Promise<views.JobException[]> {
    return this.client.exceptions(this.jobId, options)
  }

  wait(options?: StatusWaitOptions): Promise<JobStatus> {
    return this.client.wait(this.jobId, options)
  }

  waitForTasks(options?: WaitOptions): Promise<views.JobDetails> {
    return this.client.waitForTasks(this.jobId, options)
  }

  result(options?: WaitOptions): Promise<JobExecutionResult> {
    return this.client.result(this.jobId, options)
  }

  cancel(options?: WaitOptions): Promise<void> {
    return this.client.cancel(this.jobId, options)
  }

  savepoint(options?: operations.SavepointOptions): Promise<string> {
    return this.client.savepoint(this.jobId, options)
  }

  stop(options?: operations.StopOptions): Promise<string> {
    return this.client.stop(this.jobId, options)
  }

  checkpoint(options?: operations.CheckpointOptions): Promise<number> {
    return this.client.checkpoint(this.jobId, options)
  }
}

function jobPath(jobId: JobId): string {
  return `/jobs/${checkedId('job', jobId)}`
}
