import type { StateFacts, Step } from '../../checkpoint/rehearsal-facts.js'
import { operatorStateSize } from '../../checkpoint/snapshot.js'
import { causeChain, type SerializedThrowable } from '../../core/errors.js'
import { some } from '../../core/words.js'
import type { Finding, Findings } from '../findings.js'
import { keyChange } from '../foretold.js'
import { hasKey, type JobOperator, operatorLabel } from '../pairing.js'
import {
  about,
  classMissing,
  doubtAbout,
  entriesUnreadable,
  exceptionOf,
  KRYO_FIX,
  keysMisplaced,
  STAGING,
  stateSubject,
  typeChanged,
  usesKryo,
} from './judge-state.js'
import { judgeCoordinator, judgeUnclaimed, judgeWindows } from './judge-unclaimed.js'
import type { Trial } from './trial.js'

/** The faults that `_metadata` foretells of a restore, and that the restore itself settles. */
const FORETOLD = new Set(['key-type-changed', 'state-backend-changed'])
/** State on the heap takes up to so many times its stored size. */
const HEAP_FACTOR = 20

/** Turns the facts of a restore into faults and doubts. */
export function judge(trial: Trial, findings: Findings): void {
  const { operator, facts } = trial
  const restore = facts.failures.find(({ step }) => step === 'restore')?.failure
  const restoreLimit = restore && limitOf(restore, trial)
  const foretold = takeForetold(trial, findings, restoreLimit !== undefined)
  if (restoreLimit) findings.unproven.push(restoreLimit)
  else if (restore && !wasDenied(restore))
    findings.faults.push(...restoreFaults(trial, restore, foretold))
  else if (facts.key?.compatible === false)
    findings.faults.push(keyChange(operator, facts.key.stored, facts.key.declared))
  for (const { step, failure } of facts.failures) {
    if (step === 'restore') continue
    const limit = limitOf(failure, trial)
    if (limit) findings.unproven.push(limit)
    else if (!trial.hindered || step === 'read')
      findings.faults.push(failed(operator, step, failure))
  }
  // The loss of all its keyed state is told already.
  const states = facts.states.filter(({ scope }) => scope !== 'keyed' || hasKey(operator.node))
  for (const state of states) {
    if (restore && isCauseOf(restore, state))
      findings.faults.push(typeChanged(operator, { ...state, refusal: restore }))
    else if (state.declared || state.refusal)
      judgeClaimed(trial, state, findings, restore !== undefined)
    else if (facts.declaredAll) judgeUnclaimed(trial, state, findings)
  }
  judgeWindows(trial, findings)
  judgeCoordinator(trial, findings)
}

/** Takes them out of the findings, unless the restore could not be tried. */
function takeForetold({ operator, facts }: Trial, findings: Findings, keep: boolean): Finding[] {
  if (keep || facts.failures.some(({ step }) => step === 'create')) return []
  const taken = findings.faults.filter(
    ({ kind, operatorIds }) => FORETOLD.has(kind) && operatorIds[0] === operator.id,
  )
  for (const fault of taken) findings.faults.splice(findings.faults.indexOf(fault), 1)
  return taken
}

/** Flink does not say which state a restore failed on. */
function restoreFaults(trial: Trial, failure: SerializedThrowable, foretold: Finding[]): Finding[] {
  const { operator, facts } = trial
  const exception = exceptionOf(failure)
  const causes = [
    ...foretold.filter(({ kind }) => kind === 'state-backend-changed'),
    ...(facts.key?.compatible === false
      ? [keyChange(operator, facts.key.stored, facts.key.declared)]
      : []),
  ].map((cause, index): Finding => (index === 0 ? { ...cause, exception } : cause))
  const read = facts.states.filter(({ scope }) => scope !== 'keyed' || hasKey(operator.node))
  for (const state of read)
    if (state.stored?.missingClasses?.length) causes.push(classMissing(operator, state, exception))
  if (causes.length > 0 || read.some((state) => isCauseOf(failure, state))) return causes
  const stored = read.filter((state) => state.stored)
  const suspects =
    [stored.filter((state) => state.stored?.unreadable), stored.filter(usesKryo)].find(
      (states) => states.length > 0,
    ) ?? stored
  const [only] = suspects.length === 1 ? suspects : []
  const names = some(suspects.map(({ name }) => `"${name}"`))
  return [
    {
      kind: 'state-unreadable',
      ...(only ? about(operator, only) : { operatorIds: [operator.id] }),
      message: only
        ? `${stateSubject(operator, only)} cannot be restored. Its task will fail.`
        : `The state of ${operatorLabel(operator)} cannot be restored${names && `, in one of ${names}`}. Its task will fail.`,
      exception,
      fix: suspects.some(usesKryo)
        ? KRYO_FIX
        : 'Keep the classes, serializers and connector that wrote it. If they are as they were, the snapshot is damaged: restore from another.',
    },
  ]
}

