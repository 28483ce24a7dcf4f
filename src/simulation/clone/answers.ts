import type { PlanView } from '../../graph/plan-view.js'

// The parts of Flink's answers that a clone is made from.

/** The only way in which a clone reaches the cluster. */
export type Get = <T>(path: string) => Promise<T>

export interface VertexAnswer {
  readonly id: string
  readonly name: string
  readonly status: string
  readonly parallelism: number
  readonly maxParallelism: number
  readonly slotSharingGroupId?: string
}

export interface JobAnswer {
  readonly jid: string
  readonly name: string
  readonly state: string
  readonly maxParallelism: number
  /** In topological order. */
  readonly vertices: readonly VertexAnswer[]
  readonly plan?: Partial<PlanView>
}

export interface ExecutionConfigAnswer {
  readonly 'restart-strategy'?: string
  readonly 'job-parallelism'?: number
  readonly 'object-reuse-mode'?: boolean
  readonly 'user-config'?: Readonly<Record<string, string>>
}

export interface CheckpointConfigAnswer {
  readonly mode: string
  readonly interval: number
  readonly timeout: number
  readonly min_pause: number
  readonly max_concurrent: number
  readonly externalization: { readonly enabled: boolean; readonly delete_on_cancellation: boolean }
  readonly state_backend?: string
  readonly checkpoint_storage?: string
  readonly unaligned_checkpoints?: boolean
  readonly tolerable_failed_checkpoints?: number
  readonly aligned_checkpoint_timeout?: number
  readonly checkpoints_after_tasks_finish?: boolean
  readonly state_changelog_enabled?: boolean
}

export interface CheckpointAnswer {
  readonly id: number
  readonly external_path?: string
  readonly tasks?: Readonly<Record<string, { readonly state_size: number }>>
}

export interface TaskManagerAnswer {
  readonly slotsNumber: number
  readonly totalResource?: { readonly cpuCores?: number }
  readonly memoryConfiguration?: Readonly<Record<string, number | null>>
}

/** Over a vertex's subtasks. Flink writes what is not a number as text. */
export interface MetricAnswer {
  readonly id: string
  readonly min?: number | string
  readonly max?: number | string
  readonly sum?: number | string
}
