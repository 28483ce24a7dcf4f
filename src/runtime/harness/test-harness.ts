import { setImmediate as nextTurn } from 'node:timers/promises'
import { refuse, wholeNumber } from '../../core/arguments.js'
import { MANUAL_CLOCK_START, ManualClock } from '../../core/clock.js'
import { InvalidInputError } from '../../core/errors.js'
import type { OutputTag } from '../../streaming/functions.js'
import type { RuntimeClock } from '../clock.js'
import type { Operator } from '../operators/operator.js'
import { type Define, type Definition, defineOperators } from './definition.js'
import { createHarnessTask, type HarnessTask, type OperatorStates } from './harness-task.js'

export interface StreamRecord<T> {
  readonly value: T
  readonly timestamp: number | undefined
}

/** State and timers, encoded as in a checkpoint. It may be restored any number of times. */
export interface HarnessSnapshot {
  readonly processingTime: number
  readonly operators: OperatorStates
}

/** Opens the operators that `define` makes, with no cluster around them and a clock that stands at 0. */
export async function createTestHarness<A, R, B = never>(
  define: Define<A, B, R>,
): Promise<TestHarness<A, R, B>> {
  return TestHarness.open(await defineOperators(define))
}

/** Each call resolves when all that it caused has happened, and rejects with what a function threw. */
export class TestHarness<A, R, B = never> {
  readonly #definition: Definition
  readonly #manual = new ManualClock()
  readonly #clock: RuntimeClock = {
    now: () => this.#manual.now() - MANUAL_CLOCK_START,
    after: (delayMs, action) => this.#manual.after(delayMs, action),
  }
  /** The main output has no tag. */
  readonly #outputs = new Map<string | undefined, StreamRecord<unknown>[]>()
  #task: HarnessTask
  #attempts = 0
  /** Why it takes no more input. */
  #stopped: string | undefined
  #lastCall: Promise<unknown> = Promise.resolve()

  static async open<A, R, B>(definition: Definition): Promise<TestHarness<A, R, B>> {
    const harness = new TestHarness<A, R, B>(definition)
    await harness.#task.chain.open()
    return harness
  }

  private constructor(definition: Definition) {
    this.#definition = definition
    this.#task = this.#createTask(undefined)
  }

  get processingTime(): number {
    return this.#clock.now()
  }

  /** The last one that has come out. */
  get watermark(): number {
    return this.#task.output.currentWatermark
  }

  /** Takes what has been emitted since the output was last taken. */
  takeOutput(): R[] {
    return this.takeRecords().map(({ value }) => value)
  }

  /** As `takeOutput`, with the timestamps. */
  takeRecords(): StreamRecord<R>[] {
    return (this.#outputs.get(undefined)?.splice(0) ?? []) as StreamRecord<R>[]
  }

  takeSideOutput<S>(tag: OutputTag<S>): S[] {
    return (this.#outputs.get(tag.id)?.splice(0) ?? []).map(({ value }) => value as S)
  }

  processElement(record: A, timestamp?: number): Promise<void> {
    return this.#feed(0, record, timestamp)
  }

  /** For the second input. */
  processElement2(record: B, timestamp?: number): Promise<void> {
    return this.#feed(1, record, timestamp)
  }

  /** For both inputs, unless one is named. */
  processWatermark(watermark: number, input?: 1 | 2): Promise<void> {
    return this.#act(({ inputs }) => {
      if (typeof watermark !== 'number' || Number.isNaN(watermark)) {
        refuse('A watermark', 'a number', watermark)
      }
      const targets = input === undefined ? inputs : [this.#input(input - 1)]
      for (const operator of targets) operator?.watermark(watermark)
    })
  }

  /** Moves the clock forward, and stops at each timer on the way. */
  setProcessingTime(time: number): Promise<void> {
    return this.#call(() => this.#moveClock(time))
  }

  advanceProcessingTime(millis: number): Promise<void> {
    return this.#call(() => this.#moveClock(this.processingTime + millis))
  }

  /** As at the end of a bounded input: every window and timer fires, and `finish` is called. */
  endInput(): Promise<void> {
    return this.#call(async () => {
      await this.#task.chain.endInput()
      this.#stopped = 'its input has ended'
    })
  }

  /** As a checkpoint does, it waits for async calls. */
  snapshot(): Promise<HarnessSnapshot> {
    return this.#call(async () => {
      const { chain } = this.#task
      await chain.prepareCheckpoint()
      return { processingTime: this.processingTime, operators: chain.snapshot(1) }
    })
  }

  /** As after a failure: closes the functions, and opens new ones. The clock never goes back. */
  restore({ processingTime, operators }: HarnessSnapshot): Promise<void> {
    return this.#call(async () => {
      this.#task.mailbox.interrupt()
      await this.#task.chain.abandon()
      this.#manual.advance(Math.max(0, processingTime - this.processingTime))
      this.#task = this.#createTask(operators)
      this.#stopped = undefined
      await this.#task.chain.open()
      await this.#fireDue()
    }, true)
  }

  close(): Promise<void> {
    return this.#call(async () => {
      this.#stopped = 'it is closed'
      await this.#task.chain.close()
      this.#task.mailbox.interrupt()
    }, true)
  }

  #createTask(restored: OperatorStates | undefined): HarnessTask {
    return createHarnessTask({
      definition: this.#definition,
      clock: this.#clock,
      attemptNumber: this.#attempts++,
      restored,
      emitted: (tag, value, timestamp) => {
        const records = this.#outputs.get(tag) ?? []
        this.#outputs.set(tag, records)
        records.push({ value, timestamp })
      },
    })
  }

  #input(index: number): Operator {
    const input = this.#task.inputs[index]
    if (input) return input
    throw new InvalidInputError(`The harness's function does not read an input ${index + 1}.`)
  }

  #feed(index: number, record: unknown, timestamp: number | undefined): Promise<void> {
    return this.#act(() => {
      const input = this.#input(index)
      input.timestamp = timestamp === undefined ? undefined : wholeNumber('A timestamp', timestamp)
      input.emit(record)
    })
  }

  #act(action: (task: HarnessTask) => void): Promise<void> {
    return this.#call(async () => {
      await this.#task.chain.run(() => action(this.#task))
      await this.#task.chain.settle()
      await this.#fireDue()
    })
  }

  async #moveClock(time: number): Promise<void> {
    wholeNumber('The processing time', time, this.processingTime)
    await this.#fireDue()
    while (this.processingTime < time) {
      const next = Math.min(time, this.#task.chain.dueAt - 1)
      this.#manual.advance(Math.max(0, next - this.processingTime))
      await this.#fireDue()
    }
  }

  /** A job's timer fires once its millisecond has passed; in Flink's harness, when it is reached. */
  async #fireDue(): Promise<void> {
    const { chain } = this.#task
    for (;;) {
      if (chain.awaitsCalls) await nextTurn()
      if (chain.dueAt > this.processingTime + 1) return
      await chain.fireTimers(this.processingTime + 1)
    }
  }

  /** One call at a time. After an error the operators may be half way through a record. */
  #call<T>(work: () => Promise<T>, evenIfStopped = false): Promise<T> {
    const result = this.#lastCall.then(async () => {
      if (this.#stopped && !evenIfStopped) {
        throw new InvalidInputError(
          `The harness cannot go on, because ${this.#stopped}. Restore a snapshot, or create another.`,
        )
      }
      return work().catch((error: unknown) => {
        this.#stopped = 'an earlier call has failed'
        throw error
      })
    })
    this.#lastCall = result.catch(() => {})
    return result
  }
}
