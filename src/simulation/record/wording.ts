import type { EventFacts } from '../../api/record.js'
import {
  causeChain,
  headline,
  rootCause,
  type SerializedThrowable,
  stackTrace,
} from '../../core/errors.js'
import { some } from '../../core/words.js'
import type { AccessExecutionJobVertex } from '../../scheduler/access-execution-graph.js'
import { NO_RESOURCE_AVAILABLE } from '../../scheduler/scheduler.js'
import type { NamedLoadChange } from '../../taskmanager/task-executors.js'

const MAX_MESSAGE = 2000
const MAX_TRACE = 8000

/** The end of a trace holds its root cause. A copy, since a slice keeps the whole text alive. */
export function shortened(text: string, length = MAX_MESSAGE): string {
  if (text.length <= length) return text
  return Buffer.from(`${text.slice(0, length / 2)} … ${text.slice(-length / 2)}`).toString()
}

/** @param shortage Why the job last waited, which Flink's own exception does not say. */
export function failureFacts(
  failure: SerializedThrowable,
  shortage?: string,
): Pick<EventFacts, 'message' | 'trace'> {
  const refusal = causeChain(failure).find(({ className }) => className === NO_RESOURCE_AVAILABLE)
  const message =
    refusal && shortage
      ? `Too few slots: ${shortage}. ${refusal.message}`
      : headline(rootCause(failure))
  return { message: shortened(message), trace: shortened(stackTrace(failure), MAX_TRACE) }
}

/** Undefined if no vertex has another parallelism than before. */
export function rescaleMessage(
  vertices: readonly AccessExecutionJobVertex[],
  before: readonly number[],
): string | undefined {
  const changes = vertices.flatMap(({ name, parallelism }, index) => {
    const old = before[index] ?? parallelism
    return old === parallelism ? [] : `${shortened(name, 200)} from ${old} to ${parallelism}`
  })
  return changes.length > 0 ? `Rescaled ${some(changes)}` : undefined
}

export function loadMessage(changes: readonly NamedLoadChange[]): string {
  const parts = changes.flatMap(({ name, change }) =>
    Object.entries(change).map(
      ([field, value]) => `the ${field} of ${name} to ${JSON.stringify(value) ?? 'its default'}`,
    ),
  )
  return shortened(`The load was changed: ${some(parts, 10) || 'nothing'}`)
}
