import type { EventFacts, EventKind, EventList, RecordedEvent } from '../../api/record.js'

/** Of each kind, so that no kind pushes out another. */
const MAX_OF_A_KIND = 200
const MAX_SAVEPOINTS = 10_000
const MAX_TIMES = 100
/** The start of an incident says most, so every list keeps so many of its first entries. */
export const FIRST_KEPT = 20

/** When something happened, and its place among all that has. */
export interface Moment {
  readonly time: number
  readonly sequence: number
}

type Entry = EventFacts & Moment & { count: number; readonly times: number[] }

/** Events with their repeats folded, bounded kind by kind. */
export class EventLog {
  readonly #kinds = new Map<EventKind, Map<string, Entry>>()
  #dropped = 0

  /** An event of the same kind and key is a repeat. */
  add(facts: EventFacts, { time, sequence }: Moment, key: string, job?: EventFacts['job']): void {
    const { kind, message, task, trace, snapshot } = facts
    const entries = this.#kinds.get(kind) ?? new Map<string, Entry>()
    const earlier = entries.get(key)
    if (earlier) {
      earlier.count++
      const { times } = earlier
      if (times.at(-1) !== time && times.push(time) > MAX_TIMES) times.shift()
      return
    }
    this.#kinds.set(kind, entries)
    entries.set(key, {
      sequence,
      kind,
      message,
      time,
      count: 1,
      times: [time],
      job,
      task,
      trace,
      snapshot,
    })
    if (entries.size > (snapshot ? MAX_SAVEPOINTS : MAX_OF_A_KIND)) this.#drop(entries)
  }

  ofKind(kind: EventKind): Iterable<RecordedEvent> {
    return this.#kinds.get(kind)?.values() ?? []
  }

  list(): EventList {
    const events = [...this.#kinds.values()].flatMap((entries) => [...entries.values()])
    return { events: events.sort(inOrder), dropped: this.#dropped }
  }

  #drop(entries: Map<string, Entry>): void {
    let place = 0
    for (const [key, { count }] of entries) {
      if (place++ < FIRST_KEPT) continue
      entries.delete(key)
      this.#dropped += count
      return
    }
  }
}

export const inOrder = (a: Moment, b: Moment): number => a.time - b.time || a.sequence - b.sequence
