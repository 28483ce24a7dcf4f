import { toThrowable } from '../core/errors.js'
import { isGloballyTerminal } from '../core/states.js'
import type { JobGraph } from '../graph/job-graph.js'
import { newJobId } from '../routes/flink/job-lookup.js'
import type { CompiledScenario } from '../simulation/compile-scenario.js'
import type { ControlPlane } from './control-plane.js'

/** How often a job that is due asks a JobManager that is down, as a client would. */
const RETRY_MS = 1000

function submit(plane: ControlPlane, jobGraph: JobGraph): void {
  if (!plane.hasLeader) {
    plane.clock.after(RETRY_MS, () => submit(plane, jobGraph))
    return
  }
  const jobId = jobGraph.plan.jobId ?? newJobId(plane)
  try {
    plane.dispatcher.submitJob({ jobGraph: { ...jobGraph, jobId }, trusted: true })
  } catch (error) {
    const { message } = toThrowable(error)
    plane.logger.warn({ jobId }, `The scenario's job ${jobGraph.name} was refused: ${message}`)
  }
}

/** Starts the scenario's time. A job that was recovered from the data directory is not added again. */
export function playScenario(plane: ControlPlane, scenario: CompiledScenario): void {
  const { clock, dispatcher, resourceManager } = plane
  const recovered = dispatcher.listJobs().filter(({ status }) => !isGloballyTerminal(status))
  const names = new Set(recovered.map(({ name }) => name))
  for (const { count = 1, slots, after = 0 } of scenario.taskManagers) {
    clock.after(after, () => {
      for (let n = 0; n < count; n++) resourceManager.addTaskManager(slots)
    })
  }
  for (const { jobGraph, after = 0 } of scenario.jobs) {
    const { jobId } = jobGraph.plan
    const isThere = jobId ? dispatcher.findJob(jobId) : names.has(jobGraph.name)
    if (!isThere) clock.after(after, () => submit(plane, jobGraph))
  }
  for (const rule of scenario.faults) plane.faults.add(rule)
  clock.settle()
}
