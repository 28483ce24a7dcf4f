import type { ChainingStrategy } from '../graph/plan.js'
import { statesOfFunction } from './declared-states.js'
import type { DeclaredStates, KeySelector, OperatorDescriptor } from './program.js'

/** What may be set on an operator after the call that made it. */
export interface OperatorSettings {
  name: string
  description?: string
  uid?: string
  uidHash?: string
  parallelism: number
  /** False while the parallelism is merely the job's default. */
  parallelismConfigured: boolean
  maxParallelism?: number
  slotSharingGroup?: string
  chainingStrategy?: ChainingStrategy
  states?: DeclaredStates
}

export interface OperatorTransformation {
  readonly kind: 'operator'
  readonly id: number
  readonly operator: OperatorDescriptor
  readonly inputs: readonly Transformation[]
  readonly settings: OperatorSettings
  readonly nonParallel: boolean
}

export type Partitioning =
  | { readonly strategy: 'FORWARD' | 'REBALANCE' | 'RESCALE' | 'SHUFFLE' | 'BROADCAST' | 'GLOBAL' }
  | { readonly strategy: 'HASH'; readonly keySelector: KeySelector }

export interface FeedbackTransformation {
  readonly kind: 'feedback'
  readonly id: number
  readonly inputs: readonly [Transformation]
  readonly feedback: Transformation[]
}

/** One DataStream call. As in Flink, those that only describe an edge take an id too. */
export type Transformation =
  | OperatorTransformation
  | FeedbackTransformation
  | ({ readonly id: number; readonly inputs: readonly Transformation[] } & (
      | { readonly kind: 'union' }
      | { readonly kind: 'partition'; readonly partitioning: Partitioning }
      | { readonly kind: 'sideOutput'; readonly tag: string }
    ))

/** Where an environment gathers its next job. */
export interface Transformations {
  nextId(): number
  defaultParallelism(): number
  /** Makes the transformation, and all that it reads, part of the next job. */
  add(transformation: Transformation): void
}

export interface OperatorSpec {
  readonly name: string
  readonly operator: OperatorDescriptor
  readonly inputs: readonly Transformation[]
  readonly description?: string
  readonly nonParallel?: boolean
  /** Default: the job's. */
  readonly parallelism?: number
}

export function addOperator(pipeline: Transformations, spec: OperatorSpec): OperatorTransformation {
  const { name, operator, inputs, description, nonParallel = false } = spec
  const parallelism = nonParallel ? 1 : (spec.parallelism ?? pipeline.defaultParallelism())
  const transformation: OperatorTransformation = {
    kind: 'operator',
    id: pipeline.nextId(),
    operator,
    inputs,
    nonParallel,
    settings: {
      name,
      description,
      parallelism,
      parallelismConfigured: nonParallel,
      maxParallelism: nonParallel ? 1 : undefined,
      states: operator.kind === 'process' ? statesOfFunction(operator.function) : undefined,
    },
  }
  // A source runs only if something reads it.
  if (inputs.length > 0) pipeline.add(transformation)
  return transformation
}

export function partitioned(
  pipeline: Transformations,
  input: Transformation,
  partitioning: Partitioning,
): Transformation {
  return { kind: 'partition', id: pipeline.nextId(), inputs: [input], partitioning }
}

/** That of the operator behind the stream; for a union, behind its first part. */
export function parallelismOf(transformation: Transformation): number {
  let current = transformation
  while (current.kind !== 'operator') current = current.inputs[0] as Transformation
  return current.settings.parallelism
}

export function isKeyedOperator({ operator, inputs }: OperatorTransformation): boolean {
  const keyed = operator.kind === 'process' && operator.broadcast ? inputs.slice(0, 1) : inputs
  return keyed.length > 0 && keyed.every(isKeyed)
}

export function isKeyed(stream: Transformation): boolean {
  return stream.kind === 'partition' && stream.partitioning.strategy === 'HASH'
}
