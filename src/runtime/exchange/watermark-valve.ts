const END = Number.POSITIVE_INFINITY

/** Where a combined event time goes. */
export interface TimeOutput {
  watermark(watermark: number): void
  setIdle(idle: boolean): void
}

interface Input {
  watermark: number
  idle: boolean
  /** Whether it holds time back. */
  aligned: boolean
}

/**
 * Flink's StatusWatermarkValve. Time is the lowest watermark of the inputs that are active and not
 * behind it: one that returns from idleness counts again once it has caught up.
 *
 * An input that has ended no longer counts. In Flink it does, so that time leaps to its end as soon
 * as the others are idle, and all their later records are late.
 */
export class WatermarkValve {
  readonly #output: TimeOutput
  readonly #open = new Set<Input>()
  #watermark = Number.NEGATIVE_INFINITY
  #idle = false
  /** The aligned input that was lowest at the last look. While it stays behind, time cannot move. */
  #slowest: Input | undefined

  constructor(output: TimeOutput) {
    this.#output = output
  }

  addInput(): TimeOutput {
    const input = { watermark: Number.NEGATIVE_INFINITY, idle: false, aligned: true }
    this.#open.add(input)
    return {
      watermark: (watermark) => this.#advance(input, watermark),
      setIdle: (idle) => (idle ? this.#deactivate(input) : this.#activate(input)),
    }
  }

  #advance(input: Input, watermark: number): void {
    if (watermark === END) this.#end(input)
    else if (!input.idle && watermark > input.watermark) {
      input.watermark = watermark
      input.aligned ||= watermark >= this.#watermark
      this.#emitLowest()
    }
  }

  #activate(input: Input): void {
    if (!input.idle) return
    input.idle = false
    input.aligned = input.watermark >= this.#watermark
    this.#setIdle(false)
  }

  #deactivate(input: Input): void {
    if (input.idle) return
    input.idle = true
    input.aligned = false
    if (input.watermark === this.#watermark) this.#lookAgain()
    else if (this.#allIdle()) this.#setIdle(true)
  }

  #end(input: Input): void {
    input.aligned = false
    this.#open.delete(input)
    if (this.#open.size > 0) this.#lookAgain()
    else {
      this.#setIdle(false)
      this.#emit(END)
    }
  }

  #lookAgain(): void {
    if (this.#allIdle()) {
      this.#emit(Math.max(...Array.from(this.#open, ({ watermark }) => watermark)))
      this.#setIdle(true)
    } else this.#emitLowest()
  }

  #allIdle(): boolean {
    for (const { idle } of this.#open) if (!idle) return false
    return true
  }

  #emitLowest(): void {
    if (this.#slowest?.aligned && this.#slowest.watermark <= this.#watermark) return
    let slowest: Input | undefined
    for (const input of this.#open) {
      if (input.aligned && input.watermark <= (slowest?.watermark ?? END)) slowest = input
    }
    this.#slowest = slowest
    if (slowest) this.#emit(slowest.watermark)
  }

  #emit(watermark: number): void {
    if (watermark <= this.#watermark) return
    this.#watermark = watermark
    this.#output.watermark(watermark)
  }

  #setIdle(idle: boolean): void {
    if (idle === this.#idle) return
    this.#idle = idle
    this.#output.setIdle(idle)
  }
}
