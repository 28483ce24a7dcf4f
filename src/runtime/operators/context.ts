import type {
  BroadcastContext,
  Collector,
  Emitted,
  TimeDomain,
  TimerContext,
  TimeWindow,
  WindowContext,
} from '../../streaming/functions.js'
import type { StateKind } from '../../streaming/state.js'
import {
  broadcastState,
  listState,
  mapState,
  type NamedState,
  operatorListState,
  valueState,
} from '../state/handles.js'
import { type KeyId, keyOf } from '../state/keys.js'
import { describeValue, isThenable, UnrecoverableError } from '../unrecoverable.js'
import type { Operator } from './operator.js'
import type { TimerService } from './timer-service.js'

/** All that any kind of function may ask for. The types show each only its own part. */
export interface FunctionContext
  extends TimerContext<unknown>,
    WindowContext<unknown>,
    BroadcastContext {
  timeDomain: TimeDomain
  window: TimeWindow
}

export function misuse(operator: Operator, what: string): UnrecoverableError {
  return new UnrecoverableError(`Operator "${operator.info.operatorName}" ${what}`)
}

/** The broadcast states of a function, which only a broadcast record may change. */
interface Broadcasting {
  readonly names: readonly string[]
  writable: boolean
}

/** Its methods need no `this`, so a function may destructure it. */
export function createContext(
  operator: Operator,
  timers?: TimerService,
  broadcasting?: Broadcasting,
): FunctionContext {
  const { accumulators, clock } = operator.task
  const currentKey = (): KeyId => {
    if (operator.key !== undefined) return operator.key
    throw misuse(
      operator,
      'has no current key. Keyed state and timers work directly after keyBy, for a record or a timer.',
    )
  }
  const store = operator.state
  const named = (name: string): NamedState => {
    const declaration = operator.declared?.[store.checkedName(name)]
    return { store, name, declaration, clock, currentKey }
  }
  const handles = (kind: StateKind, create: (state: NamedState) => unknown): never =>
    cached((name) => create(named(declared(operator, name, kind)))) as never
  const timer =
    (action: 'add' | 'delete', domain: TimeDomain) =>
    (time: number): void => {
      const key = currentKey()
      if (!timers) throw misuse(operator, 'cannot set timers: they need a function with onTimer.')
      if (!Number.isFinite(time))
        throw misuse(operator, `named a timer for ${describeValue(time)}.`)
      timers.queues[domain][action](key, time)
    }
  const context: Omit<FunctionContext, keyof Position> = {
    ...operator.info,
    timeDomain: 'EVENT_TIME',
    window: { start: 0, end: 0 },
    ...accumulators.byKind,
    valueState: handles('value', valueState),
    listState: handles('list', listState),
    mapState: handles('map', mapState),
    operatorListState: handles('operatorList', operatorListState),
    broadcastState: cached((name) => broadcastHandle(operator, named(name), broadcasting)) as never,
    registerEventTimeTimer: timer('add', 'EVENT_TIME'),
    deleteEventTimeTimer: timer('delete', 'EVENT_TIME'),
    registerProcessingTimeTimer: timer('add', 'PROCESSING_TIME'),
    deleteProcessingTimeTimer: timer('delete', 'PROCESSING_TIME'),
    output(tag, record) {
      if (typeof tag?.id !== 'string') throw misuse(operator, 'needs an outputTag to output to.')
      emitFromFunction(operator, record, tag.id)
    },
  }
  return Object.assign(new Position(operator, currentKey), context)
}

function broadcastHandle(
  operator: Operator,
  state: NamedState,
  broadcasting: Broadcasting | undefined,
): unknown {
  const what = `the broadcast state "${state.name}"`
  if (!broadcasting?.names.includes(state.name)) {
    throw misuse(operator, `asked for ${what}, but is connected to no broadcast of that name.`)
  }
  return broadcastState(state, () => {
    if (broadcasting.writable) return
    throw misuse(operator, `can change ${what} only in processBroadcastElement.`)
  })
}

function declared(operator: Operator, name: string, kind: StateKind): string {
  if (!operator.declared || operator.declared[name]?.kind === kind) return name
  throw misuse(
    operator,
    `asked for the ${kind} state "${name}", which it does not declare as that.`,
  )
}

/** A class: with getters in an object literal, a keyed process job takes 1.5 times as long. */
class Position {
  readonly #operator: Operator
  readonly #currentKey: () => KeyId

  constructor(operator: Operator, currentKey: () => KeyId) {
    this.#operator = operator
    this.#currentKey = currentKey
  }

  get timestamp(): number | undefined {
    return this.#operator.timestamp
  }

  get key(): unknown {
    return keyOf(this.#currentKey())
  }

  get currentWatermark(): number {
    return this.#operator.currentWatermark
  }

  get currentProcessingTime(): number {
    return this.#operator.task.clock.now()
  }
}

function cached<Handle>(create: (name: string) => Handle): (name: string) => Handle {
  const handles = new Map<string, Handle>()
  let last: { readonly name: string; readonly handle: Handle } | undefined
  return (name) => {
    if (last !== undefined && last.name === name) return last.handle
    const known = handles.get(name)
    if (known) return known
    last = { name, handle: create(name) }
    handles.set(name, last.handle)
    return last.handle
  }
}

function emitFromFunction(operator: Operator, record: unknown, tag?: string): void {
  const { task } = operator
  if (!task.emitting) {
    throw misuse(operator, 'emitted a record while its function was not being called for one.')
  }
  try {
    if (tag === undefined) operator.emit(record)
    else operator.emitTo(tag, record)
  } catch (error) {
    task.failure ??= { error }
    throw error
  }
}

export function createCollector(operator: Operator): Collector<unknown> {
  return { collect: (record) => emitFromFunction(operator, record) }
}

export function refusePromise(operator: Operator, result: unknown): void {
  if (!isThenable(result)) return
  result.then(undefined, () => {})
  throw misuse(
    operator,
    'has an async function. Only sources, sinks, open, close and AsyncDataStream may wait.',
  )
}

function iteratorOf(operator: Operator, emitted: unknown): Iterator<unknown> {
  refusePromise(operator, emitted)
  // A string is iterable, but its characters are hardly what was meant.
  if (typeof emitted === 'object' && Symbol.iterator in (emitted as object)) {
    return (emitted as Iterable<unknown>)[Symbol.iterator]()
  }
  throw misuse(
    operator,
    `returned ${describeValue(emitted)}. Its function must return an array of records, be a generator that is not async, or return nothing and use its collector.`,
  )
}

/** Emits what a function returned. Like `Operator.repeat`, it must be the caller's last act. */
export function emitGradually(operator: Operator, emitted: Emitted<unknown>): void {
  if (emitted === undefined || emitted === null) return
  if (Array.isArray(emitted) && emitted.length <= operator.task.burst) {
    for (const record of emitted) operator.emit(record)
  } else emitFrom(operator, iteratorOf(operator, emitted))
}

function emitFrom(operator: Operator, records: Iterator<unknown>): void {
  operator.repeat(() => {
    const { done, value } = records.next()
    if (!done) operator.emit(value)
    return !done
  })
}

export function emitAll(operator: Operator, emitted: Emitted<unknown>): void {
  if (emitted === undefined || emitted === null) return
  const records = iteratorOf(operator, emitted)
  for (let next = records.next(); !next.done; next = records.next()) operator.emit(next.value)
}
