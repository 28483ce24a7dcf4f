import type { Step } from '../../checkpoint/rehearsal-facts.js'
import type { SerializedThrowable } from '../../core/errors.js'
import { type JobOperator, operatorLabel } from '../pairing.js'
import { type JavaProof, judgeSilence, judgeUnreadableJob } from './in-java.js'
import { failed, limitOf } from './judge.js'

interface StartFacts {
  /** Its function has neither a key nor operator state. */
  readonly stateless?: boolean
  readonly step?: Step
  readonly failure?: SerializedThrowable
}

/** Opens a function that gets no state. It has nothing to prove, so only its own failure counts. */
export async function startEmpty(operator: JobOperator, proof: JavaProof): Promise<void> {
  const { pairing, rehearsal, findings } = proof
  const { id, node, vertex, parallelism, maxParallelism } = operator
  const chain = pairing.chains.get(vertex) ?? []
  if (chain.some(({ state }) => state?.fullyFinished) || parallelism > maxParallelism) return
  const restored = chain.some(({ state }) => state?.subtasks.length)
  const request = { type: 'start', operatorId: id, parallelism, maxParallelism, restored }
  const outcome = await rehearsal.ask<StartFacts>(request, undefined, node.type)
  if (rehearsal.denialsOf(id).length > 0) return
  if ('silence' in outcome) return judgeSilence(operator, outcome, findings)
  if ('failure' in outcome) {
    judgeUnreadableJob(operator, outcome.failure, proof)
    return
  }
  const { stateless, step = 'create', failure } = outcome.facts
  if (!failure || limitOf(failure, { operator })) return
  const fault = failed(operator, step, failure)
  if (stateless)
    findings.unproven.push({
      ...fault,
      kind: 'not-rehearsed',
      message: `${operatorLabel(operator)} throws here when it is opened. It keeps no state, so the snapshot is not the cause.`,
    })
  else if (restored && step === 'open')
    findings.faults.push({
      ...fault,
      fix: `It gets no state, and yet isRestored() is true, as its chain is restored. ${fault.fix}`,
    })
  else findings.faults.push(fault)
}
