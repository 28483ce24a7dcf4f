import { fieldName } from '../../core/field-error.js'
import {
  flag,
  mapOf,
  type Parsed,
  partial,
  type TSchema,
  Type,
  tidying,
  withoutNulls,
} from '../../core/schema.js'
import { read, reworded } from '../../core/validate.js'

// The parts of Flink's answers that a clone is made from.

/** The only way in which a clone reaches the cluster. */
export type Get = (path: string) => Promise<unknown>

/** Throws `InvalidInputError` if the answer does not fit. */
export async function ask<S extends TSchema>(
  get: Get,
  path: string,
  schema: S,
): Promise<Parsed<S>> {
  const answer = await get(path)
  return reworded(
    ({ path: field, problem }) =>
      `Its answer to GET ${path.split('?', 1)[0]} is not Flink's: ${fieldName(field) || 'it'} ${problem}.`,
    () => read(schema, answer),
  )
}

const text = Type.String()
const number = Type.Number()

/** Flink writes null for much of what it does not have. */
const object: typeof partial = (properties, required) =>
  tidying(partial(properties, required), withoutNulls)

export const CLUSTER = Type.Object({ 'flink-version': text })
export const OPTIONS = Type.Array(Type.Object({ key: text, value: text }))
export const JOBS = Type.Object({
  jobs: Type.Array(Type.Object({ jid: text, name: text, state: text, 'start-time': number })),
})

const vertex = Type.Object({
  id: text,
  name: text,
  status: text,
  parallelism: number,
  maxParallelism: number,
  slotSharingGroupId: Type.Optional(text),
})

const input = object({ id: text, ship_strategy: text, exchange: text }, ['id'])
const planNode = object({ id: text, description: text, inputs: Type.Array(input) }, ['id'])

export const JOB = object(
  {
    jid: text,
    name: text,
    state: text,
    maxParallelism: number,
    /** In topological order. */
    vertices: Type.Array(vertex),
    plan: object({ type: text, nodes: Type.Array(planNode) }),
  },
  ['jid', 'name', 'state', 'vertices'],
)

const executionConfig = object({
  'restart-strategy': text,
  'job-parallelism': number,
  'object-reuse-mode': flag,
  'user-config': tidying(mapOf(text), withoutNulls),
})

export const JOB_CONFIG = object({ 'execution-config': executionConfig })

export const CHECKPOINT_CONFIG = object(
  {
    mode: text,
    interval: number,
    timeout: number,
    min_pause: number,
    max_concurrent: number,
    externalization: Type.Object({ enabled: flag, delete_on_cancellation: flag }),
    state_backend: text,
    checkpoint_storage: text,
    unaligned_checkpoints: flag,
    tolerable_failed_checkpoints: number,
    aligned_checkpoint_timeout: number,
    checkpoints_after_tasks_finish: flag,
    state_changelog_enabled: flag,
  },
  ['mode', 'interval', 'timeout', 'min_pause', 'max_concurrent', 'externalization'],
)

const tasks = mapOf(Type.Object({ state_size: number }))
export const CHECKPOINT = object({ id: number, external_path: text, tasks }, ['id'])
export const CHECKPOINTS = Type.Object({ latest: object({ completed: CHECKPOINT }) })

const taskManager = object(
  {
    slotsNumber: number,
    totalResource: object({ cpuCores: number }),
    memoryConfiguration: tidying(mapOf(number), withoutNulls),
  },
  ['slotsNumber'],
)

export const TASK_MANAGERS = Type.Object({ taskmanagers: Type.Array(taskManager) })

/** Over a vertex's subtasks. Flink writes what is not a number as text. */
const amount = Type.Union([number, text])
export const METRICS = Type.Array(
  object({ id: text, min: amount, max: amount, sum: amount }, ['id']),
)

export type VertexAnswer = Parsed<typeof vertex>
export type InputAnswer = Parsed<typeof input>
export type PlanNodeAnswer = Parsed<typeof planNode>
export type JobAnswer = Parsed<typeof JOB>
export type ExecutionConfigAnswer = Parsed<typeof executionConfig>
export type CheckpointConfigAnswer = Parsed<typeof CHECKPOINT_CONFIG>
export type CheckpointAnswer = Parsed<typeof CHECKPOINT>
export type TaskManagerAnswer = Parsed<typeof taskManager>
export type MetricAnswer = Parsed<typeof METRICS>[number]
