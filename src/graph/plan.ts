import type { Parsed } from '../core/schema.js'
import type { EDGE, NODE, PLAN_SCHEMA } from './plan-schema.js'

/** A StreamGraph as JSON: Flink's `getExecutionPlan()` plus what that leaves out. */
export interface Plan extends Parsed<typeof PLAN_SCHEMA> {}
export interface PlanNode extends Parsed<typeof NODE> {}
export interface PlanEdge extends Parsed<typeof EDGE> {}
export type JobType = NonNullable<Plan['jobType']>
export type ChainingStrategy = NonNullable<PlanNode['chainingStrategy']>

export function isSource(node: PlanNode): boolean {
  return (node.predecessors?.length ?? 0) === 0
}

export function isStateful(node: PlanNode): boolean {
  return node.stateful ?? ((isSource(node) && node.iteration === undefined) || node.keyed === true)
}

export function isBounded(source: PlanNode, jobType: JobType): boolean {
  return source.bounded ?? jobType === 'BATCH'
}

/** How messages name a node. */
export function nodeLabel(node: Pick<PlanNode, 'id' | 'type'>): string {
  const name = node.type.length > 80 ? `${node.type.slice(0, 80)}...` : node.type
  return `node ${node.id} (${name})`
}

/** The ship strategy of an edge that ends up between two vertices. */
export function unchainedStrategy(edge: PlanEdge): string {
  return edge.ship_strategy === 'FORWARD' ? (edge.ifUnchained ?? 'FORWARD') : edge.ship_strategy
}
