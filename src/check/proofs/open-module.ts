import { isStop } from '../../checkpoint/snapshot.js'
import type { JobFile } from '../../packaging/loading/job-file.js'
import { loadJobGraph } from '../../packaging/loading/load-job-graph.js'
import { PlannedModule } from '../../packaging/loading/plan-module.js'
import { loadOperator } from '../../taskmanager/executed/state-transfer.js'
import { JOB_MODE } from '../../taskmanager/options.js'
import type { OpenedJob } from '../check-job.js'
import type { CheckOptions } from '../check-options.js'
import { damagedFile } from '../foretold.js'
import type { Prover } from '../prove.js'
import { stateFileExaminer } from '../snapshot/state-files.js'

/** Runs the module up to its job, in the process that will then read its operators' state. */
export async function openModule(file: JobFile, options: CheckOptions): Promise<OpenedJob> {
  const planned = new PlannedModule(options.signal)
  const module: Prover = async (operator, { pairing, findings }) => {
    const { node, state, parallelism, maxParallelism } = operator
    const { checkpointId, type } = pairing.found.snapshot
    options.onProgress?.({ step: 'read', subject: node.type })
    const facts = await planned.rehearse({
      nodeId: node.id,
      operatorName: node.type,
      parallelism,
      maxParallelism,
      checkpointId,
      stopped: type !== undefined && isStop(type),
      state: loadOperator(state),
    })
    // The module holds files to their checksums as it reads them, so only a failure may be damage.
    const hasFailed = facts.failures.some(({ step }) => step === 'restore')
    const problems = hasFailed ? stateFileExaminer(pairing.found)(state).problems : []
    findings.faults.push(...problems.map((problem) => damagedFile([operator.id], problem)))
    return problems.length > 0 ? undefined : { facts }
  }
  try {
    const jobGraph = await loadJobGraph(file, { ...options, planned })
    const executed = JOB_MODE.get(jobGraph.configuration) === 'executed'
    return { jobGraph, executed, ...(executed && { module }), end: () => planned.end() }
  } catch (error) {
    await planned.end()
    throw error
  }
}
