import type { Fault, FaultRule, Hold } from '../api/fault-rule.js'
import type { JarBindingOptions } from '../api/jar-binding.js'
import type { FlagKind, JournalPage, JournalQuery } from '../api/journal.js'
import type { VERTEX_LOAD } from '../api/load-format.js'
import type { ClockReading, JobInsight } from '../api/readings.js'
import type { EventList, FlowStretch, JobHistoryView } from '../api/record.js'
import type { JobId, JobVertexId } from '../core/ids.js'
import type { Written } from '../core/schema.js'
import { checkedId } from './ids.js'
import type { HttpMethod } from './rest-client.js'

/** Amounts are records, and rates are records a second. Times are milliseconds or such as "5 min". */
export type VertexLoad = Written<typeof VERTEX_LOAD>

/** A null puts a default back. */
type LoadChange = { readonly [Key in keyof VertexLoad]?: VertexLoad[Key] | null }

type LoadAnswer = { vertices: Record<JobVertexId, VertexLoad> }

interface Requester {
  request<T>(method: HttpMethod, path: string, options?: { readonly body?: unknown }): Promise<T>
}

/** Flinklet's own routes under `/sim`. Apache Flink has none of them. */
export class SimulationClient {
  readonly #client: Requester

  constructor(client: Requester) {
    this.#client = client
  }

  /** Throws `RequestRefusedError` for a rule that is invalid or could never fire. */
  addFault(rule: FaultRule): Promise<Fault> {
    return this.#client.request('POST', '/sim/faults', { body: rule })
  }

  /** Oldest first, with those that are used up. */
  async faults(): Promise<Fault[]> {
    return (await this.#client.request<{ faults: Fault[] }>('GET', '/sim/faults')).faults
  }

  /** Also releases what the rule holds. */
  async removeFault(id: number): Promise<void> {
    await this.#client.request('DELETE', `/sim/faults/${encodeURIComponent(id)}`)
  }

  async clearFaults(): Promise<void> {
    await this.#client.request('DELETE', '/sim/faults')
  }

  /** Keeps the next job, task or snapshot that fits in a state. */
  async hold(hold: Hold): Promise<{ readonly id: number; release(): Promise<void> }> {
    const { id } = await this.addFault({ ...hold, effect: 'hold' })
    return { id, release: () => this.removeFault(id) }
  }

  /** What Flink's routes do not say of a job: its arguments, its restore, why it waits. */
  job(jobId: JobId): Promise<JobInsight> {
    return this.#client.request('GET', jobPath(jobId))
  }

  /** What has happened in the cluster, oldest first, with repeats folded. */
  events(): Promise<EventList> {
    return this.#client.request('GET', '/sim/events')
  }

  /** A job's statuses, attempts and events, also after its expiry or a restart of the JobManager. */
  history(jobId: JobId): Promise<JobHistoryView> {
    return this.#client.request('GET', `${jobPath(jobId)}/history`)
  }

  /** A job's throughput and backlog since its start, in stretches of steady rates. */
  async series(jobId: JobId): Promise<FlowStretch[]> {
    const path = `${jobPath(jobId)}/series`
    return (await this.#client.request<{ stretches: FlowStretch[] }>('GET', path)).stretches
  }

  /** Fails a task that is deployed now, by default the first. */
  async failTask(
    jobId: JobId,
    options: { vertexId?: JobVertexId; subtask?: number; message?: string } = {},
  ): Promise<void> {
    await this.#client.request('POST', `${jobPath(jobId)}/fail`, { body: options })
  }

  /** By vertex id, with each source's backlog. */
  async load(jobId: JobId): Promise<Record<JobVertexId, VertexLoad>> {
    return (await this.#client.request<LoadAnswer>('GET', `${jobPath(jobId)}/load`)).vertices
  }

  /** By a vertex's id or name, or an operator's name or uid. What is left out stays as it is. */
  async setLoad(jobId: JobId, vertices: Readonly<Record<string, LoadChange>>): Promise<void> {
    await this.#client.request('PUT', `${jobPath(jobId)}/load`, { body: { vertices } })
  }

  /** Moves a manual clock. Resolves to the new time, when all that was due has happened. */
  async advance(millis: number): Promise<number> {
    const body = { millis }
    return (await this.#client.request<{ now: number }>('POST', '/sim/clock/advance', { body })).now
  }

  /** The cluster's time, and how it passes. */
  clock(): Promise<ClockReading> {
    return this.#client.request('GET', '/sim/clock')
  }

  /** Their ids. */
  async taskManagers(): Promise<string[]> {
    type Answer = { taskmanagers: { id: string }[] }
    const { taskmanagers } = await this.#client.request<Answer>('GET', '/taskmanagers')
    return taskmanagers.map(({ id }) => id)
  }

  /** Resolves to its id. */
  async addTaskManager(options: { slots?: number } = {}): Promise<string> {
    const path = '/sim/taskmanagers'
    return (await this.#client.request<{ id: string }>('POST', path, { body: options })).id
  }

  async killTaskManager(id: string): Promise<void> {
    await this.#client.request('DELETE', `/sim/taskmanagers/${encodeURIComponent(id)}`)
  }

  /** Says which job the jars with this name or entry class hold. */
  async bindJar(binding: Omit<JarBindingOptions, 'file'>): Promise<void> {
    await this.#client.request('POST', '/sim/jar-bindings', { body: binding })
  }

  journal(query: JournalQuery = {}): Promise<JournalPage> {
    const given = Object.entries(query).filter(([, value]) => value !== undefined)
    const search = new URLSearchParams(
      given.map(([key, value]): [string, string] => [key, String(value)]),
    )
    return this.#client.request('GET', `/sim/journal?${search}`)
  }

  /** Throws `RequestRefusedError`, which lists them, if the journal has raised flags of other kinds. */
  async assertNoFlags({ allow = [] }: { allow?: readonly FlagKind[] } = {}): Promise<void> {
    const search = new URLSearchParams({ allow: allow.join(',') })
    await this.#client.request('GET', `/sim/journal/check?${search}`)
  }

  /** Makes the cluster as it was at its start. `scenario: false` leaves out its jobs and faults. */
  async reset(options: { scenario?: boolean } = {}): Promise<void> {
    await this.#client.request('POST', '/sim/reset', { body: options })
  }
}

function jobPath(jobId: JobId): string {
  return `/sim/jobs/${checkedId('job', jobId)}`
}
