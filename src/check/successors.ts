import { isKeyed, type OperatorState } from '../checkpoint/snapshot.js'
import { groupBy } from '../core/group-by.js'
import { isSource } from '../graph/plan.js'
import { hasKey, type JobOperator, type Pairing, plainName, receivesState } from './pairing.js'
import { handlesOf } from './snapshot/describe.js'

/** Who in the new job may be the owner of state that nothing takes. */
export interface Successor {
  /** Set where one candidate stands out. */
  readonly likely?: JobOperator
  /** Otherwise, those that could hold state of this kind. */
  readonly possible: readonly JobOperator[]
}

type Kind = 'source' | 'keyed' | 'other'

/** Comparing every uid with every other is kept to jobs where that is quick. */
const MAX_COMPARISONS = 250_000
const SIMILAR_ENOUGH = 0.5

/**
 * Candidates are the operators that get no state. The evidence, strongest first:
 * 1. The same name, where no other candidate or lost state has it.
 * 2. A similar uid.
 * 3. In a snapshot without names, being the only source, or the only keyed operator, on both sides.
 */
export function findSuccessors(pairing: Pairing): Map<OperatorState, Successor> {
  const lost = new Set(pairing.verdict.dropped)
  const free = new Set(pairing.operators.filter((operator) => isCandidate(operator)))
  const kinds = new Map([...lost].map((state) => [state, kindOfState(state)]))
  const successors = new Map<OperatorState, Successor>()
  const link = (state: OperatorState, likely: JobOperator): void => {
    if (!lost.has(state) || !free.has(likely)) return
    if (kinds.get(state) === 'keyed' && !hasKey(likely.node)) return
    successors.set(state, { likely, possible: [] })
    lost.delete(state)
    free.delete(likely)
  }
  const linkUnique = (
    ofState: (state: OperatorState) => string | undefined,
    ofOperator: (operator: JobOperator) => string,
  ): void => {
    const candidates = groupBy(free, ofOperator)
    for (const [key, [state, ...otherStates]] of groupBy(lost, ofState)) {
      const [operator, ...others] = (key !== undefined && candidates.get(key)) || []
      if (state && operator && otherStates.length + others.length === 0) link(state, operator)
    }
  }
  linkUnique(
    ({ name }) => name && plainName(name),
    ({ node }) => plainName(node.type),
  )
  for (const [state, operator] of bySimilarUid(lost, free)) link(state, operator)
  // Under another name and an unlike uid, it is as likely to be a replacement.
  const isNameless = (state: OperatorState): boolean => state.name === undefined
  linkUnique(
    (state) => (isNameless(state) && kinds.get(state) !== 'other' ? kinds.get(state) : undefined),
    kindOf,
  )
  const byKind = groupBy(free, kindOf)
  const byName = groupBy(free, ({ node }) => plainName(node.type))
  for (const state of lost) {
    const namesakes = state.name === undefined ? undefined : byName.get(plainName(state.name))
    successors.set(state, { possible: namesakes ?? byKind.get(kinds.get(state) ?? 'other') ?? [] })
  }
  return successors
}

/** An operator that was there before under the same uid or name, without state, is not one. */
function isCandidate(operator: JobOperator): boolean {
  const { state, node } = operator
  if (!state) return true
  return !receivesState(operator) && node.uid === undefined && state.name !== node.type
}

function kindOfState(state: OperatorState): Kind {
  const handles = handlesOf(state)
  if (handles.some(isKeyed)) return 'keyed'
  const readsSplits = handles.some(({ states }) => states?.some(({ name }) => /source/i.test(name)))
  return state.coordinatorStateSize !== undefined || readsSplits ? 'source' : 'other'
}

function kindOf({ node }: JobOperator): Kind {
  if (isSource(node)) return 'source'
  return hasKey(node) && !/: Writer$|^Sink: /.test(node.type) ? 'keyed' : 'other'
}

/** The most similar pairs first. */
function bySimilarUid(
  lost: ReadonlySet<OperatorState>,
  free: ReadonlySet<JobOperator>,
): [OperatorState, JobOperator][] {
  if (lost.size * free.size > MAX_COMPARISONS) return []
  const candidates = [...free].map((operator) => ({ operator, pairs: bigrams(operator.node.uid) }))
  return [...lost]
    .flatMap((state) => {
      const own = bigrams(state.uid)
      return candidates
        .map(({ operator, pairs }) => ({ state, operator, score: similarity(own, pairs) }))
        .filter(({ score }) => score >= SIMILAR_ENOUGH)
    })
    .sort((a, b) => b.score - a.score)
    .map(({ state, operator }) => [state, operator])
}

function bigrams(uid = ''): Set<string> {
  const letters = uid.slice(0, 200).toLowerCase()
  return new Set(Array.from({ length: letters.length - 1 }, (_, at) => letters.slice(at, at + 2)))
}

/** Dice's coefficient, from 0 to 1. */
function similarity(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  let shared = 0
  for (const pair of a) if (b.has(pair)) shared++
  return shared && (2 * shared) / (a.size + b.size)
}
