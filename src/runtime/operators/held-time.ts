import { misuse } from './context.js'
import type { Operator } from './operator.js'

/** Of the job's memory, for each window or listed record that is held. One takes about a quarter. */
const BYTES_PER_ENTRY = 2048

/**
 * Event time for a window on bounded input that was not told what to do with late records. It
 * stands still until the input ends, so none is late, whatever their order.
 *
 * Sorted input needs none of that memory. If the windows fill their share before any record has
 * come behind the watermark, time moves after all, and a late record then fails the job.
 */
export class HeldTime {
  readonly #operator: Operator
  readonly #wayOut: string
  #room: number
  #inputWatermark = Number.NEGATIVE_INFINITY

  /** @param wayOut What to call so that the operator goes on without its late records. */
  constructor(operator: Operator, wayOut: string) {
    this.#wayOut = wayOut
    this.#operator = operator
    this.#room = operator.task.memoryBytes / BYTES_PER_ENTRY / operator.info.parallelism
  }

  /** How far time may go at this watermark of the input. */
  holdBack(watermark: number): number {
    // After a loop, records still follow the last watermark.
    if (watermark < Number.POSITIVE_INFINITY) this.#inputWatermark = watermark
    // The next record may be on time and still touch a session that ends at the watermark.
    return this.#room < 0 ? this.#inputWatermark - 1 : Number.NEGATIVE_INFINITY
  }

  countEntry(): void {
    this.#room--
  }

  /** @param firstEnd The end of the earliest window that the record could belong to. */
  admit(time: number, firstEnd: number): void {
    if (time <= this.#inputWatermark && this.#room >= 0) this.#room = Number.POSITIVE_INFINITY
    if (firstEnd - 1 > this.#operator.currentWatermark) return
    throw misuse(
      this.#operator,
      `got a record with the timestamp ${time} after its window had fired, so the result would be wrong. ` +
        'Windows fire before the input ends once they fill their share of sim.job.memory, or if they did so before a restore. ' +
        'To count every record, run the job from the start with -D execution.runtime-mode=BATCH. ' +
        `To go on without late records, call ${this.#wayOut}.`,
    )
  }
}
