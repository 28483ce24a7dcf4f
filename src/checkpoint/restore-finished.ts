import { type FinishedState, type RestoreFault, restoreFault } from './restore-faults.js'
import type { RestoredVertex } from './restored-vertex.js'
import type { OperatorState } from './snapshot.js'

const IN_FLINK_ORDER = ['ALL_RUNNING', 'PARTIALLY_FINISHED', 'FULLY_FINISHED'] as const

function finishedState(state: OperatorState | undefined): FinishedState {
  if (state?.fullyFinished) return 'FULLY_FINISHED'
  return state?.subtasks.some((subtask) => subtask.finished) ? 'PARTIALLY_FINISHED' : 'ALL_RUNNING'
}

/**
 * What has finished must get no more records:
 * 1. All operators of a chain are alike.
 * 2. A finished vertex has only finished inputs.
 * 3. A partly finished one has finished all-to-all inputs, and pointwise ones at least partly so.
 */
export function finishedFaults(vertices: readonly RestoredVertex[]): RestoreFault[] {
  const faults: RestoreFault[] = []
  const uniform = new Map<RestoredVertex, FinishedState>()
  for (const restored of vertices) {
    const found = new Set(restored.states.map(finishedState))
    const states = IN_FLINK_ORDER.filter((state) => found.has(state))
    const [state = 'ALL_RUNNING'] = states
    if (states.length > 1) {
      faults.push(restoreFault({ kind: 'mixed-finished-chain', vertex: restored.vertex, states }))
      continue
    }
    uniform.set(restored, state)
    if (state !== 'ALL_RUNNING') faults.push(...predecessorFault(restored, state, uniform))
  }
  return faults
}

function predecessorFault(
  { vertex, inputs }: RestoredVertex,
  state: FinishedState,
  uniform: ReadonlyMap<RestoredVertex, FinishedState>,
): RestoreFault[] {
  // Of several edges from one producer, an all-to-all one sets the rule.
  const shuffles = new Map(
    inputs
      .filter(({ edge }) => edge.distribution === 'ALL_TO_ALL')
      .map(({ producer, edge }) => [producer, edge]),
  )
  for (const input of inputs) {
    const predecessorState = uniform.get(input.producer)
    if (predecessorState === undefined || predecessorState === 'FULLY_FINISHED') continue
    const edge = shuffles.get(input.producer) ?? input.edge
    const facts = { vertex, predecessor: input.producer.vertex, predecessorState, edge }
    if (state === 'FULLY_FINISHED')
      return [restoreFault({ kind: 'finished-behind-running', ...facts })]
    if (edge.distribution === 'ALL_TO_ALL' || predecessorState === 'ALL_RUNNING')
      return [restoreFault({ kind: 'partly-finished-behind-running', ...facts })]
  }
  return []
}
