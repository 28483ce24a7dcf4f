import type { OperatorFacts, StateFacts } from '../checkpoint/rehearsal-facts.js'
import { at, throwable, toThrowable } from '../core/errors.js'
import type { NodeProgram, OperatorDescriptor } from '../streaming/program.js'
import type { StateDeclaration } from '../streaming/state.js'
import { checkSinkRestore, checkSourceRestore } from './connectors/check-restore.js'
import { JOIN_BUFFER_TYPE, JOIN_BUFFERS } from './operators/joins.js'
import { REDUCTION_STATE } from './operators/reductions.js'
import { WINDOW_STATE, windowStateType } from './operators/window-contents.js'
import { WINDOW_TIMERS } from './operators/window-timers.js'
import type { LoadedOperatorState } from './protocol.js'
import {
  assignState,
  COLLECTED,
  COMMITTABLES,
  type InitialState,
  SOURCE_INPUT,
  SPLITS,
} from './state/restored-state.js'
import { assertSameType } from './state/state-store.js'
import { TIMER_STATES } from './state/timers.js'
import { unstamped } from './state/ttl.js'
import { IN_LOOP } from './tasks/loop-feed.js'
import { describeValue } from './unrecoverable.js'

export interface RehearsalRequest {
  readonly nodeId: number
  readonly operatorName: string
  readonly parallelism: number
  readonly maxParallelism: number
  readonly checkpointId: number
  /** It is the savepoint of a stop. */
  readonly stopped: boolean
  readonly state: LoadedOperatorState
}

/** A state that an operator will use. */
interface Claim extends Pick<StateDeclaration, 'accepts' | 'ttlMs'> {
  readonly name: string
  readonly kind: string
  /** Flinklet's own, which a snapshot may lack without anything having changed. */
  readonly optional?: boolean
  /** It is used through the backend's `panes` and `bags`. */
  readonly panes?: boolean
}

const LIST = 'SPLIT_DISTRIBUTE'
const BROADCAST = 'BROADCAST'
const TIMERS = Object.values(TIMER_STATES).map((name) => ({ name, kind: 'TIMERS' }))

/** Reads an operator's state as a restore would. No function is opened, and nothing is written. */
export async function rehearse(
  node: NodeProgram,
  request: RehearsalRequest,
): Promise<OperatorFacts> {
  const treatment = declaresAll(node) ? 'DECLARED' : 'UNDECLARED'
  let whole: InitialState
  try {
    whole = at(assignState(request.state, { ...request, parallelism: 1 }), 0)
  } catch (error) {
    const failures = [{ step: 'restore', failure: toThrowable(error) }] as const
    return { states: [], failures, treatment, finished: false }
  }
  const states = statesOf(whole, claimsOf(node), request.operatorName)
  const failures = await askConnector(node.operator, whole, request).then(
    () => [],
    (error: unknown) => [{ step: 'open', failure: toThrowable(error) } as const],
  )
  return { states, failures, treatment, declaredAll: true, finished: true }
}

/** Whether `claimsOf` has every state that the operator can use. */
export function declaresAll({ operator, states }: NodeProgram): boolean {
  return states !== undefined || !hasContext(operator)
}

/** Whether a function of the user's could ask for a state. */
function hasContext(operator: OperatorDescriptor): boolean {
  if (operator.kind === 'window')
    return Boolean(operator.process ?? operator.result ?? operator.join)
  return ['map', 'flatMap', 'filter', 'process', 'intervalJoin', 'forEach'].includes(operator.kind)
}

export function claimsOf({ operator, states = {} }: NodeProgram): Claim[] {
  const declared = Object.entries(states).map(([name, { kind, accepts, ttlMs }]) => ({
    name,
    kind: kind === 'operatorList' ? LIST : kind.toUpperCase(),
    accepts,
    ttlMs,
  }))
  const broadcast = (operator.kind === 'process' ? (operator.broadcast ?? []) : [])
    .filter((name) => states[name]?.kind !== 'broadcast')
    .map((name) => ({ name, kind: BROADCAST }))
  return [...builtInClaims(operator), ...broadcast, ...declared]
}

