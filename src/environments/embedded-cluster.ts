import { setImmediate as nextTurn } from 'node:timers/promises'
import { clientSettings } from '../client/client-configuration.js'
import { ClusterClient, type JobHandle } from '../client/cluster-client.js'
import { ClusterUnreachableError } from '../client/errors.js'
import { freshId } from '../client/ids.js'
import { type RestAnswer, RestClient, type RestRequest } from '../client/rest-client.js'
import { type Configuration, integer, option } from '../core/configuration.js'
import type { FlinkVersion } from '../core/flink-version.js'
import type { JobId } from '../core/ids.js'
import { isGloballyTerminal } from '../core/states.js'
import type { JobGraph } from '../graph/job-graph.js'
import { decideParallelism } from '../graph/parallelism.js'
import { slotRequirements } from '../graph/slot-sharing.js'
import type { LocalJob } from '../taskmanager/executed/local-host.js'
import { MAX_SLOTS_PER_TASK_MANAGER } from '../taskmanager/resource-manager.js'

const SLOTS_PER_TASK_MANAGER = option('taskmanager.numberOfTaskSlots', integer(1), undefined)
/** Asking is cheap within one process, and a short job should not wait for its result. */
const POLL_INTERVAL_MS = 50

interface EmbeddedCluster {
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
  localJob?: LocalJob,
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
  const cluster = await startCluster({ ...options, port: 0, taskManagers, slots, token }, localJob)
  const settings = clientSettings({ url: cluster.url, token, maxPollIntervalMs: POLL_INTERVAL_MS })
  const rest = new EmbeddedRestClient(settings)
  const client = new ClusterClient(rest)
  return {
    client,
    async close({ remembering } = {}) {
      try {
        await rest.retire(async () => remembering && readAllOf(client.job(remembering)))
      } finally {
        await cluster.close()
      }
    },
  }
}

async function readAllOf(job: JobHandle): Promise<void> {
  const result = job.status().then(async (status) => isGloballyTerminal(status) && job.result())
  await Promise.allSettled([result, job.details(), job.checkpoints(), job.exceptions()])
}

/** Outlives its cluster, so that a local job's handle still says how the job ended. */
class EmbeddedRestClient extends RestClient {
  readonly #calls = new Set<Promise<unknown>>()
  /** By path, from the moment that it starts to retire. */
  #lastAnswers: Map<string, RestAnswer> | undefined
  #retired = false

  override async exchange(request: RestRequest): Promise<RestAnswer> {
    const { method, path } = request
    if (!this.#retired) {
      const kept = method === 'GET' ? this.#lastAnswers : undefined
      const answer = await this.#track(super.exchange(request))
      kept?.set(path, answer)
      return answer
    }
    const answer = method === 'GET' && this.#lastAnswers?.get(path)
    if (answer) return answer
    const reason = 'it was a local cluster, which shut down when its job ended'
    throw new ClusterUnreachableError({ url: this.url, reason, mayHaveArrived: false })
  }

  override poll<T>(ask: () => Promise<T | undefined>, signal: AbortSignal | undefined): Promise<T> {
    return this.#track(super.poll(ask, signal))
  }

  /** What `lastReads` asks is answered from memory afterwards. */
  async retire(lastReads: () => Promise<unknown>): Promise<void> {
    this.#lastAnswers = new Map()
    try {
      await lastReads()
      // A stop ends the job before its caller has read the savepoint's path. A caller that never
      // pauses between calls is not waited for beyond that.
      for (let round = 0; round < 2 && this.#calls.size > 0; round++) {
        await Promise.allSettled(this.#calls)
        await nextTurn()
      }
    } finally {
      this.#retired = true
      await Promise.allSettled(this.#calls)
      await this.close()
    }
  }

  #track<T>(call: Promise<T>): Promise<T> {
    this.#calls.add(call)
    return call.finally(() => this.#calls.delete(call))
  }
}
