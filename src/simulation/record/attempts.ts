import type { AttemptSpan } from '../../api/record.js'
import type { AccessExecution } from '../../scheduler/access-execution-graph.js'
import { FIRST_KEPT } from './event-log.js'

const MAX_OF_A_VERTEX = 100

interface Span extends AttemptSpan {
  subtasks: number
  running?: number
  to?: number
  readonly ended: Partial<Record<keyof AttemptSpan['ended'], number>>
  readonly failedAt: number[]
}

const stillRunning = ({ subtasks, ended }: Span): number =>
  Object.values(ended).reduce((rest, count) => rest - count, subtasks)

/** When each vertex's attempts ran, at a cost that does not grow with its parallelism. */
export class Attempts {
  readonly byVertex: Record<string, Span[]> = {}

  deployed(vertexId: string, { attemptNumber: attempt, timestamps }: AccessExecution): void {
    const from = timestamps.DEPLOYING
    this.byVertex[vertexId] ??= []
    const spans = this.byVertex[vertexId]
    // The waves of a BATCH job follow each other without a break, and are one span. Subtasks that a
    // rescale adds also start at attempt 0, and are not.
    const span = spans.findLast(
      ({ attempt: own, to, ended, subtasks }) =>
        own === attempt && (to === undefined || (to >= from && ended.FINISHED === subtasks)),
    )
    if (span) {
      span.subtasks++
      span.to = undefined
      return
    }
    if (spans.push({ attempt, subtasks: 1, from, ended: {}, failedAt: [] }) <= MAX_OF_A_VERTEX)
      return
    const oldest = spans.findIndex(({ to }, index) => index >= FIRST_KEPT && to !== undefined)
    if (oldest >= 0) spans.splice(oldest, 1)
  }

  runs(vertexId: string, task: AccessExecution): void {
    const span = this.#open(vertexId, task)
    if (span) span.running ??= task.timestamps.RUNNING || undefined
  }

  stopped(vertexId: string, task: AccessExecution): void {
    const { state, timestamps } = task
    const span = timestamps.DEPLOYING > 0 && this.#open(vertexId, task)
    if (!span) return
    const [time, { ended, failedAt }] = [timestamps[state], span]
    ended[state] = (ended[state] ?? 0) + 1
    if (state === 'FAILED' && failedAt.length < FIRST_KEPT && !failedAt.includes(time))
      failedAt.push(time)
    if (stillRunning(span) === 0) span.to = time
  }

  suspend(now: number): void {
    for (const span of Object.values(this.byVertex).flat()) {
      if (span.to !== undefined) continue
      span.ended.SUSPENDED = stillRunning(span)
      span.to = now
    }
  }

  #open(vertexId: string, { attemptNumber }: AccessExecution): Span | undefined {
    return this.byVertex[vertexId]?.findLast(
      ({ attempt, to }) => attempt === attemptNumber && to === undefined,
    )
  }
}
