import type { Clock, Timer } from '../core/clock.js'
import type { AdaptiveSettings } from './options.js'

interface RescaleContext {
  readonly clock: Clock
  readonly settings: AdaptiveSettings
  /** By how much the slots at hand would change each vertex's parallelism. */
  changes(): readonly number[]
  hasDesiredSlots(): boolean
  rescale(): void
}

/** Decides when a running job rescales. One serves one run of the job. */
export interface RescaleManager {
  /** The requirements or the slots have changed. */
  onChange(): void
  /** A checkpoint or a savepoint. */
  snapshotEnded(completed: boolean): void
  close(): void
}

class Timers {
  readonly #clock: Clock
  readonly #set = new Set<Timer>()

  constructor(clock: Clock) {
    this.#clock = clock
  }

  at(due: number, action: () => void): void {
    const timer = this.#clock.after(due - this.#clock.now(), () => {
      this.#set.delete(timer)
      action()
    })
    this.#set.add(timer)
  }

  clear(): void {
    for (const timer of this.#set) timer.cancel()
    this.#set.clear()
  }
}

const wouldChange = (context: RescaleContext): boolean => context.changes().some(Boolean)

/**
 * Flink 2.2 rescales on a trigger: a completed snapshot, too many failed ones, or the end of the
 * max delay. What a trigger does depends on the phase:
 * 1. `cooldown`, from the start of the run, and `idling`, until a change: nothing;
 * 2. `stabilizing`: it rescales if the job has the desired slots;
 * 3. `stabilized`: it rescales on whatever slots there are.
 * The stabilization timeout and the max delay count from the change, even one in the cooldown.
 */
export class TriggeredRescaling implements RescaleManager {
  readonly #context: RescaleContext
  readonly #timers: Timers
  #phase: 'cooldown' | 'idling' | 'stabilizing' | 'stabilized' = 'cooldown'
  #changedInCooldown: number | undefined
  #triggerScheduled = false
  /** Undefined until a change, and again after each trigger by a snapshot. */
  #failuresLeft: number | undefined

  constructor(context: RescaleContext) {
    const { clock, settings } = context
    this.#context = context
    this.#timers = new Timers(clock)
    this.#timers.at(clock.now() + settings.cooldownMs, () => {
      if (this.#changedInCooldown === undefined) this.#enter('idling')
      else this.#stabilize(this.#changedInCooldown)
    })
  }

  onChange(): void {
    const now = this.#context.clock.now()
    this.#failuresLeft ??= this.#context.settings.maxCheckpointFailures
    if (this.#phase === 'stabilizing') this.#scheduleTrigger(now)
    else if (this.#phase === 'stabilized' || !wouldChange(this.#context)) return
    else if (this.#phase === 'idling') this.#stabilize(now)
    else this.#changedInCooldown ??= now
  }

  snapshotEnded(completed: boolean): void {
    if (!completed && (this.#failuresLeft === undefined || --this.#failuresLeft > 0)) return
    this.#failuresLeft = undefined
    this.#trigger()
  }

  close(): void {
    this.#timers.clear()
  }

  #enter(phase: 'idling' | 'stabilizing' | 'stabilized'): void {
    this.#timers.clear()
    this.#triggerScheduled = false
    this.#phase = phase
  }

  #stabilize(changedAt: number): void {
    this.#enter('stabilizing')
    this.#timers.at(changedAt + this.#context.settings.executingStabilizationMs, () => {
      this.#enter('stabilized')
      this.#scheduleTrigger(changedAt)
    })
    this.#scheduleTrigger(changedAt)
  }

  #scheduleTrigger(changedAt: number): void {
    if (this.#triggerScheduled) return
    this.#triggerScheduled = true
    this.#timers.at(changedAt + this.#context.settings.maxTriggerDelayMs, () => {
      this.#triggerScheduled = false
      this.#trigger()
    })
  }

  #trigger(): void {
    const context = this.#context
    const stabilized = this.#phase === 'stabilized'
    if (!stabilized && !(this.#phase === 'stabilizing' && context.hasDesiredSlots())) return
    if (wouldChange(context)) context.rescale()
    else if (stabilized) this.#enter('idling')
  }
}

/**
 * Flink 1.20 waits for the cooldown and for no snapshot. A vertex must shrink, or grow by the
 * minimal increase; a smaller gain is taken only if there is a max scaling interval.
 */
export class ImmediateRescaling implements RescaleManager {
  readonly #context: RescaleContext
  readonly #timers: Timers
  readonly #startedAt: number
  #coolingDown = true

  constructor(context: RescaleContext) {
    this.#context = context
    this.#timers = new Timers(context.clock)
    this.#startedAt = context.clock.now()
    this.#timers.at(this.#startedAt + context.settings.cooldownMs, () => {
      this.#coolingDown = false
      this.onChange()
    })
  }

  onChange(): void {
    if (this.#coolingDown) return
    const context = this.#context
    const { minParallelismIncrease, maxScalingIntervalMs } = context.settings
    const now = context.clock.now()
    const force = (): void => {
      if (wouldChange(context)) context.rescale()
    }
    if (context.changes().some((change) => change < 0 || change >= minParallelismIncrease))
      context.rescale()
    else if (maxScalingIntervalMs === undefined) return
    else if (now - this.#startedAt >= maxScalingIntervalMs) force()
    else this.#timers.at(now + maxScalingIntervalMs, force)
  }

  snapshotEnded(): void {}

  close(): void {
    this.#timers.clear()
  }
}
