import type { OperatorId } from '../../core/ids.js'
import type { Signal } from '../exchange/elements.js'
import type { RecordWriter } from '../exchange/record-writer.js'
import type { Behaviour } from '../operators/behaviour.js'
import type { Operator, TaskServices } from '../operators/operator.js'
import type { LoadedHandle } from '../protocol.js'
import { type Mailbox, withinGrace } from './mailbox.js'

interface ChainOptions {
  /** Each before those it feeds. None if the task had finished in the snapshot it restores. */
  readonly operators: readonly Operator[]
  readonly writers: readonly Pick<RecordWriter, 'full' | 'flush' | 'watermark' | 'signal'>[]
  readonly services: TaskServices
  readonly mailbox: Mailbox
}

/** Takes a task's operators through their life. Only async calls hold records between two methods. */
export class OperatorChain {
  readonly #options: ChainOptions
  readonly #timed: readonly Behaviour[]
  readonly #flushed: readonly Behaviour[]
  readonly #calling: readonly Operator[]
  readonly #opened: Behaviour[] = []

  constructor(options: ChainOptions) {
    this.#options = options
    const behaviours = options.operators.map(({ behaviour }) => behaviour)
    this.#timed = behaviours.filter(({ dueAt }) => dueAt)
    this.#calling = options.operators.filter(({ behaviour }) => behaviour.calls)
    this.#flushed = behaviours.filter(({ flush }) => flush)
  }

  get backPressured(): boolean {
    return this.#options.writers.some(({ full }) => full)
  }

  /** Whether it holds records whose async calls are under way. */
  get awaitsCalls(): boolean {
    return this.#calling.some(({ behaviour }) => !behaviour.calls?.empty)
  }

  /** The time of day of the next processing-time timer. */
  get dueAt(): number {
    let earliest = Number.POSITIVE_INFINITY
    for (const behaviour of this.#timed)
      earliest = Math.min(earliest, behaviour.dueAt?.() ?? earliest)
    return earliest
  }

  /** A task that could go on but for the others is held up by its consumers, if it has any. */
  nextTurn(): Promise<void> {
    const { mailbox, writers } = this.#options
    return mailbox.turn(writers.length > 0 ? 'backPressuredMs' : 'idleMs')
  }

  /** Consumers first, so that a Committer has committed before its Writer starts. */
  async open(): Promise<void> {
    const { operators, mailbox } = this.#options
    for (const { behaviour } of operators.toReversed()) {
      this.#opened.push(behaviour)
      await mailbox.external(behaviour.open?.())
    }
  }

  /** Calls `action`, in which operators may emit, and sends on what they did. */
  async run(action: () => void): Promise<void> {
    const { operators, services, mailbox, writers } = this.#options
    services.emitting = true
    try {
      action()
      for (const { outputs } of operators) outputs.flush()
      if (services.failure) throw services.failure.error
    } finally {
      services.emitting = false
    }
    for (const writer of writers) writer.flush()
    for (const behaviour of this.#flushed) {
      const pending = mailbox.external(behaviour.flush?.())
      if (pending) await pending
    }
  }

  /**
   * Lets operators finish what `run` left over, those nearest the chain's end first. It waits until
   * async calls have room for all their records, and for every call of `drained`.
   */
  async settle(drained?: Operator): Promise<void> {
    const { services, mailbox } = this.#options
    for (let last = this.#lastBusy(drained); last; last = this.#lastBusy(drained)) {
      const operator = last
      const calls = waitsForCalls(operator, drained) ? operator.behaviour.calls : undefined
      if (calls) await mailbox.external(calls.arrival())
      while (this.backPressured) await mailbox.sleep('backPressuredMs')
      await this.nextTurn()
      await this.run(() =>
        calls ? operator.behaviour.onTime?.(services.clock.now()) : operator.resume(),
      )
    }
  }

  async fireTimers(now: number): Promise<void> {
    for (const { dueAt, onTime } of this.#timed) {
      if (dueAt && dueAt() <= now) await this.#complete(() => onTime?.(now))
    }
  }

  async endInput(): Promise<void> {
    const end = Number.POSITIVE_INFINITY
    for (const operator of this.#options.operators) operator.inputEnded = true
    for (const operator of this.#options.operators) {
      await this.#complete(() => operator.watermark(end))
      await this.#complete(() => operator.behaviour.finish?.())
      await this.settle(operator)
      await this.#complete(() => operator.outputs.watermark(end))
      await this.#prepare(operator)
    }
    for (const writer of this.#options.writers) writer.watermark(end)
    this.signal({ kind: 'endOfData' })
  }

  async prepareCheckpoint(): Promise<void> {
    for (const operator of this.#options.operators) await this.#prepare(operator)
  }

  snapshot(checkpointId: number): Map<OperatorId, readonly LoadedHandle[]> {
    const states = new Map<OperatorId, readonly LoadedHandle[]>()
    for (const { behaviour, state, info, currentWatermark } of this.#options.operators) {
      behaviour.snapshot?.(checkpointId)
      const handles = state.backend.snapshot(currentWatermark)
      if (handles.length > 0) states.set(info.operatorId, handles)
    }
    return states
  }

  async checkpointComplete(checkpointId: number): Promise<void> {
    for (const { behaviour } of this.#options.operators) {
      if (!behaviour.checkpointComplete) continue
      await this.#options.mailbox.external(behaviour.checkpointComplete(checkpointId))
    }
  }

  get delaysFinish(): boolean {
    return this.#options.operators.some(({ behaviour }) => behaviour.delaysFinish?.())
  }

  signal(signal: Signal): void {
    for (const writer of this.#options.writers) writer.signal(signal)
  }

  /** After the task's work is done. An error here fails it; `abandon` closes the rest. */
  async close(): Promise<void> {
    for (let behaviour = this.#opened.pop(); behaviour; behaviour = this.#opened.pop()) {
      await this.#options.mailbox.external(behaviour.close?.())
    }
  }

  /** After a failure or a cancellation, when further errors would only hide the first. */
  async abandon(): Promise<void> {
    const closing = this.#opened.splice(0).reverse()
    await withinGrace(Promise.allSettled(closing.map(async (behaviour) => behaviour.close?.())))
  }

  #lastBusy(drained: Operator | undefined): Operator | undefined {
    let last = this.#calling.findLast((operator) => waitsForCalls(operator, drained))
    for (const operator of this.#options.services.unsettled) {
      if (!last || operator.position > last.position) last = operator
    }
    return last
  }

  async #prepare(operator: Operator): Promise<void> {
    const { behaviour } = operator
    if (behaviour.calls) await this.settle(operator)
    if (!behaviour.prepareCheckpoint) return
    await this.#options.mailbox.external(behaviour.prepareCheckpoint())
    await this.#complete(() => {})
  }

  async #complete(action: () => void): Promise<void> {
    await this.run(action)
    await this.settle()
  }
}

function waitsForCalls(operator: Operator, drained: Operator | undefined): boolean {
  const { calls } = operator.behaviour
  return calls !== undefined && (operator === drained ? !calls.empty : calls.overfull)
}
