import type { TimeWindow } from '../../streaming/functions.js'
import type {
  AnyTrigger,
  OnMergeContext,
  Trigger,
  TriggerContext,
  TriggerResult,
} from '../../streaming/triggers.js'
import { ownCopy } from './functions.js'

type Resolved = Trigger<unknown>
type Register = 'registerEventTimeTimer' | 'registerProcessingTimeTimer'

export function resolveTrigger(trigger: AnyTrigger): Resolved {
  if (!('builtIn' in trigger)) return ownCopy(trigger)
  switch (trigger.builtIn) {
    case 'NeverTrigger':
      return { onElement: () => 'CONTINUE' }
    case 'EventTimeTrigger':
      return EVENT_TIME
    case 'ProcessingTimeTrigger':
      return PROCESSING_TIME
    case 'CountTrigger':
      return counting(trigger.count)
    case 'ContinuousEventTimeTrigger':
      return continuousInEventTime(trigger.intervalMs)
    case 'ContinuousProcessingTimeTrigger':
      return continuousInProcessingTime(trigger.intervalMs)
    case 'PurgingTrigger':
      return purging(resolveTrigger(trigger.nested))
  }
}

const EVENT_TIME = {
  onElement(_record, _timestamp, { end }, context) {
    if (end - 1 <= context.currentWatermark) return 'FIRE'
    context.registerEventTimeTimer(end - 1)
    return 'CONTINUE'
  },
  onEventTime: (time, { end }) => (time === end - 1 ? 'FIRE' : 'CONTINUE'),
  onMerge({ end }, context) {
    if (end - 1 > context.currentWatermark) context.registerEventTimeTimer(end - 1)
  },
} satisfies Resolved

const PROCESSING_TIME: Resolved = {
  onElement(_record, _timestamp, { end }, context) {
    context.registerProcessingTimeTimer(end - 1)
    return 'CONTINUE'
  },
  onProcessingTime: () => 'FIRE',
}

function counting(limit: number): Resolved {
  return {
    onElement(_record, _timestamp, _window, context) {
      const state = context.valueState<number>('count')
      const count = (state.value() ?? 0) + 1
      state.update(count < limit ? count : undefined)
      return count < limit ? 'CONTINUE' : 'FIRE'
    },
    onMerge: (_, context) => context.mergeState<number>('count', (a, b) => a + b),
  }
}

const FIRE_TIME = 'fire-time'

interface Beat {
  start(time: number, window: TimeWindow, context: TriggerContext): void
  onTimer(time: number, window: TimeWindow, context: TriggerContext): TriggerResult
  onMerge(window: TimeWindow, context: OnMergeContext): void
}

/** One timer after another, at multiples of an interval, up to the window's end. */
function beatOf(intervalMs: number, register: Register): Beat {
  const next = (last: number, { end }: TimeWindow, context: TriggerContext): void => {
    const time = Math.min(last + intervalMs, end - 1)
    context.valueState(FIRE_TIME).update(time)
    context[register](time)
  }
  return {
    start(time, window, context) {
      if (context.valueState(FIRE_TIME).value() !== undefined) return
      next(time - (time % intervalMs), window, context)
    },
    onTimer(time, window, context) {
      if (time === window.end - 1) return 'FIRE'
      if (time !== context.valueState(FIRE_TIME).value()) return 'CONTINUE'
      next(time, window, context)
      return 'FIRE'
    },
    onMerge(_, context) {
      context.mergeState<number>(FIRE_TIME, Math.min)
      const time = context.valueState<number>(FIRE_TIME).value()
      if (time !== undefined) context[register](time)
    },
  }
}

function continuousInEventTime(intervalMs: number): Resolved {
  const beat = beatOf(intervalMs, 'registerEventTimeTimer')
  return {
    onElement(record, timestamp, window, context) {
      const result = EVENT_TIME.onElement(record, timestamp, window, context)
      if (result === 'CONTINUE' && timestamp !== undefined) beat.start(timestamp, window, context)
      return result
    },
    onEventTime: beat.onTimer,
    onMerge: beat.onMerge,
  }
}

function continuousInProcessingTime(intervalMs: number): Resolved {
  const beat = beatOf(intervalMs, 'registerProcessingTimeTimer')
  return {
    onElement(_record, _timestamp, window, context) {
      beat.start(context.currentProcessingTime, window, context)
      return 'CONTINUE'
    },
    onProcessingTime: beat.onTimer,
    onMerge: beat.onMerge,
  }
}

function purging(nested: Resolved): Resolved {
  const purged = (result: TriggerResult): TriggerResult =>
    result === 'FIRE' ? 'FIRE_AND_PURGE' : result
  const { onEventTime, onProcessingTime, onMerge } = nested
  return {
    onElement: (...given) => purged(nested.onElement(...given)),
    ...(onEventTime && { onEventTime: (...given) => purged(onEventTime.apply(nested, given)) }),
    ...(onProcessingTime && {
      onProcessingTime: (...given) => purged(onProcessingTime.apply(nested, given)),
    }),
    ...(onMerge && { onMerge: onMerge.bind(nested) }),
  }
}
