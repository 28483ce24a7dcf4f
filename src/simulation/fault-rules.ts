import type { ClusterEvent, Effect, Fault, ParsedRule } from '../api/fault-rule.js'
import type { Clock, Timer } from '../core/clock.js'
import { InvalidInputError, type SerializedThrowable, throwable } from '../core/errors.js'
import type { JobId } from '../core/ids.js'
import type { Logger } from '../core/logger.js'
import { Random } from '../core/random.js'
import { type PathPattern, pathPattern } from './path-pattern.js'
import { eventJobOf, matchesJob, type NamedJob } from './targets.js'

/** Beyond this the oldest spent rule is forgotten, and if there is none a new rule is refused. */
export const MAX_RULES = 10_000

export interface FaultRulesOptions {
  readonly clock: Clock
  readonly random: Random
  readonly logger: Logger
  /** With the job that it hits, if it hits one. */
  onFired?(active: ActiveRule, jobId: JobId | undefined): void
}

/** Something that a rule keeps waiting. */
export interface Held {
  /** Lets it go on now. */
  release(): void
  /** It has ended some other way, and is never to go on. */
  forget(): void
}

export class ActiveRule {
  readonly id: number
  readonly rule: ParsedRule
  readonly path: PathPattern | undefined
  readonly held = new Set<Held>()
  /** For the occasions that it makes itself. */
  readonly timers = new Set<Timer>()
  fired = 0
  isRemoved = false
  /** The job whose event woke it last. */
  eventJobId: JobId | undefined
  readonly #options: FaultRulesOptions
  readonly #random: Random
  readonly #times: number | 'always'
  /** The span in which it is awake. Undefined while it waits for its event. */
  #awake: { readonly from: number; readonly until: number } | undefined
  #matches = 0

  constructor(id: number, rule: ParsedRule, options: FaultRulesOptions) {
    this.id = id
    this.rule = rule
    this.path = rule.request && pathPattern(rule.request.path)
    this.#options = options
    this.#random = rule.seed === undefined ? options.random.fork() : new Random(rule.seed)
    this.#times = rule.times ?? (rule.for === undefined ? 1 : 'always')
    if (!rule.when) this.wake()
  }

  get isSpent(): boolean {
    return this.fired === this.#times || (!this.rule.when && this.#remainingMs <= 0)
  }

  get isAwake(): boolean {
    return this.#remainingMs > 0 && this.#options.clock.now() >= (this.#awake?.from ?? 0)
  }

  get #remainingMs(): number {
    return this.#awake ? this.#awake.until - this.#options.clock.now() : 0
  }

  /** Starts `after`, and then `for`. False if those of an earlier event are still running. */
  wake(): boolean {
    if (this.#remainingMs > 0) return false
    const { after, for: spanMs = Number.POSITIVE_INFINITY } = this.rule
    const now = this.#options.clock.now()
    this.#awake = { from: after ? now + after : 0, until: now + (after ?? 0) + spanMs }
    return true
  }

  /** The job that it names, else the one whose event woke it, else any. */
  aimsAt(job: NamedJob): boolean {
    const namesJob = (this.rule.jobId ?? this.rule.jobName) !== undefined
    return matchesJob(namesJob ? this.rule : { jobId: this.eventJobId }, job)
  }

  /** Counts a match, and returns whether the rule fires on it. */
  draw(): boolean {
    const { effect, when, every, skip = 0, probability = 1 } = this.rule
    // One event fails one task, and not also each attempt that replaces it.
    if (effect === 'fail-task' && when && !every && !this.rule.for) this.#awake = undefined
    if (this.isSpent || ++this.#matches <= skip || this.#random.next() >= probability) return false
    this.fired++
    this.#options.logger.info({ fault: this.id, effect }, `Fault ${this.id} fires: ${effect}`)
    return true
  }

  /** Calls `proceed` after the rule's duration, else at the end of its `for`, or when it is removed. */
  hold(proceed: () => void): Held {
    const { duration: asked = this.rule.for && this.#remainingMs } = this.rule
    // A reply is held only once its request has been applied, which can take a while.
    const duration = this.isRemoved ? 0 : asked
    const forget = (): boolean => {
      timer?.cancel()
      return this.held.delete(held)
    }
    const held: Held = { forget, release: () => forget() && proceed() }
    const timer =
      duration === undefined ? undefined : this.#options.clock.after(duration, held.release)
    this.held.add(held)
    return held
  }

  /** The rule's exception and message, or else these. */
  failure(className: string, message: string): SerializedThrowable {
    return throwable(this.rule.exception ?? className, this.rule.message ?? message)
  }

  view(): Fault {
    const { id, rule, fired } = this
    return { id, ...rule, times: this.#times, fired, holding: this.held.size }
  }
}

/** The rules of one cluster. The ports that faults enter by ask here whether one fires. */
export class FaultRules {
  readonly #options: FaultRulesOptions
  readonly #all = new Map<number, ActiveRule>()
  /** Those that may still fire, oldest first. */
  readonly #live = new Set<ActiveRule>()
  #lastId = 0

  constructor(options: FaultRulesOptions) {
    this.#options = options
  }

  /** False on nearly every call, and the ports then do nothing more. */
  get any(): boolean {
    return this.#live.size > 0
  }

  add(rule: ParsedRule): ActiveRule {
    if (this.#all.size >= MAX_RULES) this.#forgetOneSpent()
    const active = new ActiveRule(++this.#lastId, rule, this.#options)
    this.#all.set(active.id, active)
    this.#live.add(active)
    return active
  }

  find(id: number): ActiveRule | undefined {
    return this.#all.get(id)
  }

  list(): Fault[] {
    return Array.from(this.#all.values(), (active) => active.view())
  }

  /** Removes these rules, by default all, and then releases what they hold. */
  remove(rules: readonly ActiveRule[] = [...this.#all.values()]): void {
    for (const active of rules) {
      for (const timer of active.timers) timer.cancel()
      active.isRemoved = true
      this.#all.delete(active.id)
      this.#live.delete(active)
    }
    for (const { held } of rules) for (const each of [...held]) each.release()
  }

  /** The oldest rule that fits and fires. Only one fires on one occasion. */
  take(
    effects: readonly Effect[],
    fits: (rule: ParsedRule, active: ActiveRule) => boolean,
    jobId?: JobId,
  ): ActiveRule | undefined {
    for (const active of this.#live) {
      const { rule } = active
      if (active.isSpent) this.#live.delete(active)
      else if (
        effects.includes(rule.effect) &&
        active.isAwake &&
        fits(rule, active) &&
        this.fire(active, jobId)
      )
        return active
    }
    return undefined
  }

  /** Those that this event sets off, oldest first. */
  awaiting(event: ClusterEvent, job: NamedJob | undefined): ActiveRule[] {
    return [...this.#live].filter(
      ({ rule }) => rule.when?.event === event && (!job || matchesJob(eventJobOf(rule), job)),
    )
  }

  /** Offers the rule a match. */
  fire(active: ActiveRule, jobId?: JobId): boolean {
    const fires = active.draw()
    if (fires) this.#options.onFired?.(active, jobId)
    if (active.isSpent) this.#live.delete(active)
    return fires
  }

  #forgetOneSpent(): void {
    for (const active of this.#all.values()) {
      if (!active.isSpent || active.held.size > 0) continue
      this.#all.delete(active.id)
      return
    }
    throw new InvalidInputError(`There are already ${MAX_RULES} fault rules, the limit.`)
  }
}
