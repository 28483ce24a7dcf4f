import type { RestoreFacts } from '../checkpoint/restore-faults.js'
import { type OperatorState, operatorStateSize } from '../checkpoint/snapshot.js'
import { headline } from '../core/errors.js'
import { formatSize, some } from '../core/words.js'
import type { JobVertex } from '../graph/job-graph.js'
import type { Finding } from './findings.js'
import { type JobOperator, operatorLabel, type Pairing, stateLabel } from './pairing.js'
import { handlesOf, isInFlight } from './snapshot/describe.js'
import type { Successor } from './successors.js'

type Advice = Omit<Finding, 'kind'>
type Facts<Kind> = Extract<RestoreFacts, { kind: Kind }>

export const ALLOW = '-n (--allowNonRestoredState)'
const USE_SAVEPOINT = 'or restore from a savepoint, which has no in-flight data'
const RUN_AGAIN = 'give each finished operator there a new uid, so that it runs again'
export const KEEP_QUERY = 'Keep the query and the options that shape its plan as they were'
export const STATE_HOOKS = "list their identifiers as masterHooks in the job's plan"
export const SQL_NAME = /\w\[\d+\]/
const COMMITTER = 'Sink Committer: '

/** Why the JobManager refuses, in plain words, each with its fix. Flink's own comes first. */
export function explainRefusals(
  pairing: Pairing,
  successors: ReadonlyMap<OperatorState, Successor>,
): Finding[] {
  const told = new Set<string>()
  return pairing.verdict.faults.flatMap((fault) => {
    // Flink would name each operator of the chain in turn, and one change mends them all.
    if (fault.kind === 'max-parallelism-changed') {
      const key = `${fault.vertex.id} ${fault.state.maxParallelism}`
      if (told.has(key)) return []
      told.add(key)
    }
    const advice =
      fault.kind === 'unmapped-state'
        ? unmapped(fault.state, successors.get(fault.state))
        : advise(fault, pairing)
    return { kind: fault.kind, ...advice, exception: headline(fault.failure) }
  })
}

function advise(
  fault: Exclude<RestoreFacts, { kind: 'unmapped-state' }>,
  pairing: Pairing,
): Advice {
  if (fault.kind === 'metadata-too-new')
    return {
      operatorIds: [],
      message: `Flink ${pairing.flinkVersion} cannot read version ${fault.version} of _metadata.`,
      fix: 'Restore on the release that wrote the snapshot, or on a later one.',
    }
  if (fault.kind === 'unmapped-master-state') {
    const inferred = pairing.jobGraph.uploadedAs
      ? ` The job's hooks were inferred from the fields of its functions. If that is wrong, ${STATE_HOOKS}.`
      : ''
    return {
      operatorIds: [],
      message: `The master hook "${fault.hook}" has state, and none of the job's hooks has that name.`,
      fix: `Give the hook its old identifier, or drop its state with ${ALLOW}.${inferred}`,
    }
  }
  const chain = pairing.chains.get(fault.vertex) ?? []
  const operatorIds = chain.map(({ id }) => id)
  switch (fault.kind) {
    case 'above-own-max-parallelism':
      return { operatorIds, ...aboveOwnMax(fault, chain) }
    case 'max-parallelism-changed':
      return maxChanged(fault, chain)
    case 'above-restored-max-parallelism':
      return {
        operatorIds: idsWhere(chain, (state) => state.maxParallelism === fault.maxParallelism),
        message: `The vertex ${quoted(fault.vertex)} has parallelism ${fault.parallelism}, and its state allows at most ${fault.maxParallelism}.`,
        fix: `Set its parallelism to ${fault.maxParallelism} or less. Only rewriting the state, as Flink's State Processor API can, raises a max parallelism.`,
      }
    case 'in-flight-data-chained':
    case 'in-flight-data-rescaled':
      return inFlight(fault, chain)
    default:
      return { operatorIds, ...finished(fault, chain) }
  }
}

function unmapped(state: OperatorState, successor: Successor | undefined): Advice {
  const size = formatSize(operatorStateSize(state))
  const onlyInFlight =
    state.coordinatorStateSize === undefined && handlesOf(state).every(isInFlight)
  const what = onlyInFlight ? 'in-flight data' : 'state'
  const drop = `drop its ${what} with ${ALLOW}${onlyInFlight ? `, ${USE_SAVEPOINT}` : ''}`
  const { fix, change } = reconnect(state, successor)
  return {
    operatorIds: [state.operatorId],
    message: `Operator ${stateLabel(state)} has ${size} of ${what}, and no operator of the job has its id.`,
    fix: `${fix} If it is gone for good, ${drop}.`,
    ...(change && { change }),
  }
}

