import { isKeyed } from '../checkpoint/snapshot.js'
import { STATE_BACKEND } from './foretold.js'
import { hasKey, type Pairing, receivesState } from './pairing.js'
import { handlesOf } from './snapshot/describe.js'

/** What the verdict takes for granted about this pair. */
export function findUnknowns({ jobGraph, found, operators, verdict }: Pairing): string[] {
  const { writer, metadataVersion } = found.snapshot
  const hasKeyedState = operators
    .filter(receivesState)
    .some(({ state, node }) => hasKey(node) && handlesOf(state).some(isKeyed))
  const idsByPlace = jobGraph.plan.nodes.every(
    (node) => (node.uid ?? node.operatorId ?? node.chainingStrategy) === undefined,
  )
  return [
    writer === 'flink' &&
      hasKeyedState &&
      STATE_BACKEND.get(jobGraph.configuration) === undefined &&
      'Whether the cluster picks another state backend than hashmap. If so, name it with -D state.backend.type=.',
    writer === 'flink' &&
      metadataVersion < 5 &&
      `Whether two operators with the same states have changed places. Version ${metadataVersion} of _metadata has no names or uids.`,
    idsByPlace &&
      verdict.dropped.length > 0 &&
      "Whether the job sets uids. This plan has none, and Flink's getExecutionPlan() leaves them out: add them, or check the jar or its uploaded graph.",
  ].filter((line) => typeof line === 'string')
}
