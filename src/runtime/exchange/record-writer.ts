import { subtaskOfKeyGroup } from '../../checkpoint/key-groups.js'
import { copyRecord } from '../../streaming/data/copy.js'
import type { KeySelector } from '../../streaming/program.js'
import type { EdgeLayout } from '../layout.js'
import type { Output } from '../operators/outputs.js'
import { recordSizer } from '../shapes.js'
import { type KeyId, keyGroupOf, keyIdOf } from '../state/keys.js'
import { IDLENESS, type Signal, type Subpartition, WATERMARK } from './elements.js'

interface Lane {
  readonly target: Subpartition
  values: unknown[]
  timestamps: (number | undefined)[] | undefined
  keys: KeyId[]
  bytes: number
  /** The last one sent. Of those between two records, only the latest is. */
  watermark: number
}

interface WriterOptions {
  readonly edge: EdgeLayout
  /** For an all-to-all edge, one for each subtask of the consumer. */
  readonly targets: readonly Subpartition[]
  readonly subtask: number
  readonly consumerMaxParallelism: number
  /** False in BATCH, where time moves only at the end of a task's input. */
  readonly watermarks: boolean
}

const MAX_BATCH = 4096

export function selectorFunction(selector: KeySelector): (record: unknown) => unknown {
  if (typeof selector === 'function') return selector
  if (selector === null) return () => null
  return (record) => (record as Record<string, unknown> | undefined)?.[selector]
}

/** One subtask's end of an edge to another vertex: it partitions records and batches them. */
export class RecordWriter implements Output {
  writeRecords = 0
  writeBytes = 0
  readonly edge: EdgeLayout
  readonly #lanes: readonly Lane[]
  readonly #sizer = recordSizer()
  readonly #strategy: string
  readonly #selectKey: ((record: unknown) => unknown) | undefined
  readonly #keyOwner: string
  readonly #maxParallelism: number
  readonly #watermarks: boolean
  #turn: number
  #watermark = Number.NEGATIVE_INFINITY

  constructor({ edge, targets, subtask, consumerMaxParallelism, watermarks }: WriterOptions) {
    const watermark = this.#watermark
    this.#lanes = targets.map((target) => ({
      target,
      values: [],
      timestamps: undefined,
      keys: [],
      bytes: 0,
      watermark,
    }))
    this.edge = edge
    this.#strategy = edge.strategy
    this.#selectKey =
      edge.keySelector === undefined ? undefined : selectorFunction(edge.keySelector)
    this.#keyOwner = `operator "${edge.to.plan.type}"`
    this.#maxParallelism = consumerMaxParallelism
    this.#watermarks = watermarks
    this.#turn = subtask % targets.length
  }

  get full(): boolean {
    return this.#lanes.some(({ target }) => target.full)
  }

  /** Among how many subtasks the records are divided. */
  get consumers(): number {
    return this.#strategy === 'GLOBAL' || this.#strategy === 'BROADCAST' ? 1 : this.#lanes.length
  }

  /** How many records the consumers' queues hold together. */
  get capacity(): number {
    return this.#lanes.reduce((sum, { target }) => sum + target.capacity, 0)
  }

  record(value: unknown, timestamp: number | undefined): void {
    const selectKey = this.#selectKey
    const key = selectKey ? keyIdOf(selectKey(value), this.#keyOwner) : undefined
    const lanes = this.#lanes
    if (lanes.length === 1) this.#append(lanes[0] as Lane, value, timestamp, key)
    else if (this.#strategy !== 'BROADCAST') {
      this.#append(lanes[this.#choose(key)] as Lane, value, timestamp, key)
    } else for (const lane of lanes) this.#append(lane, copyRecord(value), timestamp, key)
  }

  records(values: unknown[]): void {
    for (const value of values) this.record(value, undefined)
  }

  watermark(watermark: number): void {
    if (this.#watermarks) this.#watermark = watermark
  }

  setIdle(idle: boolean): void {
    for (const lane of this.#lanes) {
      this.#catchUp(lane)
      this.#push(lane, IDLENESS, idle ? 1 : 0, null)
    }
  }

  flush(): void {
    for (const lane of this.#lanes) {
      this.#catchUp(lane)
      if (lane.values.length > 0) this.#send(lane)
    }
  }

  signal(signal: Signal): void {
    this.flush()
    for (const { target } of this.#lanes) target.push(signal)
  }

  #choose(key: KeyId | undefined): number {
    const count = this.#lanes.length
    const max = this.#maxParallelism
    if (key !== undefined) return subtaskOfKeyGroup(max, count, keyGroupOf(key, max))
    if (this.#strategy === 'GLOBAL') return 0
    if (this.#strategy === 'SHUFFLE') return Math.floor(Math.random() * count)
    const turn = this.#turn
    this.#turn = (turn + 1) % count
    return turn
  }

  #append(lane: Lane, value: unknown, timestamp: number | undefined, key: KeyId | undefined): void {
    this.#catchUp(lane)
    this.#push(lane, value, timestamp, key ?? null)
    lane.bytes += this.#sizer.apply(value)
    this.writeRecords++
    if (lane.values.length >= MAX_BATCH) this.#send(lane)
  }

  #catchUp(lane: Lane): void {
    if (lane.watermark === this.#watermark) return
    lane.watermark = this.#watermark
    this.#push(lane, WATERMARK, lane.watermark, null)
  }

  #push(lane: Lane, value: unknown, timestamp: number | undefined, key: KeyId): void {
    if (timestamp !== undefined) lane.timestamps ??= lane.values.map(() => undefined)
    lane.values.push(value)
    lane.timestamps?.push(timestamp)
    if (this.#selectKey) lane.keys.push(key)
  }

  #send(lane: Lane): void {
    const { values, timestamps, bytes } = lane
    const keys = this.#selectKey && lane.keys
    lane.values = []
    lane.timestamps = undefined
    lane.keys = []
    lane.bytes = 0
    this.writeBytes += bytes
    lane.target.push({ kind: 'batch', values, timestamps, keys, bytes })
  }
}
