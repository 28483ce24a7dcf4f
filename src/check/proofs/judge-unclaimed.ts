import type { OperatorFacts, StateFacts } from '../../checkpoint/rehearsal-facts.js'
import { count, some } from '../../core/words.js'
import type { Finding, Findings } from '../findings.js'
import { operatorLabel } from '../pairing.js'
import { ALLOW } from '../refusals.js'
import { about, STAGING, stateSubject } from './judge-state.js'
import type { Trial } from './trial.js'

const MAY_GO = `If it may go, say so with ${ALLOW}.`

/** The states that the operator declares and the snapshot lacks. */
function newStates({ states, treatment }: OperatorFacts): StateFacts[] {
  if (treatment === 'SERIALIZERS') return []
  return states.filter(({ stored, declared }) => declared && !stored && declared.kind !== 'TIMERS')
}

/** An old state is lost if nothing can ask for it later, or if a new name stands beside it. */
export function judgeUnclaimed(trial: Trial, state: StateFacts, findings: Findings): void {
  const { operator, facts } = trial
  if (!state.stored) return
  if (state.mustBeClaimed) {
    findings.faults.push({
      kind: 'operator-fails',
      ...about(operator, state),
      message: `${stateSubject(operator, state)} is never claimed, and RocksDB cannot write such timers from the heap. Its task will fail at the first checkpoint.`,
      exception: 'java.lang.NullPointerException',
      fix: 'Keep a function that has timers, or restore from a canonical savepoint.',
    })
    return
  }
  const isClosed = facts.treatment === 'SERIALIZERS' || facts.treatment === 'DECLARED'
  const added = newStates(facts)
  if (!isClosed && added.length === 0 && state.stored.kind !== 'TIMERS') {
    findings.unproven.push(mayBeAskedFor(trial, state))
    return
  }
  if (facts.finished && state.entries === 0) return
  const instead = some(added.map(({ name }) => `"${name}"`))
  const amount = facts.finished ? `, with ${count(state.entries, 'entry', 'entries')},` : ''
  const newType = added.length === 1 && added[0] && about(operator, added[0]).newType
  lose(trial, findings, {
    ...about(operator, state),
    ...(newType && { newType }),
    message: `${stateSubject(operator, state)}${amount} is never claimed by the new job${instead && `, which declares ${instead} beside it`}. It is lost without a word.`,
    fix: `Keep declaring "${state.name}". ${MAY_GO}`,
  })
}

function mayBeAskedFor({ operator, facts }: Trial, state: StateFacts): Finding {
  const subject = stateSubject(operator, state)
  const common = { kind: 'state-unclaimed', ...about(operator, state) }
  if (facts.treatment === 'UNDECLARED')
    return {
      ...common,
      message: `${subject} may be asked for when a record comes, or never: the function does not declare its states.`,
      fix: `Declare them, as in .states({ ${JSON.stringify(state.name)}: '${declaredKind(state)}' }).`,
    }
  if (facts.treatment === 'TWO_PHASE' || facts.treatment === 'WITHHELD')
    return {
      ...common,
      message: `${subject} was not claimed before the sink had to be stopped, so that it commits nothing.`,
      fix: STAGING,
    }
  return {
    ...common,
    message: `${subject} is not claimed when the operator opens. The job may ask for it when a record comes, with any type, or never.`,
    fix: "Ask for it in open(). A trigger's or a window's own state cannot be: keep its descriptor as it was.",
  }
}

function declaredKind({ scope, stored }: StateFacts): string {
  return scope === 'operator' ? 'operatorList' : String(stored?.kind).toLowerCase()
}

export function judgeCoordinator(trial: Trial, findings: Findings): void {
  const { operator, facts } = trial
  const common = { operatorIds: [operator.id], state: 'coordinator' }
  const subject = `The coordinator state of ${operatorLabel(operator)}`
  if (facts.coordinator === 'unread')
    findings.unproven.push({
      kind: 'state-opaque',
      ...common,
      message: `${subject} holds bytes that only the running coordinator reads.`,
      fix: STAGING,
    })
  if (facts.coordinator === 'gone')
    lose(trial, findings, {
      ...common,
      message: `${subject} is lost without a word, because the operator has no coordinator now.`,
      fix: `Keep the source that wrote it. ${MAY_GO}`,
    })
}

/** Stored windows fire only by timers of their own time, and sessions only if Flink's list has them. */
export function judgeWindows(trial: Trial, findings: Findings): void {
  const { states, windowTime, finished } = trial.facts
  const named = (name: string): StateFacts | undefined => states.find((one) => one.name === name)
  const timers = (time: string): number => named(`_timer_state/${time}_window-timers`)?.entries ?? 0
  const contents = named('window-contents')
  if (!windowTime || !finished || !contents?.entries) return
  const before = windowTime === 'event' ? 'processing' : 'event'
  const sessions = named('merging-window-set')
  const why =
    (sessions?.declared && !sessions.stored && 'they are not the sessions that it makes now') ||
    (timers(windowTime) === 0 &&
      timers(before) > 0 &&
      `they wait for ${before} time, and it now goes by ${windowTime} time`)
  if (!why) return
  lose(trial, findings, {
    ...about(trial.operator, contents),
    message: `${operatorLabel(trial.operator)} gets ${count(contents.entries, 'open window')} that it will not fire by itself: ${why}.`,
    fix: `Keep the kind of window, or let the old windows fire before the snapshot. ${MAY_GO}`,
  })
}

function lose(trial: Trial, findings: Findings, loss: Omit<Finding, 'kind'>): void {
  if (!trial.allowNonRestoredState) findings.faults.push({ kind: 'state-lost', ...loss })
  else findings.dropped.push({ operatorId: trial.operator.id, state: loss.state })
}

/** Two operators that each declare what the other one got have changed ids. `-n` does not help. */
export function judgeSwaps(trials: readonly Trial[], findings: Findings): void {
  const idOf = ({ scope, name }: StateFacts): string => `${scope} ${name}`
  const strays = trials.flatMap(({ operator, facts }) => {
    const unclaimed = facts.states.filter((state) => state.stored && !state.declared)
    const wanted = new Set(facts.states.filter((state) => !state.stored).map(idOf))
    return facts.declaredAll && unclaimed.length > 0 ? { operator, unclaimed, wanted } : []
  })
  const told = new Set(
    findings.faults.flatMap((f) => (f.kind === 'state-of-another-operator' ? f.operatorIds : [])),
  )
  for (const one of strays.filter(({ operator }) => !told.has(operator.id))) {
    const owner = strays.find(
      (other) =>
        one.unclaimed.some((state) => other.wanted.has(idOf(state))) &&
        other.unclaimed.some((state) => one.wanted.has(idOf(state))),
    )
    if (!owner) continue
    findings.faults.push({
      kind: 'state-of-another-operator',
      operatorIds: [one.operator.id],
      message: `${operatorLabel(one.operator)} gets the states that ${operatorLabel(owner.operator)} declares, and that one gets its states.`,
      fix: 'Swap their uids back, or put them in their old order.',
    })
  }
}