/** How to give lost state back to its owner. */
export function reconnect(
  { name, uid, operatorId }: OperatorState,
  successor: Successor | undefined,
): Pick<Finding, 'fix' | 'change'> {
  const hash = `setUidHash("${operatorId}")`
  const setting = uid === undefined ? hash : `uid(${JSON.stringify(uid)}) or ${hash}`
  const likely = successor?.likely
  if (uid?.startsWith(COMMITTER)) {
    const sink = JSON.stringify(uid.slice(COMMITTER.length))
    return { fix: `It is the second half of a sink: keep a committing sink with uid(${sink}).` }
  }
  if (likely) {
    const isSql = SQL_NAME.test(name ?? likely.node.type)
    const how = isSql
      ? `it would need ${hash}, which SQL cannot say. ${KEEP_QUERY}`
      : `call ${setting} on that operator`
    return {
      fix: `It is probably ${operatorLabel(likely)} now: ${how}.`,
      change: { operatorId: likely.id, ...(uid !== undefined && { uid }), uidHash: operatorId },
    }
  }
  const possible = successor?.possible ?? []
  if (possible.length === 0) return { fix: `Put the operator back, with ${setting}.` }
  const labels = [...possible.slice(0, 3).map(operatorLabel), ...(possible[3] ? ['...'] : [])]
  return { fix: `If it is still there (${labels.join(', ')}), call ${setting} on it.` }
}

function aboveOwnMax(
  { vertex, parallelism, maxParallelism }: Facts<'above-own-max-parallelism'>,
  chain: readonly JobOperator[],
): Omit<Advice, 'operatorIds'> {
  const stored = chain.find(({ state }) => state)?.state?.maxParallelism
  const limit = stored ?? maxParallelism
  const raise = `Set its max parallelism to ${stored ?? `${parallelism} or more`}.`
  return {
    message: `The vertex ${quoted(vertex)} has parallelism ${parallelism}, above its own max parallelism of ${maxParallelism}.`,
    fix: !stored || stored >= parallelism ? raise : `Set its parallelism to ${limit} or less.`,
  }
}

function maxChanged(
  { vertex, state: { maxParallelism } }: Facts<'max-parallelism-changed'>,
  chain: readonly JobOperator[],
): Advice {
  const mixed = chain.some(({ state }) => state && state.maxParallelism !== maxParallelism)
  const fix = mixed
    ? 'Its operators had different max parallelisms: break the chain where it was broken before, and give each part its old value.'
    : `Set its max parallelism to ${maxParallelism}, or leave it unset so that it adopts the snapshot's. ${ALLOW} does not help.`
  const head = chain[0]
  return {
    operatorIds: idsWhere(chain, (state) => state.maxParallelism === maxParallelism),
    message: `The vertex ${quoted(vertex)} sets max parallelism ${vertex.maxParallelism}, and the snapshot has ${maxParallelism}.`,
    fix,
    ...(head && !mixed && { change: { operatorId: head.id, maxParallelism } }),
  }
}

function inFlight(
  fault: Facts<'in-flight-data-chained' | 'in-flight-data-rescaled'>,
  chain: readonly JobOperator[],
): Advice {
  const place = fault.side === 'input' ? 'head' : 'end'
  if (fault.kind === 'in-flight-data-chained') {
    const moved = chain.filter(({ id }) => fault.operatorIds.includes(id)).map(operatorLabel)
    return {
      operatorIds: fault.operatorIds,
      message: `${some(moved)} has in-flight ${fault.side} data, and is no longer at the ${place} of its chain.`,
      fix: `Keep it at the ${place} of its chain, ${USE_SAVEPOINT}.`,
    }
  }
  const edge = fault.side === 'input' ? chain.slice(0, 1) : chain.slice(-1)
  return {
    operatorIds: edge.map(({ id }) => id),
    message: `The vertex ${quoted(fault.vertex)} is rescaled, and in-flight data cannot be dealt out again over its ${fault.edge.shipStrategy} ${fault.side}.`,
    fix: `Keep its parallelism at ${fault.oldParallelism}, ${USE_SAVEPOINT}.`,
  }
}

function finished(
  fault: Extract<RestoreFacts, { states: unknown } | { predecessor: unknown }>,
  chain: readonly JobOperator[],
): Omit<Advice, 'operatorIds'> {
  if (fault.kind === 'mixed-finished-chain') {
    const ended = chain.filter(
      ({ state }) => state?.fullyFinished || state?.subtasks.some((one) => one.finished),
    )
    return {
      message: `The vertex ${quoted(fault.vertex)} chains operators that had finished, wholly or partly (${some(ended.map(operatorLabel))}), with others that had not.`,
      fix: 'Keep the operators and uids of that chain as they were, or break it with startNewChain() where the finished ones end.',
    }
  }
  const had = fault.kind === 'finished-behind-running' ? 'had finished' : 'had partly finished'
  const over = `over a ${fault.edge.shipStrategy} edge`
  return {
    message: `The vertex ${quoted(fault.vertex)} ${had}, and ${quoted(fault.predecessor)} would send it more records ${over}.`,
    fix: `Restore what came before it and how the two were connected, or ${RUN_AGAIN}.`,
  }
}

function idsWhere(
  chain: readonly JobOperator[],
  test: (state: OperatorState) => boolean,
): string[] {
  return chain.filter(({ state }) => state && test(state)).map(({ id }) => id)
}

const MAX_NAME = 120

/** A long chain's name lists every operator. */
function quoted({ name }: JobVertex): string {
  return `"${name.length > MAX_NAME ? `${name.slice(0, MAX_NAME)}...` : name}"`
}
