import { isKeyed, type OperatorState } from '../checkpoint/snapshot.js'
import { some } from '../core/words.js'
import type { Finding, Findings } from './findings.js'
import {
  hasKey,
  type JobOperator,
  operatorLabel,
  type Pairing,
  plainName,
  receivesState,
  type StatefulOperator,
  stateLabel,
} from './pairing.js'
import { ALLOW, reconnect, STATE_HOOKS } from './refusals.js'
import { handlesOf, isInFlight } from './snapshot/describe.js'
import type { Successor } from './successors.js'

/** What Flink calls an operator that has no name of its own. Any new operator may be called so. */
const DEFAULT_NAME =
  /^((Co-)?(Map|Flat Map|Filter|Process|Keyed-?Process)|Keyed (Reduce|Aggregation)|\w+Windows|Window\(.*|Source: Custom Source|Sink: (Unnamed|Writer|Committer))$/

/** The state that the job and `_metadata` show to be lost or misplaced without any error. */
export function findStateAstray(
  pairing: Pairing,
  successors: ReadonlyMap<OperatorState, Successor>,
  findings: Findings,
): void {
  const stateful = pairing.operators.filter(receivesState)
  for (const operator of stateful) {
    keyedWithoutKey(operator, pairing, findings)
    keyGroupsChanged(operator, pairing, findings)
  }
  for (const fault of misdirected(stateful, pairing)) findings.faults.push(fault)
  droppedOperators(pairing, successors, findings)
  masterState(pairing, findings)
}

function keyedWithoutKey(operator: StatefulOperator, pairing: Pairing, findings: Findings): void {
  if (hasKey(operator.node) || !handlesOf(operator.state).some(isKeyed)) return
  if (pairing.allowNonRestoredState) findings.dropped.push({ operatorId: operator.id })
  else
    findings.faults.push({
      kind: 'keyed-state-without-key',
      operatorIds: [operator.id],
      message: `${operatorLabel(operator)} gets keyed state and has no key. That state is lost without a word.`,
      fix: `Put the keyBy back, or give this uid to the keyed operator that owned the state. If it may go, say so with ${ALLOW}.`,
    })
}

function keyGroupsChanged(operator: StatefulOperator, pairing: Pairing, findings: Findings): void {
  const { state, maxParallelism, vertex } = operator
  if (maxParallelism === state.maxParallelism || vertex.maxParallelism > 0) return
  if (!handlesOf(state).some(isKeyed)) return
  const head = pairing.chains.get(vertex)?.[0] ?? operator
  findings.faults.push({
    kind: 'key-groups-changed',
    operatorIds: [operator.id],
    message: `${operatorLabel(operator)} would run with max parallelism ${maxParallelism} on state written for ${state.maxParallelism}, because another operator of its chain decides that value. Keys will not find their state, and no error says so.`,
    fix: `Set max parallelism ${state.maxParallelism} on the operators of the chain, or keep the other operator out of it with startNewChain().`,
    change: { operatorId: head.id, maxParallelism: state.maxParallelism },
  })
}

/** A new name under the same uid is only a new name, unless the old one is now another's. */
function misdirected(stateful: readonly StatefulOperator[], { operators }: Pairing): Finding[] {
  const isStranger = ({ node, state }: JobOperator): boolean =>
    !isSameName(state?.name, node.type) && (state !== undefined || !DEFAULT_NAME.test(node.type))
  const byName = new Map(operators.filter(isStranger).map((one) => [plainName(one.node.type), one]))
  return stateful.flatMap((operator) => {
    const { state, node } = operator
    if (state.name === undefined || isSameName(state.name, node.type)) return []
    const namesake = byName.get(plainName(state.name))
    const byPlace = [node.uid, node.uidHash, state.uid].every((given) => given === undefined)
    if (!namesake && !byPlace) return []
    const why = namesake
      ? `while ${operatorLabel(namesake)} has that name now. The ids may have been swapped.`
      : 'only because it stands in the same place.'
    return {
      kind: 'state-of-another-operator',
      operatorIds: [operator.id],
      message: `${operatorLabel(operator)} gets the state of ${stateLabel(state)}, ${why}`,
      fix: namesake
        ? reconnect(state, { likely: namesake, possible: [] }).fix
        : `If it is another operator, give it a uid so that it starts empty. If it was only renamed, say so with setUidHash("${state.operatorId}").`,
    }
  })
}

function isSameName(before: string | undefined, now: string): boolean {
  return before !== undefined && plainName(before) === plainName(now)
}

/** `-n` drops whatever is unmatched, also what nobody meant to drop. */
function droppedOperators(
  { verdict }: Pairing,
  successors: ReadonlyMap<OperatorState, Successor>,
  findings: Findings,
): void {
  const refused = new Set(verdict.faults.map((f) => f.kind === 'unmapped-state' && f.state))
  for (const state of verdict.dropped.filter((one) => !refused.has(one))) {
    const successor = successors.get(state)
    const operatorIds = [state.operatorId]
    if (successor?.likely)
      findings.warnings.push({
        kind: 'dropped-by-mistake',
        operatorIds,
        message: `The state of ${stateLabel(state)} is dropped, although the operator seems to be still there.`,
        ...reconnect(state, successor),
      })
    if (handlesOf(state).some(isInFlight))
      findings.faults.push({
        kind: 'in-flight-data-dropped',
        operatorIds,
        message: `The records that were in flight at ${stateLabel(state)} are dropped with it. A task can fail on the half of a record that is left.`,
        fix: 'Restore from a savepoint, which has no in-flight data.',
      })
  }
}

/** The verdict has dealt with a name that the job's hooks rule out. */
function masterState(pairing: Pairing, findings: Findings): void {
  const { found, jobGraph, verdict, allowNonRestoredState } = pairing
  const hooks = jobGraph.plan.masterHooks
  const refused = verdict.faults.flatMap((f) => (f.kind === 'unmapped-master-state' ? f.hook : []))
  const names = found.snapshot.masterStates.filter((name) => !refused.includes(name))
  if (names.length === 0) return
  const subject = `The master state ${some(names.map((name) => `"${name}"`))}`
  if (hooks?.length)
    findings.unproven.push({
      kind: 'master-state-unread',
      operatorIds: [],
      message: `${subject} is read by a checkpoint hook, which acts on the outside world and is not run.`,
      fix: 'Check that the hook keeps its identifier and can read its old data.',
    })
  else if (!allowNonRestoredState)
    findings.faults.push({
      kind: 'master-state-unclaimed',
      operatorIds: [],
      message: `${subject} is lost without a word, because the job shows no checkpoint hook.`,
      fix: `Keep the hook and its identifier, or drop its state with ${ALLOW}. If the hooks are as they were, ${STATE_HOOKS}.`,
    })
}
