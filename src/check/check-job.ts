import { findStateAstray } from './astray.js'
import { Findings } from './findings.js'
import { foretellFailures } from './foretold.js'
import { type CheckRequest, pair } from './pairing.js'
import { type JobCode, prove } from './prove.js'
import { explainRefusals } from './refusals.js'
import { type CheckReport, reportOf } from './report.js'
import { stateFileExaminer } from './snapshot/state-files.js'
import { findSuccessors } from './successors.js'

/** In the order of a restore: the JobManager, what the files show, then each operator's state. */
export async function checkJob(request: CheckRequest, code: JobCode = {}): Promise<CheckReport> {
  const pairing = pair(request)
  const successors = findSuccessors(pairing)
  const files = stateFileExaminer(request.found, request.executed)
  const findings = new Findings()
  findStateAstray(pairing, successors, findings)
  for (const fault of foretellFailures(pairing, files)) findings.faults.push(fault)
  await prove({ pairing, files, findings }, code)
  return reportOf(pairing, explainRefusals(pairing, successors), findings)
}

/** A job's graph, with its code kept ready for a proof until `end`. */
export interface OpenedJob extends JobCode, Pick<CheckRequest, 'jobGraph' | 'executed' | 'uids'> {
  readonly end?: () => Promise<void>
}
