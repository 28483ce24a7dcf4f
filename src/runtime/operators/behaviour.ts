import type { MaybePromise } from '../../streaming/source.js'
import type { TimeOutput } from '../exchange/watermark-valve.js'
import type { KeyId } from '../state/keys.js'

/** Records without timestamps or watermarks between them. The arrays belong to whoever gets them. */
export interface Run {
  readonly values: unknown[]
  /** Only for a keyed operator. */
  readonly keys: readonly KeyId[] | undefined
  readonly input: number
}

/** The records that an operator holds while it waits for user code. */
export interface CallsInFlight extends TimeOutput {
  readonly empty: boolean
  /** Whether records wait for room. */
  readonly overfull: boolean
  /** Resolves once `onTime` has something to do. */
  arrival(): Promise<void>
}

/** What one kind of operator does. Only the methods that return a promise may wait. */
export interface Behaviour {
  /** `input` is 1 for the second of two connected streams. */
  process(record: unknown, input: number): void
  /** Does what `process` would for each record. See `oneByOne`. */
  processRun?(run: Run): void
  open?(): unknown
  /** Event time has advanced. Returns whether it fired a timer, and is called until it has not. */
  fireDue?(watermark: number): boolean
  /** Until the input has ended: how far event time may advance at this watermark. */
  holdBack?(watermark: number): number
  /** The time of day at which to call `onTime`. */
  dueAt?(): number
  onTime?(now: number): void
  /** It makes its own watermarks and idleness, in place of those of its input. */
  readonly ownWatermarks?: boolean
  /** Watermarks and idleness go through it too, so that they follow their records. */
  readonly calls?: CallsInFlight
  /** After each run of records. */
  flush?(): MaybePromise<void>
  /** At the end of a bounded or drained input. */
  finish?(): void
  /** Before a barrier and after `finish`: the last chance to emit. */
  prepareCheckpoint?(): MaybePromise<void>
  /** Brings the operator's state up to date. */
  snapshot?(checkpointId: number): void
  /** With `Infinity` when the task has finished. */
  checkpointComplete?(checkpointId: number): MaybePromise<void>
  /** After the final checkpoint: its state must stay in later ones, so the task may not finish yet. */
  delaysFinish?(): boolean
  close?(): unknown
}
