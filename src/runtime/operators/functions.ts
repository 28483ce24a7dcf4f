import { at } from '../../core/errors.js'
import { copyState, UnsupportedValue } from '../../streaming/data/copy.js'
import type { OperatorDescriptor } from '../../streaming/program.js'
import type { Behaviour } from './behaviour.js'
import { createCollector, createContext, emitAll, emitGradually, refusePromise } from './context.js'
import { DROPPED, oneByOne } from './one-by-one.js'
import type { Operator } from './operator.js'
import { TimerService } from './timer-service.js'

type Described<Kind> = Extract<OperatorDescriptor, { kind: Kind }>

export function mapping(operator: Operator, { functions }: Described<'map'>): Behaviour {
  const context = createContext(operator)
  const first = at(functions, 0)
  const second = functions[1] ?? first
  return oneByOne(operator, (record, input) => (input === 0 ? first : second)(record, context))
}

export function flatMapping(operator: Operator, { functions }: Described<'flatMap'>): Behaviour {
  const context = createContext(operator)
  const out = createCollector(operator)
  const first = at(functions, 0)
  const second = functions[1] ?? first
  return {
    process: (record, input) =>
      emitGradually(operator, (input === 0 ? first : second)(record, out, context)),
  }
}

export function filtering(operator: Operator, { predicate }: Described<'filter'>): Behaviour {
  const context = createContext(operator)
  return oneByOne(operator, (record) => {
    const keep = predicate(record, context)
    if (keep && keep !== true) refusePromise(operator, keep)
    return keep ? record : DROPPED
  })
}

export function processing(
  operator: Operator,
  { function: shared, broadcast }: Described<'process'>,
  keyed: boolean,
): Behaviour {
  const own = ownCopy(shared)
  const timers = keyed && own.onTimer ? new TimerService(operator) : undefined
  const broadcasting = { names: broadcast ?? [], writable: false }
  const context = createContext(operator, timers, broadcasting)
  const out = createCollector(operator)
  const first = own.processElement ?? own.processElement1
  const second = broadcast ? own.processBroadcastElement : own.processElement2
  const { backend: state } = operator.state
  const finish = (): void => {
    // The restored snapshot was taken after the end, and holds what this emitted then.
    if (state.finished) return
    state.finished = true
    broadcasting.writable = false
    operator.key = operator.timestamp = undefined
    emitGradually(operator, own.finish?.(context, out))
  }
  return {
    open: () => own.open?.(context),
    process(record, input) {
      state.finished = false
      broadcasting.writable = input === 1
      const method = input === 0 ? first : second
      emitGradually(operator, method?.call(own, record, context, out))
    },
    ...timers?.behaviour((time, domain) => {
      broadcasting.writable = false
      context.timeDomain = domain
      emitAll(operator, own.onTimer?.(time, context, out))
    }),
    ...(own.finish && { finish }),
    close: () => own.close?.(),
  }
}

/** Fields that hold plain data are copied; others, such as a connection, stay shared. */
export function ownCopy<T extends object>(shared: T): T {
  const properties: PropertyDescriptorMap = Object.getOwnPropertyDescriptors(shared)
  for (const property of Object.values(properties)) {
    if (!('value' in property)) continue
    try {
      property.value = copyState(property.value)
    } catch (error) {
      if (!(error instanceof UnsupportedValue)) throw error
    }
  }
  return Object.create(Object.getPrototypeOf(shared), properties)
}
