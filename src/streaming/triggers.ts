import { wholeNumber } from '../core/arguments.js'
import { InvalidInputError } from '../core/errors.js'
import { copyable, withMethods } from './arguments.js'
import type { TimerService, TimeWindow } from './functions.js'
import type { ValueState } from './state.js'

/** FIRE emits the window's result, and PURGE empties the window. */
export type TriggerResult = 'CONTINUE' | 'FIRE' | 'PURGE' | 'FIRE_AND_PURGE'

/** Its timers and states belong to one window of one key, and go when that does. */
export interface TriggerContext extends TimerService {
  readonly currentWatermark: number
  readonly currentProcessingTime: number
  valueState<S>(name: string): ValueState<S>
}

export interface OnMergeContext extends TriggerContext {
  /** Gives the new window what the old ones had in that state. Other states start empty. */
  mergeState<S>(name: string, merge: (first: S, second: S) => S): void
}

/** Decides when a window fires. A method for timers that is left out answers CONTINUE. */
export interface Trigger<T> {
  onElement(
    record: T,
    timestamp: number | undefined,
    window: TimeWindow,
    context: TriggerContext,
  ): TriggerResult
  onEventTime?(time: number, window: TimeWindow, context: TriggerContext): TriggerResult
  onProcessingTime?(time: number, window: TimeWindow, context: TriggerContext): TriggerResult
  /** Session windows need it. The timers of the windows that were merged are gone. */
  onMerge?(window: TimeWindow, context: OnMergeContext): void
}

/** One of Flink's triggers, as data, so that it travels to a server without its code. */
type BuiltInTrigger<T = unknown> =
  | { readonly builtIn: 'EventTimeTrigger' | 'ProcessingTimeTrigger' | 'NeverTrigger' }
  | { readonly builtIn: 'CountTrigger'; readonly count: number }
  | {
      readonly builtIn: 'ContinuousEventTimeTrigger' | 'ContinuousProcessingTimeTrigger'
      readonly intervalMs: number
    }
  | { readonly builtIn: 'PurgingTrigger'; readonly nested: AnyTrigger<T> }

export type AnyTrigger<T = unknown> = Trigger<T> | BuiltInTrigger<T>

const interval = (intervalMs: number): number =>
  wholeNumber("A trigger's interval in milliseconds", intervalMs, 1)

/** Fires when the watermark passes the window's end, and for each record after that. */
export const EventTimeTrigger = {
  create: (): BuiltInTrigger => ({ builtIn: 'EventTimeTrigger' }),
}

/** Fires when the clock passes the window's end. */
export const ProcessingTimeTrigger = {
  create: (): BuiltInTrigger => ({ builtIn: 'ProcessingTimeTrigger' }),
}

/** Fires after every so many records. */
export const CountTrigger = {
  of: (count: number): BuiltInTrigger => ({
    builtIn: 'CountTrigger',
    count: wholeNumber('The count of a window or trigger', count, 1),
  }),
}

/** As `EventTimeTrigger`, and also at each multiple of the interval. */
export const ContinuousEventTimeTrigger = {
  of: (intervalMs: number): BuiltInTrigger => ({
    builtIn: 'ContinuousEventTimeTrigger',
    intervalMs: interval(intervalMs),
  }),
}

/** Fires at each multiple of the interval by the clock. */
export const ContinuousProcessingTimeTrigger = {
  of: (intervalMs: number): BuiltInTrigger => ({
    builtIn: 'ContinuousProcessingTimeTrigger',
    intervalMs: interval(intervalMs),
  }),
}

/** Empties the window whenever `nested` fires it. */
export const PurgingTrigger = {
  of: <T>(nested: AnyTrigger<T>): BuiltInTrigger<T> => ({ builtIn: 'PurgingTrigger', nested }),
}

export function checkedTrigger(trigger: AnyTrigger, merging: boolean): AnyTrigger {
  if ('builtIn' in Object(trigger)) {
    if ('nested' in trigger) checkedTrigger(trigger.nested, merging)
    return trigger
  }
  const checked = copyable(withMethods<Trigger<unknown>>('The trigger', trigger, 'onElement'))
  if (!merging || checked.onMerge) return checked
  throw new InvalidInputError(
    'A merging window assigner cannot be used with a trigger that does not support merging. Give the trigger onMerge.',
    'java.lang.UnsupportedOperationException',
  )
}
