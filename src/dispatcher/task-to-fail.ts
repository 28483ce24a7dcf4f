import { InvalidInputError } from '../core/errors.js'
import type { JobVertexId } from '../core/ids.js'
import type { JobMaster } from '../jobmaster/job-master.js'
import type { Execution } from '../scheduler/execution-graph.js'
import { NoTaskToFailError } from './errors.js'

const DEPLOYED: readonly string[] = ['DEPLOYING', 'INITIALIZING', 'RUNNING']

export interface TaskTarget {
  readonly vertexId?: JobVertexId
  readonly subtask?: number
}

/** The first deployed task that fits `target`. */
export function taskToFail(job: JobMaster, { vertexId, subtask }: TaskTarget): Execution {
  if (vertexId !== undefined && !job.jobGraph.vertices.some(({ id }) => id === vertexId))
    throw new InvalidInputError(`Job ${job.jobId} has no vertex ${vertexId}.`)
  const vertices = job.vertices.filter(({ id }) => vertexId === undefined || id === vertexId)
  const tasks = vertices
    .flatMap(({ subtasks }) => subtasks.map(({ current }) => current))
    .filter((task) => subtask === undefined || task.subtask === subtask)
  if (vertices.length > 0 && tasks.length === 0) {
    const owner = vertexId === undefined ? `Job ${job.jobId}` : `Vertex ${vertexId}`
    throw new InvalidInputError(`${owner} has no subtask ${subtask}; they are counted from 0.`)
  }
  const task = tasks.find(({ state }) => DEPLOYED.includes(state))
  if (task) return task
  throw new NoTaskToFailError(`Job ${job.jobId} is ${job.status}, with no such task deployed.`)
}
