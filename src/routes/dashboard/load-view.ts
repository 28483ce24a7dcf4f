import type { VertexRates } from '../../api/dashboard.js'
import type { JobGraph } from '../../graph/job-graph.js'
import { PARALLELISM_OVERRIDES } from '../../graph/options.js'
import { parsePlan } from '../../graph/parse-plan.js'
import { StreamGraph } from '../../graph/stream-graph.js'
import type { JobRecord } from '../../simulation/record/job-record.js'
import { rateAt } from '../../taskmanager/simulated/arrival-rate.js'
import type { JobLoad } from '../../taskmanager/simulated/job-load.js'
import { vertexShapes } from '../../taskmanager/simulated/vertex-shape.js'
import type { RouteContext } from '../context.js'
import { exportedPlan } from '../sim/jobs.js'

export function currentRates({ vertices }: JobLoad, now: number): VertexRates[] {
  return vertices.map(({ shape: { vertex, source }, load: { rate, capacity }, arrival }) => ({
    id: vertex.id,
    name: vertex.name,
    capacity,
    rate: source ? (arrival ? rateAt(arrival, now).perSecond : 0) : undefined,
    varies: typeof rate !== 'number',
  }))
}

/** By vertex id, its first operator's name where a load can use it. That outlasts a new uid. */
function loadKeys(jobGraph: JobGraph): Map<string, string> {
  const shapes = vertexShapes(jobGraph)
  const uses = new Map<string | undefined, number>()
  for (const { vertex, operators } of shapes) {
    const names = operators.flatMap(({ node }) => [node.type, node.uid])
    for (const name of new Set([vertex.name, ...names])) uses.set(name, (uses.get(name) ?? 0) + 1)
  }
  return new Map(
    shapes.map(({ vertex: { id }, operators: [first] }) => [
      id,
      first && uses.get(first.node.type) === 1 ? first.node.type : id,
    ]),
  )
}

/** With the load that the snapshot carries, which a restored job uses, in place of the first one. */
export function planToRestore(record: JobRecord, checkpointId: number): object {
  const { jobGraph } = record.job
  const [plan, saved] = [exportedPlan(record.job), record.loadAt(checkpointId)]
  if (!jobGraph || !saved) return plan
  const keys = loadKeys(jobGraph)
  const loads = saved.vertices.map(({ id, load }) => [keys.get(id) ?? id, load])
  return { ...plan, load: loads.length > 0 ? { vertices: Object.fromEntries(loads) } : undefined }
}

/** The option that gives each vertex this parallelism, but for those that cannot be parallel. */
export function parallelismOption(
  json: unknown,
  parallelism: number,
  { flinkVersion }: RouteContext,
): Record<string, string> {
  const { vertices } = new StreamGraph(parsePlan(json), flinkVersion).getJobGraph('0'.repeat(32))
  const entries = vertices.map(
    ({ id, maxParallelism }) => `${id}:${maxParallelism === 1 ? 1 : parallelism}`,
  )
  return { [PARALLELISM_OVERRIDES.key]: entries.join(',') }
}
