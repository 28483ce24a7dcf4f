import type { OperatorFacts, StateFacts } from '../../checkpoint/rehearsal-facts.js'
import { isSource, isStateful } from '../../graph/plan.js'
import { simulatedState } from '../../taskmanager/simulated/vertex-state.js'
import type { StatefulOperator } from '../pairing.js'
import { namedStates } from '../snapshot/describe.js'

/** A simulated operator has one state, which its node decides, and takes over no other. */
export function simulatedFacts({ node, state }: StatefulOperator): OperatorFacts {
  const own = isStateful(node) ? simulatedState(node.keyed === true, isSource(node)) : undefined
  const scope = node.keyed ? 'keyed' : 'operator'
  const states = namedStates(state).map((stored): StateFacts => {
    const type = { kind: stored.type ?? stored.mode ?? '' }
    const isOwn = stored.scope === scope && stored.name === own?.name
    // The model has sizes and no entries.
    return { ...stored, stored: type, ...(isOwn && { declared: type }), entries: 0 }
  })
  return { states, failures: [], treatment: 'DECLARED', declaredAll: true, finished: false }
}
