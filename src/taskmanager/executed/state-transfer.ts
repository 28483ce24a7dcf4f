import type { OperatorState, StateHandle } from '../../checkpoint/snapshot.js'
import { at } from '../../core/errors.js'
import { readSegment } from '../../core/file-segment.js'
import type { OperatorId } from '../../core/ids.js'
import { type JobGraph, operatorsOf } from '../../graph/job-graph.js'
import type { DeployCommand, LoadedHandle, LoadedOperatorState } from '../../runtime/protocol.js'
import type { Deployment } from '../gateway.js'

const NO_BYTES = new Uint8Array()

/** The state of the operators that are deployed. What lies in files is left for the tasks to read. */
export function loadState(
  jobGraph: JobGraph,
  { tasks, restored }: Deployment,
): DeployCommand['restored'] {
  if (!restored) return undefined
  const operators = new Map<OperatorId, LoadedOperatorState>()
  for (const vertexIndex of new Set(tasks.map((task) => task.vertexIndex))) {
    for (const { id } of operatorsOf(at(jobGraph.vertices, vertexIndex))) {
      const state = restored.operators.get(id)
      if (state) operators.set(id, loadOperator(state))
    }
  }
  return { checkpointId: restored.checkpointId, stopped: restored.stopped, operators }
}

export function loadOperator(state: OperatorState): LoadedOperatorState {
  const subtasks = state.subtasks.map(({ index, finished, handles }) => ({
    index,
    finished,
    handles: handles.map(loadHandle),
  }))
  return { parallelism: state.parallelism, fullyFinished: state.fullyFinished, subtasks }
}

function loadHandle({ kind, size, keyGroups, states, payload }: StateHandle): LoadedHandle {
  const bytes = payload?.locate?.() ?? payload?.read() ?? NO_BYTES
  return { kind, size, keyGroups, states, format: payload?.format ?? '', bytes }
}

export function toStateHandles(
  operators: ReadonlyMap<OperatorId, readonly LoadedHandle[]>,
): Map<OperatorId, StateHandle[]> {
  const toHandle = ({ format, bytes, ...summary }: LoadedHandle): StateHandle => ({
    ...summary,
    payload:
      bytes instanceof Uint8Array
        ? { format, read: () => bytes }
        : { format, read: () => readSegment(bytes), locate: () => bytes },
  })
  return new Map(Array.from(operators, ([id, handles]) => [id, handles.map(toHandle)]))
}
