import type { TaskInfo } from '../../streaming/functions.js'
import type { DeclaredStates } from '../../streaming/program.js'
import type { Accumulators } from '../accumulators.js'
import type { ClientOutput } from '../client-output.js'
import type { RuntimeClock } from '../clock.js'
import type { TimeOutput } from '../exchange/watermark-valve.js'
import type { StateBackend } from '../state/backend.js'
import type { KeyId } from '../state/keys.js'
import { StateStore } from '../state/state-store.js'
import type { Behaviour } from './behaviour.js'
import { type Output, Outputs } from './outputs.js'

/** What the operators of one task share. */
export interface TaskServices {
  readonly batch: boolean
  readonly checkpointing: boolean
  readonly restoredCheckpointId: number | undefined
  /** Whether that is the savepoint of a stop. */
  readonly restoredFromStop: boolean
  /** The job's `sim.job.memory`. */
  readonly memoryBytes: number
  readonly clock: RuntimeClock
  readonly signal: AbortSignal
  readonly accumulators: Accumulators
  readonly client: ClientOutput
  /** Has the task look at `dueAt` again. */
  wake(): void
  /** The operators that have work left over. The task resumes them before it does anything else. */
  readonly unsettled: Set<Operator>
  /** What the task's window has dropped, if it has one. */
  lateRecords: number | undefined
  /** How often `Operator.repeat` goes round before it gives way. */
  burst: number
  /** Whether the task is inside a call that may emit records. */
  emitting: boolean
  /** An error from down the chain, kept in case the function that it passed through catches it. */
  failure: { readonly error: unknown } | undefined
}

interface OperatorOptions {
  readonly info: TaskInfo
  readonly task: TaskServices
  readonly backend: StateBackend
  /** Its place in the chain. */
  readonly position: number
}

/** Calls down a chain are nested; every so many operators one queues, which bounds the stack. */
const NESTED_OPERATORS = 128

/**
 * One subtask of one operator. There is one class for all kinds, with the differences in its
 * `behaviour`, so that the calls for each record stay monomorphic.
 */
export class Operator implements Output {
  readonly info: TaskInfo
  readonly task: TaskServices
  readonly state: StateStore
  readonly outputs: Outputs
  readonly position: number
  /** Of the record or timer at hand. */
  timestamp: number | undefined = undefined
  key: KeyId | undefined = undefined
  currentWatermark: number
  /** The states that its function may use. Undefined for any. */
  declared: DeclaredStates | undefined = undefined
  /** Its task has had all its input. */
  inputEnded = false
  #behaviour: Behaviour = { process: (record) => this.pass(record) }
  #process = this.#behaviour.process
  /** A loop that has given way. Until it ends, input waits in the backlog. */
  #paused: (() => boolean) | undefined = undefined
  /** The oldest is last. */
  #resuming: (() => void)[] = []
  #backlog: (() => void)[] = []
  #queues: boolean

  constructor({ info, task, backend, position }: OperatorOptions) {
    this.info = info
    this.task = task
    this.position = position
    this.outputs = new Outputs(info.operatorName)
    this.state = new StateStore(info.operatorName, backend)
    this.currentWatermark = backend.restoredWatermark
    this.#queues = this.#alwaysQueues
  }

  get behaviour(): Behaviour {
    return this.#behaviour
  }

  set behaviour(behaviour: Behaviour) {
    this.#behaviour = behaviour
    this.#process = behaviour.process
  }

