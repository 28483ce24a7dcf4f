import { at } from '../../core/errors.js'
import { slotOf } from '../../packaging/flink-graph.js'
import type { NodeLayout } from '../../runtime/layout.js'
import { createBehaviour } from '../../runtime/operators/behaviours.js'
import { Operator, type TaskServices } from '../../runtime/operators/operator.js'
import { stamping } from '../../runtime/operators/watermarks.js'
import { flinkConnectorOf } from '../../streaming/flink-connectors.js'
import type { TaskInfo } from '../../streaming/functions.js'
import { FlinkBackend } from './flink-backend.js'
import type { Line } from './line.js'
import { Outlet, OutletTime } from './outlet.js'
import type { RestoredMember } from './protocol.js'
import type { StateCache } from './state-cache.js'

/** One operator of the task. */
export interface Member {
  readonly node: NodeLayout
  readonly operator: Operator
  readonly backend: FlinkBackend
  readonly time: OutletTime
}

interface MemberOptions {
  /** The whole job's, in the order of the plan. */
  readonly nodes: readonly NodeLayout[]
  readonly line: Line
  readonly cache: StateCache
  readonly task: TaskServices
}

function infoOf({ plan }: NodeLayout, { variables, parallelism }: RestoredMember): TaskInfo {
  return {
    jobId: String(variables['<job_id>']),
    operatorName: plan.type,
    operatorId: String(variables['<operator_id>']),
    subtaskIndex: Number(variables['<subtask_index>']),
    parallelism,
    attemptNumber: Number(variables['<task_attempt_num>']),
  }
}

/** Flink has decided what is chained: an edge between two members stays in this process. */
export function createMembers(all: readonly RestoredMember[], options: MemberOptions): Member[] {
  const { nodes, line, cache, task } = options
  const members = all.map((restored, index): Member => {
    const { position } = restored
    const node = at(nodes, position)
    const info = infoOf(node, restored)
    const backend = new FlinkBackend(cache, restored, info)
    const operator = new Operator({ info, task, backend, position: index })
    const described = node.operator
    // A connector's records only pass through, to or from Flink.
    if (!flinkConnectorOf(described)) operator.behaviour = createBehaviour(operator, node)
    else if (described.kind === 'source' && described.watermarks)
      operator.behaviour = stamping(operator, described.watermarks)
    const place = { position, single: info.parallelism === 1, batch: task.batch }
    return { node, operator, backend, time: new OutletTime(line, node, place) }
  })
  const chained = new Map(members.map(({ node, operator }) => [node, operator]))
  for (const member of members) connect(member, chained, options)
  return members
}

function connect(
  { node, operator, time }: Member,
  chained: ReadonlyMap<NodeLayout, Operator>,
  { nodes, line }: MemberOptions,
): void {
  const leaving = node.outputs.filter(({ to }) => !chained.has(to))
  const tags = new Set(leaving.map(({ tag }) => tag))
  if (node.inputs.length > 0 && flinkConnectorOf(node.operator)) tags.add(undefined)
  for (const tag of tags) {
    const keyed = leaving
      .filter((edge) => edge.tag === tag && edge.keySelector !== undefined)
      .map((edge) => ({ edge, slot: slotOf(nodes.indexOf(edge.to), edge.input) }))
    operator.outputs.add(new Outlet({ line, position: nodes.indexOf(node), tag, keyed, time }), tag)
  }
  for (const { to, tag } of node.outputs) {
    const next = chained.get(to)
    if (next) operator.outputs.add(next, tag)
  }
}
