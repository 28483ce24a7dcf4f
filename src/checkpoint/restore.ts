import { at } from '../core/errors.js'
import { FLINK_RELEASES, type FlinkVersion } from '../core/flink-version.js'
import type { OperatorId } from '../core/ids.js'
import { matchesName } from '../core/matches-name.js'
import type { JobGraph, JobVertex } from '../graph/job-graph.js'
import { type RestoreFault, restoreFault } from './restore-faults.js'
import { finishedFaults } from './restore-finished.js'
import { InFlightData } from './restore-in-flight.js'
import { matchVertices, type RestoredVertex, visitingOrder } from './restored-vertex.js'
import { hasState, type OperatorState, type Snapshot } from './snapshot.js'

interface RestoreRequest {
  readonly jobGraph: JobGraph
  /** For each vertex, before it adopts a max parallelism from the snapshot. */
  readonly parallelism: readonly { readonly parallelism: number; readonly maxParallelism: number }[]
  readonly snapshot: Snapshot
  /** For messages only. */
  readonly externalPath: string
  readonly allowNonRestoredState: boolean
  readonly flinkVersion: FlinkVersion
}

export interface RestoreVerdict {
  /** Empty if the JobManager accepts. The first is the one that Flink reports. */
  readonly faults: readonly RestoreFault[]
  /** For each vertex, once it has adopted the snapshot's. */
  readonly maxParallelism: readonly number[]
  /** By the operator's generated id in this job. */
  readonly operators: ReadonlyMap<OperatorId, OperatorState>
  /** State that no operator takes. Operators that had none are left out. */
  readonly dropped: readonly OperatorState[]
}

/**
 * Whether Flink's JobManager would restore this job from this snapshot, and with what. Flink stops
 * at the first fault; this goes on, in Flink's order:
 * 1. No vertex is above its own max parallelism.
 * 2. The release can read the file.
 * 3. Every operator with state is in the job, and no explicit max parallelism has changed.
 * 4. Nothing that has finished would get more records.
 * 5. No vertex with state is above the snapshot's max parallelism, which it adopts.
 * 6. In-flight data can go back into its channels.
 * 7. Every master hook with state is in the job.
 */
export function checkRestore(request: RestoreRequest): RestoreVerdict {
  const { jobGraph, snapshot } = request
  const vertices = matchVertices(jobGraph, request.parallelism, snapshot.operators)
  const inFlight = new InFlightData(jobGraph, vertices, request.flinkVersion)
  const assigned = new Set(
    vertices.filter(
      (restored) =>
        restored.states.some((state) => state?.subtasks.length) || inFlight.faces(restored),
    ),
  )
  const operators = new Map<OperatorId, OperatorState>()
  for (const { vertex, states } of vertices)
    for (const [index, state] of states.entries())
      if (state) operators.set(at(vertex.operators, index).id, state)
  const taken = new Set(operators.values())
  return {
    faults: [
      ...vertices.flatMap(ownMaxFault),
      ...versionFault(request),
      ...mappingFaults(request),
      ...finishedFaults(vertices),
      ...[...assigned].flatMap((one) => [...restoredMaxFault(one), ...inFlight.faults(one)]),
      ...masterStateFaults(request),
    ],
    maxParallelism: vertices.map((one) => (assigned.has(one) ? adopted(one) : one.maxParallelism)),
    operators,
    dropped: snapshot.operators.filter((state) => !taken.has(state) && hasState(state)),
  }
}

function ownMaxFault({ vertex, parallelism, maxParallelism }: RestoredVertex): RestoreFault[] {
  if (parallelism <= maxParallelism) return []
  return [restoreFault({ kind: 'above-own-max-parallelism', vertex, parallelism, maxParallelism })]
}

function versionFault({ snapshot, flinkVersion }: RestoreRequest): RestoreFault[] {
  const version = snapshot.metadataVersion
  if (snapshot.writer !== 'flink' || version <= FLINK_RELEASES[flinkVersion].newestMetadata)
    return []
  return [restoreFault({ kind: 'metadata-too-new', version })]
}

function mappingFaults(request: RestoreRequest): RestoreFault[] {
  const vertexOf = new Map<OperatorId, JobVertex>()
  for (const vertex of request.jobGraph.vertices) {
    for (const { id, userDefinedId } of vertex.operators) {
      vertexOf.set(id, vertex)
      if (userDefinedId !== undefined) vertexOf.set(userDefinedId, vertex)
    }
  }
  return request.snapshot.operators.flatMap((state) => {
    const vertex = vertexOf.get(state.operatorId)
    if (vertex) {
      const changed = vertex.maxParallelism > 0 && vertex.maxParallelism !== state.maxParallelism
      return changed ? restoreFault({ kind: 'max-parallelism-changed', vertex, state }) : []
    }
    if (request.allowNonRestoredState || !hasState(state)) return []
    return restoreFault({ kind: 'unmapped-state', state, path: request.externalPath })
  })
}

function restoredMaxFault({ vertex, parallelism, states }: RestoredVertex): RestoreFault[] {
  const limits = visitingOrder(vertex).flatMap((index) => states[index]?.maxParallelism ?? [])
  return [...new Set(limits)]
    .filter((maxParallelism) => maxParallelism < parallelism)
    .map((maxParallelism) =>
      restoreFault({ kind: 'above-restored-max-parallelism', vertex, parallelism, maxParallelism }),
    )
}

/** The last operator visited wins, and one that the snapshot lacks puts the default back. */
function adopted({ vertex, states, maxParallelism }: RestoredVertex): number {
  if (vertex.maxParallelism > 0) return maxParallelism
  return states[visitingOrder(vertex).at(-1) ?? 0]?.maxParallelism ?? maxParallelism
}

function masterStateFaults(request: RestoreRequest): RestoreFault[] {
  const { masterHooks } = request.jobGraph.plan
  // Flink looks at master state only if the job has some hook.
  if (request.allowNonRestoredState || !masterHooks?.length) return []
  return request.snapshot.masterStates
    .filter((hook) => !masterHooks.some((pattern) => matchesName(pattern, hook)))
    .map((hook) => restoreFault({ kind: 'unmapped-master-state', hook }))
}
