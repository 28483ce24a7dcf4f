import type { StateFacts, StateType } from '../../checkpoint/rehearsal-facts.js'
import { headline, rootCause, type SerializedThrowable } from '../../core/errors.js'
import { count, some } from '../../core/words.js'
import type { Finding } from '../findings.js'
import { operatorLabel, type StatefulOperator } from '../pairing.js'
import { KEEP_QUERY, SQL_NAME } from '../refusals.js'

/** Java only counts the entries of a state that follow so many failures. */
const MAX_FAILURES = 1000
export const STAGING = 'Try the restore on a staging cluster.'
const TTL = ' with TTL'
const KRYO = ' (Kryo)'
const MIGRATE =
  'keep the old state under its name beside a new one, and move each entry over when its key is next seen'
export const KRYO_FIX = `Kryo cannot follow a change of fields. Keep the classes in the state as they were, or ${MIGRATE}.`

const KIND_WORDS = new Map([
  ['SPLIT_DISTRIBUTE', 'list'],
  ['UNION', 'union list'],
  ['TIMERS', 'timer'],
])

/** A finding about one named state, less what it says. */
export function about(
  operator: StatefulOperator,
  { name, stored, declared }: StateFacts,
): Pick<Finding, 'operatorIds' | 'state' | 'oldType' | 'newType'> {
  const withKind = stored !== undefined && declared !== undefined && stored.kind !== declared.kind
  const words = ({ kind, type }: StateType): string => {
    const ofKind = `${KIND_WORDS.get(kind) ?? kind.toLowerCase()} state`
    if (!type) return ofKind
    return withKind ? `${type}, as ${ofKind}` : type
  }
  return {
    operatorIds: [operator.id],
    state: name,
    ...(stored && { oldType: words(stored) }),
    ...(declared && { newType: words(declared) }),
  }
}

export function stateSubject(operator: StatefulOperator, { name }: StateFacts): string {
  return `The state "${name}" of ${operatorLabel(operator)}`
}

export function exceptionOf(failure: SerializedThrowable): string {
  return headline(rootCause(failure))
}

export function typeChanged(operator: StatefulOperator, state: StateFacts): Finding {
  return {
    kind: 'state-type-changed',
    ...about(operator, state),
    message: `${stateSubject(operator, state)} is declared with a type that cannot take over the stored one. Its task will fail.`,
    ...(state.refusal && { exception: exceptionOf(state.refusal) }),
    fix: typeFix(operator, state),
  }
}

function typeFix(operator: StatefulOperator, { scope, stored, declared }: StateFacts): string {
  if (SQL_NAME.test(operator.node.type)) return `${KEEP_QUERY}, or start without this state.`
  const migrate = scope === 'keyed' ? MIGRATE : 'read the old state under its name into a new one'
  if (stored?.kind !== declared?.kind) return `Declare it as the kind that it was, or ${migrate}.`
  if (stored?.type?.includes(TTL) !== declared?.type?.includes(TTL))
    return `Flink before 2.2 cannot switch TTL on or off. Leave it as it was, or ${migrate}.`
  return `Keep the old type, or ${migrate}.`
}

/** Flink stops at the first such class, so `thrown` may be about another state's. */
export function classMissing(
  operator: StatefulOperator,
  state: StateFacts,
  thrown: string,
): Finding {
  const missing = state.stored?.missingClasses ?? []
  return {
    kind: 'state-class-missing',
    ...about(operator, state),
    message: `${stateSubject(operator, state)} was written with ${some(missing)}, which the job no longer has. Its task will fail, whether or not it uses the state.`,
    exception: missing.some((name) => thrown.includes(name))
      ? thrown
      : `java.lang.ClassNotFoundException: ${missing[0]}`,
    fix: "Keep the class under its old name and package. To be rid of it, rewrite the savepoint with Flink's State Processor API.",
  }
}

export function entriesUnreadable(operator: StatefulOperator, state: StateFacts): Finding {
  const { unreadable = 0, entries, firstUnreadable } = state
  const amount = `${unreadable >= MAX_FAILURES ? 'at least ' : ''}${unreadable.toLocaleString('en-US')} of ${count(Math.max(entries, unreadable), 'entry', 'entries')}`
  return {
    kind: 'state-unreadable',
    ...about(operator, state),
    message: `${stateSubject(operator, state)} cannot be read by the new job: ${amount} failed. Its task will fail when it comes to one.`,
    ...(firstUnreadable && { exception: exceptionOf(firstUnreadable) }),
    fix: usesKryo(state)
      ? KRYO_FIX
      : 'Keep the job able to read the old form, as by a serializer that knows its version, or give the new form a new name.',
  }
}

export function usesKryo({ stored }: StateFacts): boolean {
  return stored?.type?.includes(KRYO) ?? false
}

export function keysMisplaced(operator: StatefulOperator, state: StateFacts): Finding {
  return {
    kind: 'keys-misplaced',
    ...about(operator, state),
    message: `${stateSubject(operator, state)} has ${count(state.misplaced ?? 0, 'entry', 'entries')} whose key now hashes to another key group. Records will not find them.`,
    fix: "Keep the key's hashCode() as it was. It must not depend on the JVM, as that of an enum or an array does.",
  }
}

/** Why a state that was restored without an error is still in doubt, if it is. */
export function doubtAbout(operator: StatefulOperator, state: StateFacts): Finding | undefined {
  const subject = stateSubject(operator, state)
  if (state.leftOver)
    return {
      kind: 'state-read-in-part',
      ...about(operator, state),
      message: `${subject} has ${count(state.leftOver, 'entry', 'entries')} that the new serializer does not read to the end. Flink raises no error, but the values may be wrong.`,
      fix: usesKryo(state)
        ? KRYO_FIX
        : 'Give the serializer a snapshot that migrates the old form.',
    }
  if (!state.opaque || state.entries === 0) return undefined
  return {
    kind: 'state-opaque',
    ...about(operator, state),
    message: `${subject} holds bytes that only the running connector reads.`,
    fix: "Keep the connector's release and settings, or try the restore on a staging cluster.",
  }
}
