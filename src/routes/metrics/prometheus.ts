import { Readable } from 'node:stream'
import { at } from '../../core/errors.js'
import { isTerminal } from '../../core/states.js'
import type { AccessExecutionGraph } from '../../scheduler/access-execution-graph.js'
import { route } from '../api.js'
import type { RouteContext } from '../context.js'
import { FILTER_LABELS } from '../options.js'
import { Type } from '../schema.js'
import { type MetricGroup, metricGroup } from './metric-group.js'
import { LiveMetrics } from './metric-store.js'
import { operatorName, type SubtaskMetrics } from './task-metrics.js'

const CONTENT_TYPE = 'text/plain; version=0.0.4; charset=utf-8'
const LINES_PER_CHUNK = 1000

const filtered = (text: string): string => text.replace(/[^a-zA-Z0-9:_]/g, '_')
const escaped = (text: string): string => text.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n')

/** The samples of one metric. Each subtask's labels are one string that all its metrics share. */
interface Family {
  readonly scope: string
  readonly metric: string
  readonly labels: string[]
  readonly values: number[]
}

/**
 * One scrape, under the names and labels of Flink's Prometheus reporter. A wide job has half a
 * million samples, which is why they are streamed from here and not kept in a client library.
 */
class Scrape {
  readonly #families = new Map<string, Family>()
  readonly #label: (text: string) => string

  constructor(context: RouteContext) {
    this.#label = FILTER_LABELS.get(context.configuration) ? filtered : escaped
    // Reporters read the metrics themselves, so the lag of Flink's routes does not apply.
    const live = new LiveMetrics(context)
    this.#addGroup('jobmanager', live.jobManager(), this.#labels({ host: 'localhost' }))
    for (const { id, host } of context.resourceManager.taskManagers)
      this.#addGroup('taskmanager', live.taskManager(id), this.#labels({ host, tm_id: id }))
    for (const job of live.jobs()) this.#addJob(job, live)
  }

  *text(): Iterable<string> {
    for (const [key, { scope, metric, labels, values }] of this.#families) {
      const name = `flink_${filtered(key)}`
      yield `# HELP ${name} ${metric} (scope: ${scope})\n# TYPE ${name} gauge\n`
      for (let first = 0; first < values.length; first += LINES_PER_CHUNK) {
        yield values
          .slice(first, first + LINES_PER_CHUNK)
          .map((value, index) => `${name}{${labels[first + index]}} ${value}\n`)
          .join('')
      }
    }
  }

  #labels(labels: Readonly<Record<string, string | number>>): string {
    return Object.entries(labels)
      .map(([name, value]) => `${name}="${this.#label(String(value))}"`)
      .join(',')
  }

  #addJob(job: AccessExecutionGraph, live: LiveMetrics): void {
    const ofJob = this.#labels({ host: 'localhost', job_id: job.jobId, job_name: job.name })
    this.#addGroup('jobmanager_job', metricGroup(job.metrics), ofJob)
    live.vertices(job).forEach((subtasks, index) => {
      const { id, name } = at(job.vertices, index)
      const ofVertex = `${ofJob},${this.#labels({ task_id: id, task_name: name })}`
      for (const subtask of subtasks.values()) this.#addSubtask(subtask, ofVertex)
    })
  }

  #addSubtask({ execution, reading, table }: SubtaskMetrics, ofVertex: string): void {
    const { state, location, subtask, attemptNumber } = execution
    if (isTerminal(state)) return
    const own = {
      tm_id: location?.id ?? '',
      subtask_index: subtask,
      task_attempt_num: attemptNumber,
    }
    const ofTask = `${ofVertex},${this.#labels(own)}`
    const ofOperators = new Map<string, string>()
    for (const { name, operator, read } of table.values()) {
      if (!operator) {
        this.#add('taskmanager_job_task', name, read(reading), ofTask)
        continue
      }
      const { id } = operator
      const labels =
        ofOperators.get(id) ??
        `${ofTask},${this.#labels({ operator_id: id, operator_name: operatorName(operator) })}`
      ofOperators.set(id, labels)
      this.#add('taskmanager_job_task_operator', name, read(reading), labels)
    }
  }

  #addGroup(scope: string, group: MetricGroup | undefined, labels: string): void {
    for (const name of group?.keys() ?? []) this.#add(scope, name, group?.get(name), labels)
  }

  #add(scope: string, metric: string, text: string | undefined, labels: string): void {
    const value = text === 'true' || text === 'false' ? Number(text === 'true') : Number(text)
    if (!Number.isFinite(value)) return
    const key = `${scope}_${metric}`
    let family = this.#families.get(key)
    if (!family) {
      family = { scope, metric, labels: [], values: [] }
      this.#families.set(key, family)
    }
    family.labels.push(labels)
    family.values.push(value)
  }
}

export const prometheusRoute = route('GET /metrics', {
  operationId: 'getPrometheusMetrics',
  summary: "Gives all metrics as Prometheus text, under the names of Flink's reporter.",
  produces: ['text/plain'],
  response: { 200: Type.Unsafe<Readable>(Type.String()) },
  answer(_request, context, reply) {
    reply.type(CONTENT_TYPE)
    return Readable.from(new Scrape(context).text(), { objectMode: false })
  },
})
