import { selectorFunction } from '../../runtime/exchange/record-writer.js'
import type { EdgeLayout, NodeLayout } from '../../runtime/layout.js'
import type { Output } from '../../runtime/operators/outputs.js'
import { type KeyId, keyIdOf } from '../../runtime/state/keys.js'
import type { Line } from './line.js'
import { Op } from './protocol.js'

interface OutletOptions {
  readonly line: Line
  readonly position: number
  /** Undefined for the main output. */
  readonly tag: string | undefined
  readonly keyed: readonly { readonly slot: number; readonly edge: EdgeLayout }[]
  readonly time: OutletTime
}

interface EdgeKey {
  readonly slot: number
  readonly owner: string
  select(record: unknown): unknown
  /** Of the record at hand. */
  id: KeyId
}

/** Whether an operator would notice a watermark that comes after records which it does not make late. */
function seesEachWatermark({ operator }: NodeLayout): boolean {
  if (operator.kind !== 'window') return !INDIFFERENT.includes(operator.kind)
  return !['tumbling', 'sliding'].includes(operator.assigner.kind) || 'trigger' in operator
}

const INDIFFERENT =
  'map flatMap filter reduce watermarks writer committer forEach print collect'.split(' ')

/**
 * One operator's watermarks on their way to Flink, which sends each to every consumer. So one is held
 * until the end of the batch or a record that it makes late, which leaves each window's result as it
 * is. Timers would fire between other records, so a single subtask, whose order counts, holds none.
 */
export class OutletTime {
  readonly #line: Line
  readonly #position: number
  readonly #off: boolean
  readonly #exact: boolean
  #held: number | undefined

  constructor(
    line: Line,
    node: NodeLayout,
    place: { position: number; single: boolean; batch: boolean },
  ) {
    const downstream = new Set(node.outputs.map(({ to }) => to))
    for (const { outputs } of downstream) for (const { to } of outputs) downstream.add(to)
    this.#line = line
    this.#position = place.position
    this.#off = place.batch
    this.#exact = place.single && [...downstream].some(seesEachWatermark)
  }

  watermark(watermark: number): void {
    if (!this.#off) this.#held = watermark
  }

  beforeRecord(timestamp: number | undefined): void {
    const held = this.#held
    if (held !== undefined && (this.#exact || (timestamp ?? Infinity) <= held)) this.flush()
  }

  setIdle(idle: boolean): void {
    this.flush()
    this.#send(Op.IDLE, idle)
  }

  flush(): void {
    if (this.#held !== undefined) this.#send(Op.WATERMARK, this.#held)
    this.#held = undefined
  }

  #send(op: number, operand: unknown): void {
    const out = this.#line.put(op)
    out.value(this.#position)
    out.value(operand)
  }
}

/** One output of an operator, for all the edges on which it leaves the task. */
export class Outlet implements Output {
  readonly #line: Line
  readonly #position: number
  readonly #tag: string | null
  readonly #time: OutletTime
  readonly #keys: readonly EdgeKey[]

  constructor({ line, position, tag, keyed, time }: OutletOptions) {
    this.#line = line
    this.#position = position
    this.#tag = tag ?? null
    this.#time = time
    this.#keys = keyed.map(({ slot, edge }) => ({
      slot,
      select: selectorFunction(edge.keySelector ?? null),
      owner: `operator "${edge.to.plan.type}"`,
      id: null,
    }))
  }

  record(value: unknown, timestamp: number | undefined): void {
    // A selector may throw into a function that catches it and goes on, so no record is begun yet.
    for (const key of this.#keys) key.id = keyIdOf(key.select(value), key.owner)
    this.#time.beforeRecord(timestamp)
    if (this.#line.outlet !== this) this.#announce()
    const out = this.#line.put(Op.RECORD)
    out.value(timestamp)
    for (const { slot, id } of this.#keys) {
      out.count(slot + 1)
      out.value(id)
    }
    out.count(0)
    out.value(value)
  }

  records(values: unknown[]): void {
    for (const value of values) this.record(value, undefined)
  }

  watermark(watermark: number): void {
    this.#time.watermark(watermark)
  }

  setIdle(idle: boolean): void {
    this.#time.setIdle(idle)
  }

  #announce(): void {
    const out = this.#line.put(Op.OUTLET)
    out.value(this.#position)
    out.value(this.#tag)
    this.#line.outlet = this
  }
}
