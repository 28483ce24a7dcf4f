import { Agent, request as httpRequest } from 'node:http'
import { text } from 'node:stream/consumers'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { clientSettings } from '../client/client-configuration.js'
import { ClusterClient } from '../client/cluster-client.js'
import { ClusterUnreachableError } from '../client/errors.js'
import { freshId } from '../client/ids.js'
import {
  type Reply,
  type RestAnswer,
  RestClient,
  type RestRequest,
  type Transmission,
} from '../client/rest-client.js'
import { type Configuration, integer, option } from '../core/configuration.js'
import type { FlinkVersion } from '../core/flink-version.js'
import type { JobId } from '../core/ids.js'
import type { JobGraph } from '../graph/job-graph.js'
import { decideParallelism } from '../graph/parallelism.js'
import { slotRequirements } from '../graph/topology.js'
import { MAX_SLOTS_PER_TASK_MANAGER } from '../taskmanager/resource-manager.js'

const SLOTS_PER_TASK_MANAGER = option('taskmanager.numberOfTaskSlots', integer(1), undefined)
/** Asking is cheap within one process, and a short job should not wait for its result. */
const POLL_INTERVAL_MS = 50
/** The cluster says when a job's status changes, but not when it forgets a job. */
const STATUS_INTERVAL_MS = 1000

/** What a job's handle reads, below `/jobs/<id>`. routes/follow-job.ts has them ready. */
const JOB_VIEWS = ['', '/status', '/execution-result', '/checkpoints', '/exceptions']

export interface EmbeddedCluster {
  readonly client: ClusterClient
  /** Lets the client's calls finish first. It then still answers for the job `remembering`. */
  close(options?: { readonly remembering?: JobId }): Promise<void>
}

/** A job may set only `sim.job.*` of Flinklet's options. The others are for its embedded cluster. */
export function withoutClusterOptions(configuration: Configuration): Configuration {
  const entries = Object.entries(configuration)
  return Object.fromEntries(entries.filter(([key]) => !/^sim\.(?!job\.)/.test(key)))
}

/** Starts a cluster in this process, on a free loopback port, with the slots that the job needs. */
export async function startEmbeddedCluster(
  jobGraph: JobGraph,
  options: { readonly configuration: Configuration; readonly flinkVersion?: FlinkVersion },
): Promise<EmbeddedCluster> {
  const decided = decideParallelism(jobGraph, options.configuration)
  const needed = Math.max(1, slotRequirements(jobGraph, decided).slots)
  const slots =
    SLOTS_PER_TASK_MANAGER.get(options.configuration) ??
    Math.min(needed, MAX_SLOTS_PER_TASK_MANAGER)
  const { startCluster } = await import('../cluster/cluster.js')
  const taskManagers = Math.ceil(needed / slots)
  // Given a token, the cluster writes no token file that a killed process would leave behind.
  const token = freshId()
  let rest: EmbeddedRestClient | undefined
  const cluster = await startCluster(
    { ...options, port: 0, taskManagers, slots, token },
    { onJobStatusChange: () => rest?.statusChanged() },
  )
  const { url } = cluster
  rest = new EmbeddedRestClient(clientSettings({ url, token, maxPollIntervalMs: POLL_INTERVAL_MS }))
  void cluster.closed.then(() => rest.statusChanged())
  return {
    client: new ClusterClient(rest),
    async close({ remembering } = {}) {
      try {
        await rest.retire(remembering ? JOB_VIEWS.map((view) => `/jobs/${remembering}${view}`) : [])
      } finally {
        await cluster.close()
      }
    },
  }
}

/** Outlives its cluster, so that a local job's handle still says how the job ended. */
class EmbeddedRestClient extends RestClient {
  readonly #calls = new Set<Promise<unknown>>()
  readonly #agent = new Agent({ keepAlive: true })
  readonly #statusWaits = new Set<() => void>()
  #lastAnswers: ReadonlyMap<string, RestAnswer> | undefined

  override async exchange(request: RestRequest): Promise<RestAnswer> {
    if (!this.#lastAnswers) return this.#track(super.exchange(request))
    const answer = request.method === 'GET' && this.#lastAnswers.get(request.path)
    if (answer) return answer
    const reason = 'it was a local cluster, which shut down when its job ended'
    throw new ClusterUnreachableError({ url: this.url, reason, mayHaveArrived: false })
  }

  override poll<T>(ask: () => Promise<T | undefined>, signal: AbortSignal | undefined): Promise<T> {
    return this.#track(super.poll(ask, signal))
  }

  statusChanged(): void {
    for (const wake of this.#statusWaits) wake()
  }

  /** Polling would take the thread from the job, and still notice its end late. */
  override pollStatus<T>(
    ask: () => Promise<T | undefined>,
    signal: AbortSignal | undefined,
  ): Promise<T> {
    return this.#track(this.#askOnChange(ask, signal))
  }

  async #askOnChange<T>(
    ask: () => Promise<T | undefined>,
    signal: AbortSignal | undefined,
  ): Promise<T> {
    for (;;) {
      let wake = (): void => {}
      const changed = new Promise<void>((resolve) => (wake = resolve))
      const timer = setTimeout(wake, STATUS_INTERVAL_MS)
      this.#statusWaits.add(wake)
      signal?.addEventListener('abort', wake)
      try {
        const answer = await ask()
        if (answer !== undefined) return answer
        await changed
        signal?.throwIfAborted()
      } finally {
        clearTimeout(timer)
        this.#statusWaits.delete(wake)
        signal?.removeEventListener('abort', wake)
      }
    }
  }

  override async close(): Promise<void> {
    this.#agent.destroy()
    await super.close()
  }

  /** Loading undici takes longer than a small job does. The server has loaded Node's own HTTP. */
  protected override async prepare(body: Transmission['body']): Promise<void> {
    if (typeof body === 'object') await super.prepare(body)
  }

  protected override transmit(transmission: Transmission): Promise<Reply> {
    const { body, ...options } = transmission
    if (typeof body === 'object') return super.transmit(transmission)
    return new Promise((resolve, reject) => {
      httpRequest(this.url, { ...options, agent: this.#agent }, (reply) => {
        text(reply).then((all) => resolve({ status: reply.statusCode ?? 0, text: all }), reject)
      })
        .on('error', reject)
        .end(body)
    })
  }

  async retire(paths: readonly string[]): Promise<void> {
    const answers = new Map<string, RestAnswer>()
    try {
      for (const path of paths) answers.set(path, await this.exchange({ method: 'GET', path }))
      // A stop ends the job before its caller has read the savepoint's path. A caller that never
      // pauses between calls is not waited for beyond that.
      for (let round = 0; round < 2 && this.#calls.size > 0; round++) {
        await Promise.allSettled(this.#calls)
        await nextTurn()
      }
    } finally {
      this.#lastAnswers = answers
      await Promise.allSettled(this.#calls)
      await this.close()
    }
  }

  #track<T>(call: Promise<T>): Promise<T> {
    this.#calls.add(call)
    return call.finally(() => this.#calls.delete(call))
  }
}
