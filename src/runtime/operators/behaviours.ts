import type { NodeLayout } from '../layout.js'
import { waiting } from './async-calls.js'
import type { Behaviour } from './behaviour.js'
import { collecting, printing } from './client-sinks.js'
import { filtering, flatMapping, mapping, processing } from './functions.js'
import { intervalJoining, markingSide } from './joins.js'
import type { Operator } from './operator.js'
import { reducing } from './reductions.js'
import { callingEach, committing, writing } from './sinks.js'
import { stamping } from './watermarks.js'
import { windowing } from './windows.js'

export function createBehaviour(operator: Operator, node: NodeLayout): Behaviour {
  const described = node.operator
  operator.declared = node.states
  switch (described.kind) {
    case 'map':
      return mapping(operator, described)
    case 'flatMap':
      return flatMapping(operator, described)
    case 'filter':
      return filtering(operator, described)
    case 'process':
      return processing(operator, described, node.plan.keyed === true)
    case 'async':
      return waiting(operator, described)
    case 'reduce':
      return reducing(operator, described.reduction)
    case 'watermarks':
      return stamping(operator, described.strategy)
    case 'window':
      return windowing(operator, described, node.bounded)
    case 'joinSide':
      return markingSide(operator, described)
    case 'intervalJoin':
      return intervalJoining(operator, described, node.bounded)
    case 'writer':
      return writing(operator, described.sink)
    case 'committer':
      return committing(operator, described.sink)
    case 'forEach':
      return callingEach(operator, described.action)
    case 'print':
      return printing(operator, described.label)
    case 'collect':
      return collecting(operator)
    // These head their chains, and the task's feed gives them what they need.
    case 'source':
    case 'iterationHead':
    case 'iterationTail':
      return operator.behaviour
  }
}