function builtInClaims(operator: OperatorDescriptor): Claim[] {
  const lists = (...names: string[]): Claim[] =>
    names.map((name) => ({ name, kind: LIST, optional: true }))
  switch (operator.kind) {
    case 'source':
      return lists(SPLITS, SOURCE_INPUT)
    case 'reduce':
      return [{ name: REDUCTION_STATE, kind: 'VALUE' }]
    case 'window':
      return [
        { name: WINDOW_STATE, kind: windowStateType(operator), panes: true },
        ...(operator.trigger ? [{ name: WINDOW_TIMERS, kind: 'MAP' }] : []),
        ...TIMERS,
      ]
    case 'intervalJoin':
      return [
        ...JOIN_BUFFERS.map((name) => ({ name, kind: JOIN_BUFFER_TYPE, panes: true })),
        ...TIMERS,
      ]
    case 'process':
      return operator.function.onTimer ? TIMERS : []
    case 'committer':
      return lists(COMMITTABLES)
    case 'collect':
      return lists(COLLECTED)
    case 'iterationHead':
    case 'iterationTail':
      return lists(IN_LOOP)
    default:
      return []
  }
}

function statesOf(
  whole: InitialState,
  claims: readonly Claim[],
  operatorName: string,
): StateFacts[] {
  const stored = [
    ...Array.from(whole.tables, ([name, { type, entries }]) => ({
      name,
      kind: type,
      values: [...entries.values()],
    })),
    ...Array.from(whole.lists, ([name, values]) => ({ name, kind: LIST, values })),
    ...Array.from(whole.broadcast ?? [], ([name, map]) => ({
      name,
      kind: BROADCAST,
      values: [...map.values()],
    })),
  ]
  const isSame = (a: Claim, b: Claim): boolean => a.name === b.name && scopeOf(a) === scopeOf(b)
  const old = stored.map((state): StateFacts => {
    const { name, kind, values } = state
    const facts = { scope: scopeOf(state), name, stored: { kind }, entries: values.length }
    const claim = claims.find((one) => isSame(one, state))
    if (!claim) return facts
    const declared = { kind: claim.kind }
    try {
      assertSameType(operatorName, { name, type: claim.kind }, kind)
    } catch (error) {
      return { ...facts, declared, refusal: toThrowable(error) }
    }
    return { ...facts, declared, ...readThrough(claim, values) }
  })
  const added = claims.filter((one) => !one.optional && !stored.some((state) => isSame(one, state)))
  const asNew = (claim: Claim): StateFacts => {
    const { name, kind } = claim
    return { scope: scopeOf(claim), name, declared: { kind }, entries: 0 }
  }
  return [...old, ...added.map(asNew)]
}

function scopeOf({ kind }: Claim): StateFacts['scope'] {
  return kind === LIST || kind === BROADCAST ? 'operator' : 'keyed'
}

function readThrough({ kind, accepts }: Claim, values: readonly unknown[]): Partial<StateFacts> {
  if (!accepts) return {}
  const items = values.flatMap((value) =>
    kind === 'MAP'
      ? [...(value as Map<unknown, unknown>).values()]
      : kind === 'LIST'
        ? value
        : [value],
  )
  const failures = items.map(unstamped).flatMap((item) => {
    try {
      return accepts(item)
        ? []
        : throwable('TypeError', `It does not accept ${describeValue(item)}.`)
    } catch (error) {
      return toThrowable(error)
    }
  })
  return { entries: items.length, unreadable: failures.length, firstUnreadable: failures[0] }
}

/** Built-in connectors refuse a snapshot of other files. */
async function askConnector(
  operator: OperatorDescriptor,
  whole: InitialState,
  request: RehearsalRequest,
): Promise<void> {
  const { operatorName } = request
  if (operator.kind === 'source') await checkSourceRestore(operator.source, whole, operatorName)
  if (operator.kind === 'committer')
    await checkSinkRestore(operator.sink, whole, operatorName, request)
}
