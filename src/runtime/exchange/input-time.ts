import { type TimeOutput, WatermarkValve } from './watermark-valve.js'

interface Side {
  readonly valve: WatermarkValve
  watermark: number
  idle: boolean
}

/**
 * A task's event time. As in Flink, the channels of each input have a valve, and between two
 * connected inputs the lower active one counts, whether or not it has been idle.
 */
export class InputTime {
  readonly #output: TimeOutput
  readonly #sides = new Map<number, Side>()
  #watermark = Number.NEGATIVE_INFINITY
  #idle = false

  constructor(output: TimeOutput) {
    this.#output = output
  }

  addChannel(input: number): TimeOutput {
    const side = this.#sides.get(input) ?? this.#createSide()
    this.#sides.set(input, side)
    return side.valve.addInput()
  }

  #createSide(): Side {
    const valve = new WatermarkValve({
      watermark: (watermark) => {
        side.watermark = watermark
        this.#combine()
      },
      setIdle: (idle) => {
        side.idle = idle
        this.#combine()
      },
    })
    const side: Side = { valve, watermark: Number.NEGATIVE_INFINITY, idle: false }
    return side
  }

  #combine(): void {
    let lowest = Number.POSITIVE_INFINITY
    let highestIdle: number | undefined
    for (const { watermark, idle } of this.#sides.values()) {
      if (idle) highestIdle = Math.max(highestIdle ?? watermark, watermark)
      else lowest = Math.min(lowest, watermark)
    }
    const idleAt = lowest === Number.POSITIVE_INFINITY ? highestIdle : undefined
    if ((idleAt ?? lowest) > this.#watermark) {
      this.#watermark = idleAt ?? lowest
      this.#output.watermark(this.#watermark)
    }
    if (this.#idle === (idleAt !== undefined)) return
    this.#idle = !this.#idle
    this.#output.setIdle(this.#idle)
  }
}
