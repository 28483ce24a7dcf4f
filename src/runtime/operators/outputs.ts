import { isPrimitive } from '../../streaming/data/copy.js'
import { recordCopier } from '../shapes.js'
import { refusal } from '../unrecoverable.js'

/** The next operator of a chain, or an edge to another task. It owns what it is given. */
export interface Output {
  record(value: unknown, timestamp: number | undefined): void
  /** Records without timestamps. */
  records(values: unknown[]): void
  watermark(watermark: number): void
  setIdle(idle: boolean): void
}

const MAX_GATHERED = 1024

/**
 * The consumers of one operator. Records without timestamps are gathered and handed on together,
 * so that the operators after a flatMap get runs too, and the gain of `oneByOne`.
 */
export class Outputs {
  sentWatermark = Number.NEGATIVE_INFINITY
  /** Gets the records of every side output, whether or not an operator reads it. */
  onSideOutput: ((tag: string, record: unknown, timestamp: number | undefined) => void) | undefined
  readonly #copier = recordCopier()
  readonly #operatorName: string
  readonly #main: Output[] = []
  readonly #side = new Map<string, Output[]>()
  readonly #all: Output[] = []
  #gathered: unknown[] = []

  constructor(operatorName: string) {
    this.#operatorName = operatorName
  }

  add(output: Output, tag: string | undefined): void {
    this.#all.push(output)
    if (tag === undefined) this.#main.push(output)
    else this.#side.set(tag, [...(this.#side.get(tag) ?? []), output])
  }

  /** A record that user code cannot reach. It refuses what is not plain data. */
  isolate(record: unknown): unknown {
    if (isPrimitive(record) || this.#all.length === 0) return record
    try {
      return this.#copier.apply(record)
    } catch (error) {
      throw refusal(error, `Operator "${this.#operatorName}" cannot emit this record`)
    }
  }

  /** For a record that nobody else holds. */
  pass(record: unknown, timestamp: number | undefined): void {
    if (timestamp === undefined) {
      if (this.#gathered.push(record) >= MAX_GATHERED) this.flush()
      return
    }
    this.flush()
    const main = this.#main
    for (let index = main.length - 1; index >= 0; index--) {
      main[index]?.record(index === 0 ? record : this.isolate(record), timestamp)
    }
  }

  passAll(records: unknown[]): void {
    this.flush()
    const main = this.#main
    for (let index = main.length - 1; index >= 0; index--) {
      main[index]?.records(index === 0 ? records : records.map((record) => this.isolate(record)))
    }
  }

  emitTo(tag: string, record: unknown, timestamp: number | undefined): void {
    this.onSideOutput?.(tag, this.isolate(record), timestamp)
    for (const output of this.#side.get(tag) ?? []) output.record(this.isolate(record), timestamp)
  }

  watermark(watermark: number): void {
    if (watermark <= this.sentWatermark) return
    this.flush()
    this.sentWatermark = watermark
    for (const output of this.#all) output.watermark(watermark)
  }

  setIdle(idle: boolean): void {
    this.flush()
    for (const output of this.#all) output.setIdle(idle)
  }

  flush(): void {
    const records = this.#gathered
    if (records.length === 0) return
    this.#gathered = []
    this.passAll(records)
  }
}
