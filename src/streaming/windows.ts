import { wholeNumber } from '../core/arguments.js'
import type { TimeDomain } from './functions.js'
import type { WindowAssigner } from './program.js'

/** Sliding windows keep state for each window that a record is in. */
const MAX_WINDOWS_PER_RECORD = 10_000_000

interface TumblingWindows {
  /** Windows start at multiples of the size since 1970, plus the offset. */
  of(sizeMs: number, offsetMs?: number): WindowAssigner
}

interface SlidingWindows {
  /** Windows start at multiples of the slide since 1970, plus the offset. */
  of(sizeMs: number, slideMs: number, offsetMs?: number): WindowAssigner
}

interface SessionWindows {
  /** A key's session ends after this long without a record. */
  withGap(gapMs: number): WindowAssigner
}

function sliding(time: TimeDomain, kind: 'tumbling' | 'sliding' = 'sliding'): SlidingWindows {
  return {
    of(sizeMs, slideMs, offsetMs = 0) {
      wholeNumber("A window's size in milliseconds", sizeMs, 1)
      const shortest = Math.ceil(sizeMs / MAX_WINDOWS_PER_RECORD)
      wholeNumber("A window's slide in milliseconds", slideMs, shortest)
      wholeNumber("A window's offset in milliseconds", offsetMs, 1 - slideMs, slideMs - 1)
      return { kind, time, sizeMs, slideMs, offsetMs }
    },
  }
}

function tumbling(time: TimeDomain): TumblingWindows {
  return { of: (sizeMs, offsetMs) => sliding(time, 'tumbling').of(sizeMs, sizeMs, offsetMs) }
}

function sessions(time: TimeDomain): SessionWindows {
  const what = "A session's gap in milliseconds"
  return { withGap: (gapMs) => ({ kind: 'session', time, gapMs: wholeNumber(what, gapMs, 1) }) }
}

export const TumblingEventTimeWindows = tumbling('EVENT_TIME')
export const TumblingProcessingTimeWindows = tumbling('PROCESSING_TIME')
export const SlidingEventTimeWindows = sliding('EVENT_TIME')
export const SlidingProcessingTimeWindows = sliding('PROCESSING_TIME')
export const EventTimeSessionWindows = sessions('EVENT_TIME')
export const ProcessingTimeSessionWindows = sessions('PROCESSING_TIME')

/** One window for each key, which only a trigger or the end of the input fires. */
export const GlobalWindows = {
  create: (): WindowAssigner => ({ kind: 'global', time: 'PROCESSING_TIME' }),
}

/** The name that Flink gives a window operator, and the first two parts of its description. */
export function describeAssigner(assigner: WindowAssigner): {
  name: string
  details: string
  trigger: string
} {
  const time = assigner.time === 'EVENT_TIME' ? 'EventTime' : 'ProcessingTime'
  const described = (name: string, ...facts: unknown[]): ReturnType<typeof describeAssigner> => ({
    name,
    details: `${name}(${facts.join(', ')})`,
    trigger: `${time}Trigger`,
  })
  if (assigner.kind === 'global') return described('GlobalWindows', 'trigger=NeverTrigger')
  if (assigner.kind === 'session') return described(`${time}SessionWindows`, assigner.gapMs)
  return assigner.kind === 'tumbling'
    ? described(`Tumbling${time}Windows`, assigner.sizeMs)
    : described(`Sliding${time}Windows`, assigner.sizeMs, assigner.slideMs)
}