  get #time(): TimeOutput {
    return this.#behaviour.calls ?? this.outputs
  }

  get #alwaysQueues(): boolean {
    return this.position % NESTED_OPERATORS === NESTED_OPERATORS - 1
  }

  record(value: unknown, timestamp: number | undefined, key?: KeyId, input = 0): void {
    if (this.#queues) this.#queue(this.#take.bind(this, value, timestamp, key, input))
    else this.#take(value, timestamp, key, input)
  }

  records(values: unknown[], keys?: readonly KeyId[], input = 0): void {
    if (this.#queues) this.#queue(this.#takeRun.bind(this, values, keys, input))
    else this.#takeRun(values, keys, input)
  }

  watermark(watermark: number): void {
    if (this.#queues) this.#queue(this.#advance.bind(this, watermark))
    else this.#advance(watermark)
  }

  setIdle(idle: boolean): void {
    if (this.#behaviour.ownWatermarks || this.#behaviour.holdBack) return
    if (this.#queues) this.#queue(() => this.#time.setIdle(idle))
    else this.#time.setIdle(idle)
  }

  /** Sends a copy, so the caller may keep or change the record. */
  emit(record: unknown): void {
    this.outputs.pass(this.outputs.isolate(record), this.timestamp)
  }

  emitTo(tag: string, record: unknown): void {
    this.outputs.emitTo(tag, record, this.timestamp)
  }

  /** As `emit`, for a record that nobody else holds. */
  pass(record: unknown): void {
    this.outputs.pass(record, this.timestamp)
  }

  /**
   * Calls `step` until it returns false. A long loop gives way to the task and goes on later, so
   * that it meets back pressure and cancellation. It must be the caller's last act.
   */
  repeat(step: () => boolean): void {
    for (let left = this.task.burst; left >= 0; left--) if (!step()) return
    this.#paused = step
    this.#queues = true
    this.task.unsettled.add(this)
  }

  /** Does some of the work that is left over. */
  resume(): void {
    const paused = this.#paused
    this.#paused = undefined
    if (paused) this.repeat(paused)
    for (let left = this.task.burst; left > 0 && !this.#paused; left--) {
      if (this.#resuming.length === 0) {
        this.#resuming = this.#backlog.reverse()
        this.#backlog = []
      }
      const next = this.#resuming.pop()
      if (next) next()
      else {
        this.#queues = this.#alwaysQueues
        this.task.unsettled.delete(this)
        return
      }
    }
  }

  #take(
    value: unknown,
    timestamp: number | undefined,
    key: KeyId | undefined,
    input: number,
  ): void {
    this.timestamp = timestamp
    this.key = key
    this.#process(value, input)
  }

  #takeRun(values: unknown[], keys: readonly KeyId[] | undefined, input: number): void {
    const { process, processRun } = this.#behaviour
    this.timestamp = undefined
    if (processRun) {
      processRun({ values, keys, input })
      return
    }
    for (let index = 0; index < values.length; index++) {
      this.key = keys?.[index]
      process(values[index], input)
      if (!this.#paused) continue
      const rest = [values.slice(index + 1), keys?.slice(index + 1), input] as const
      this.#resuming.push(this.#takeRun.bind(this, ...rest))
      return
    }
  }

  #advance(given: number): void {
    const { fireDue, holdBack, ownWatermarks } = this.#behaviour
    const watermark = holdBack && !this.inputEnded ? holdBack(given) : given
    this.currentWatermark = Math.max(this.currentWatermark, watermark)
    const forwards = watermark === Number.POSITIVE_INFINITY ? !this.#emitsLater() : !ownWatermarks
    if (fireDue) this.#fireThenForward(fireDue, forwards)
    else if (forwards) this.#time.watermark(this.currentWatermark)
  }

  /** The end of time waits for `finish` and the last timers, or what they emit would be late. */
  #emitsLater(): boolean {
    const { finish, dueAt } = this.#behaviour
    return finish !== undefined || (!this.inputEnded && Number.isFinite(dueAt?.()))
  }

  #fireThenForward(fireDue: (watermark: number) => boolean, forwards: boolean): void {
    this.repeat(() => {
      if (fireDue(this.currentWatermark)) return true
      if (forwards) this.outputs.watermark(this.currentWatermark)
      return false
    })
  }

  /** Callers bind: a closure is made even if they do not queue, and slows timers by a sixth. */
  #queue(work: () => void): void {
    this.#backlog.push(work)
    this.task.unsettled.add(this)
  }
}
