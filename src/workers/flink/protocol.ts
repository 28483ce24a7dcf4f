import type { Configuration } from '../../core/configuration.js'

// What `java/runner` and a worker tell each other. A frame is a length and then values, all in the
// encoding of plain data. Java sends one command and reads frames up to DONE; meanwhile it answers
// each question with one frame. An empty frame from the worker asks for a command.

/** The elements of a frame: each is a count, then its operands. `Op.java` has the same order. */
export const Op = {
  /** The command's result. */
  DONE: 0,
  /** Text, and whether another attempt may succeed. */
  FAILED: 1,
  /** Member, and tag or null: where the following records come from. To Java only. */
  OUTLET: 2,
  /**
   * The input's index as a count (from Java only), and the timestamp. For each keyed edge, its slot
   * plus one as a count, and a key. Then the count 0, and the value.
   */
  RECORD: 3,
  /** Member (to Java only), time. */
  WATERMARK: 4,
  /** Member (to Java only), whether it is idle. */
  IDLE: 5,
  /** Text. */
  PRINT: 6,
  /** Name, type, value. */
  ACCUMULATE: 7,
  /** Name, kind, time to live or 0. Tables are numbered in this order. */
  DECLARE: 8,
  // These start with a table and a key.
  /** Value. */
  SET: 9,
  CLEAR: 10,
  /** Item. */
  APPEND: 11,
  /** Field, value. */
  PUT: 12,
  /** Field. */
  REMOVE: 13,
  /** Time. */
  ADD_TIMER: 14,
  /** Time. */
  DELETE_TIMER: 15,
  // The questions. In an answer, `true` comes before each value, and `false` for none or no more.
  /**
   * Table, whether maps must be whole, count, keys. For the first key and maybe more: its value, its
   * items, or its entries as value and field, and then whether those were all.
   */
  LOAD: 16,
  /** Table, key, field. Its value. */
  FIELD: 17,
  /** Table, key, limit. How many fields, up to that. */
  COUNT: 18,
  /** Table, limit. The earliest timers as time and key, then null. Flink no longer has them. */
  TAKE_TIMERS: 19,
} as const

type Encoded = Uint8Array
type NamedLists = Readonly<Record<string, readonly Encoded[]>>

export interface MemberSnapshot {
  readonly lists: NamedLists
  /** Each item is a key with its value. */
  readonly broadcasts: NamedLists
  /** For the worker alone. After a rescale a subtask gets those of any of the old ones. */
  readonly notes: string | null
}

/** One operator of the task. */
export interface RestoredMember extends MemberSnapshot {
  /** Of its node in the plan. */
  readonly position: number
  readonly parallelism: number
  readonly checkpointId?: number
  /** Whether the checkpoints that it takes may hold records in flight. */
  readonly unaligned?: boolean
  /** Those of its metrics, such as `<job_id>`. */
  readonly variables: Readonly<Record<string, string>>
}

/** Its result is a `FlinkGraph` as JSON. */
export interface PlanCommand {
  readonly type: 'plan'
  /** A `PackagedModule` as JSON. */
  readonly module: string
  readonly args: readonly string[]
  /** The options of whoever runs the jar. */
  readonly defaults: Configuration
}

export interface StartCommand {
  readonly type: 'start'
  readonly module: string | null
  /** `FlinkGraph.code`, or else the whole graph that was made with the jar. */
  readonly code: string | null
  readonly graph: string | null
  readonly args: readonly string[]
  readonly runId: string
  readonly batch: boolean
  readonly checkpointing: boolean
  readonly heapBytes: number
  /** The head first, and each before those it feeds. */
  readonly members: readonly RestoredMember[]
}

export interface BeginCommand {
  readonly type: 'begin'
  readonly input: Encoded
  /** The input that the held splits are parts of, if that may be another. */
  readonly before: readonly Encoded[]
  readonly held: readonly Encoded[]
  readonly dealt: readonly Encoded[]
}

/** Null is followed by input, and asks for all the work that is due. */
export type TaskCommand =
  | null
  | BeginCommand
  /** `before` is empty for a source that starts without state. */
  | { readonly type: 'survey'; readonly before: Encoded }
  | { readonly type: 'snapshot' | 'complete'; readonly checkpointId: number }
  | { readonly type: 'end' | 'close' }
