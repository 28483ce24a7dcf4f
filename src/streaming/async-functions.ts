import type { RuntimeContext, TaskInfo } from './functions.js'
import type { MaybePromise } from './source.js'

/** As in Flink, an asynchronous function has no state. */
export interface AsyncContext
  extends TaskInfo,
    Pick<RuntimeContext, 'timestamp' | 'counter' | 'minimum' | 'maximum'> {
  /** Aborted when the call has timed out, or its task has ended. */
  readonly signal: AbortSignal
}

/** Resolves to the records to emit for this one: none, one or several. */
export type AsyncInvoke<T, R> = (record: T, context: AsyncContext) => MaybePromise<readonly R[]>

/** Each subtask works on its own copy of the object, so `this` may hold what `open` made. */
export interface AsyncFunction<T, R> {
  asyncInvoke(record: T, context: AsyncContext): MaybePromise<readonly R[]>
  /** What to emit for a call that has timed out. Without it, the task fails. */
  timeout?(record: T, context: AsyncContext): readonly R[]
  open?(context: AsyncContext): unknown
  close?(): unknown
}
