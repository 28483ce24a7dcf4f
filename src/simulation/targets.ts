import type { JobMatch, ParsedRule, TaskMatch } from '../api/fault-rule.js'
import { at } from '../core/errors.js'
import { type FieldPath, refuse, shown } from '../core/field-error.js'
import type { JobId } from '../core/ids.js'
import { matchesName } from '../core/matches-name.js'
import { operatorIdOfUid } from '../graph/hashing.js'
import type { JobGraph } from '../graph/job-graph.js'
import type { ExecutionAttempt } from '../taskmanager/gateway.js'
import { type VertexShape, vertexShapes } from '../taskmanager/simulated/vertex-shape.js'
import { pathPattern, routesOf } from './path-pattern.js'

export interface NamedJob {
  readonly jobId: JobId
  readonly name: string
}

/** Whose events set the rule off. */
export function eventJobOf(rule: ParsedRule): JobMatch {
  return (rule.when?.jobId ?? rule.when?.jobName) ? { ...rule.when } : rule
}

export function matchesJob({ jobId, jobName }: JobMatch, job: NamedJob): boolean {
  if (jobId !== undefined && jobId !== job.jobId) return false
  return jobName === undefined || matchesName(jobName, job.name)
}

function isCalled({ vertex, operators }: VertexShape, name: string): boolean {
  if (vertex.id === name.toLowerCase() || vertex.name === name) return true
  // A 1.20 upload has only the hash of a uid.
  const hash = operatorIdOfUid(name)
  return operators.some(({ id, node }) => node.type === name || node.uid === name || id === hash)
}

export function matchesTask(match: TaskMatch, jobGraph: JobGraph, task: ExecutionAttempt): boolean {
  const { vertex, subtask = task.subtask } = match
  if (subtask !== task.subtask || !matchesJob(match, jobGraph)) return false
  return vertex === undefined || isCalled(at(vertexShapes(jobGraph), task.vertexIndex), vertex)
}

/** A job that a rule is for. */
export interface TargetJob {
  readonly jobGraph: JobGraph
  /** The most subtasks that the vertex can come to have. */
  widest(vertexIndex: number): number
}

const MAX_NAMES_SHOWN = 20

export function someOf(names: readonly string[]): string {
  const more = names.length - MAX_NAMES_SHOWN
  return (
    names.slice(0, MAX_NAMES_SHOWN).map(shown).join(', ') + (more > 0 ? ` and ${more} more` : '')
  )
}

/** Refuses a rule that could fire on none of these jobs, the only ones that it can meet. */
export function checkJobs(rule: ParsedRule, jobs: readonly TargetJob[], path: FieldPath): void {
  const { effect, state = '', vertex, subtask = 0 } = rule
  const needsSnapshots = /checkpoint|savepoint|stop/i.test(effect + state)
  if (needsSnapshots && jobs.every(({ jobGraph }) => jobGraph.type === 'BATCH'))
    refuse([...path, 'effect'], 'cannot happen to a BATCH job, which takes no snapshots')
  const widths = jobs.flatMap(({ jobGraph, widest }) =>
    vertexShapes(jobGraph).flatMap((shape, index) =>
      vertex === undefined || isCalled(shape, vertex) ? widest(index) : [],
    ),
  )
  if (widths.length === 0) {
    const names = jobs.flatMap(({ jobGraph }) => jobGraph.vertices.map(({ name }) => name))
    refuse([...path, 'vertex'], `${shown(vertex)} is not in the job, which has ${someOf(names)}`)
  }
  const width = widths.reduce((a, b) => Math.max(a, b))
  if (subtask >= width)
    refuse([...path, 'subtask'], `${subtask} does not exist: they run from 0 to ${width - 1}`)
}

const VERTEX_PATH = /\/jobs\/([0-9a-f]{32})\/(?:.*\/)?(?:vertices|subtasks)\/([0-9a-f]{32})(?:\/|$)/

/** Refuses a rule on requests whose path has the id of a known job, and of a vertex that it lacks. */
export function checkPathVertex(
  { request }: ParsedRule,
  graphOf: (jobId: JobId) => JobGraph | undefined,
  path: FieldPath,
): void {
  const [, jobId, vertexId] = VERTEX_PATH.exec(`/${request?.path}`.toLowerCase()) ?? []
  const ids = jobId === undefined ? undefined : graphOf(jobId)?.vertices.map(({ id }) => id)
  if (!ids || ids.some((id) => id === vertexId)) return
  const problem = `names the vertex ${vertexId}, and job ${jobId} has only ${someOf(ids)}`
  refuse([...path, 'request', 'path'], problem)
}

/** Refuses a rule on requests that none of Flink's `routes` could ever match. */
export function checkRoute(
  { request }: ParsedRule,
  routes: Iterable<string>,
  path: FieldPath,
): void {
  if (!request) return
  const where = [...path, 'request', 'path']
  const name = shown(request.path)
  if (request.path.includes('?')) refuse(where, `${name} has a query, which rules do not match`)
  const found = routesOf(pathPattern(request.path), routes)
  if (found.length === 0) refuse(where, `${name} matches no route of Flink's REST API`)
  if (request.method && !found.some((route) => route.startsWith(`${request.method} `))) {
    const problem = `${request.method} is not served at ${name}. Flink has ${someOf(found)}`
    refuse([...path, 'request', 'method'], problem)
  }
}