/** The heap backend fails on a POJO's changed field while it restores, and names the class. */
function isCauseOf(failure: SerializedThrowable, { incompatible, stored }: StateFacts): boolean {
  const pojos = incompatible ? (stored?.type?.match(/[\w.$]+(?= \{)/g) ?? []) : []
  return pojos.some((name) => exceptionOf(failure).includes(` ${name}.`))
}

export function failed(operator: JobOperator, step: Step, failure: SerializedThrowable): Finding {
  const common = { operatorIds: [operator.id], exception: exceptionOf(failure) }
  if (step === 'read')
    return {
      kind: 'state-unreadable',
      ...common,
      message: `The state of ${operatorLabel(operator)} is restored, and cannot be read through. Its task will fail.`,
      fix: 'The snapshot is damaged: restore from another.',
    }
  return {
    kind: 'operator-fails',
    ...common,
    message: `${operatorLabel(operator)} throws while it is ${step === 'open' ? 'initialized or opened' : 'created'}. Its task will fail.`,
    fix: 'Mend what it throws on. If it needs a file, variable or library that only the cluster has, give this check the same.',
  }
}

/** If the failure is one of the rehearsal, which a cluster would not have. */
export function limitOf(
  failure: SerializedThrowable,
  trial: { operator: JobOperator; maxHeapBytes?: number },
): Finding | undefined {
  const { operator, maxHeapBytes = Number.POSITIVE_INFINITY } = trial
  const unproven = (why: string, fix: string): Finding => notRehearsed(operator, why, fix)
  const isLarge = operator.state && operatorStateSize(operator.state) * HEAP_FACTOR > maxHeapBytes
  for (const { className, message } of causeChain(failure)) {
    if (className === 'flinklet.snapshot.Unsupported') return unproven(message, STAGING)
    if (className.endsWith('ClassCastException') && message.includes('$Proxy'))
      return unproven("it reaches into Flink's internals", STAGING)
    if (className.includes('UnsupportedFileSystemScheme'))
      return unproven('it opens a remote file system', STAGING)
    if (className.endsWith('OutOfMemoryError') && isLarge)
      return unproven('its state outgrew the heap', 'Raise it, as by JAVA_TOOL_OPTIONS=-Xmx16g.')
    if (message.includes('No space left on device'))
      return unproven('its state outgrew the temporary folder', 'Set TMPDIR to a larger one.')
    if (className.endsWith('UnsatisfiedLinkError'))
      return unproven(`a native library does not load here (${message})`, STAGING)
  }
  return undefined
}

export function notRehearsed(operator: JobOperator, why: string, fix: string): Finding {
  const message = `${operatorLabel(operator)} cannot be rehearsed: ${why.replace(/\.?$/, '.')}`
  return { kind: 'not-rehearsed', operatorIds: [operator.id], message, fix }
}

/** The denial itself is reported. */
function wasDenied(failure: SerializedThrowable): boolean {
  return causeChain(failure).some(({ className }) => className.endsWith('Guard$Denied'))
}

function judgeClaimed(
  trial: Trial,
  state: StateFacts,
  findings: Findings,
  restoreFailed: boolean,
): void {
  const { operator } = trial
  // Its type is a stand-in's, and the missing class is told already.
  if (restoreFailed && state.stored?.missingClasses?.length) return
  // A timer holds its key.
  if (trial.facts.key?.compatible === false && state.declared?.kind === 'TIMERS') return
  const failure = state.refusal ?? state.firstUnreadable
  if (failure && wasDenied(failure)) return
  const limit = failure && limitOf(failure, trial)
  const doubt = limit ?? doubtAbout(operator, state)
  if (limit) findings.unproven.push(limit)
  else if (state.refusal && !state.stored)
    findings.faults.push(failed(operator, 'open', state.refusal))
  else if (state.refusal || state.incompatible) findings.faults.push(typeChanged(operator, state))
  else if (state.unreadable) findings.faults.push(entriesUnreadable(operator, state))
  else if (state.misplaced) findings.faults.push(keysMisplaced(operator, state))
  else if (doubt) findings.unproven.push(doubt)
}
