import type { AccessExecutionGraph } from './access-execution-graph.js'

/** Lets a simulation keep a job in a status that would otherwise pass at once. */
export interface Holds {
  /** Asked when the job is ready to leave `status`. Calls `proceed` once, now or later. */
  pass(
    status: 'INITIALIZING' | 'CANCELLING' | 'RESTARTING',
    job: AccessExecutionGraph,
    proceed: () => void,
  ): void
}
