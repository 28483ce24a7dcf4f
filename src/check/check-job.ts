import type { JobGraph } from '../graph/job-graph.js'
import { findStateAstray } from './astray.js'
import { type Finding, Findings } from './findings.js'
import { foretellFailures } from './foretold.js'
import { type CheckRequest, pair } from './pairing.js'
import { type Provers, prove } from './prove.js'
import { explainRefusals } from './refusals.js'
import { type CheckReport, reportOf } from './report.js'
import { examineStateFiles } from './snapshot/state-files.js'
import { findSuccessors } from './successors.js'

/** The code of a job, where it is at hand. */
export interface JobCode extends Provers {
  /** What is in doubt about the graph itself. Asked last. */
  readonly doubts?: () => readonly Finding[]
}

/** In the order of a restore: the JobManager, what the files show, then each operator's state. */
export async function checkJob(request: CheckRequest, code: JobCode = {}): Promise<CheckReport> {
  const pairing = pair(request)
  const successors = findSuccessors(pairing)
  const files = examineStateFiles(request.found)
  const findings = new Findings()
  findStateAstray(pairing, successors, findings)
  for (const fault of foretellFailures(pairing, files)) findings.faults.push(fault)
  await prove({ pairing, files, findings }, code)
  findings.unproven.push(...(code.doubts?.() ?? []))
  return reportOf(pairing, explainRefusals(pairing, successors), findings)
}

/** A job's graph, with its code kept ready for a proof until `end`. */
export interface OpenedJob extends JobCode {
  readonly jobGraph: JobGraph
  /** Whether a module's own functions will read the state, and not a simulation. */
  readonly executed: boolean
  readonly uids?: readonly string[]
  readonly end?: () => Promise<void>
}
