import type { Clock, Timer } from '../core/clock.js'
import { type Configuration, duration, option } from '../core/configuration.js'
import { InvalidInputError, type SerializedThrowable, throwable } from '../core/errors.js'
import type { JobId } from '../core/ids.js'
import type { Random } from '../core/random.js'

export const MAX_TASK_MANAGERS = 65_536
export const MAX_SLOTS_PER_TASK_MANAGER = 1_048_576

const STARTUP_PERIOD = option('resourcemanager.standalone.start-up-time', duration, undefined)
export const SLOT_REQUEST_TIMEOUT = option('slot.request.timeout', duration, 300_000)

export interface TaskManager {
  readonly id: string
  readonly host: string
  readonly rpcPort: number
  readonly dataPort: number
  readonly numberOfSlots: number
  /** When it died, while the JobManager has not noticed yet. */
  readonly silentSince: number | undefined
  /** The slots that jobs hold. */
  readonly slots: ReadonlySet<Slot>
}

export interface Slot {
  readonly taskManager: TaskManager
  readonly owner: SlotOwner
}

/** A job, as the ResourceManager sees it. */
export interface SlotOwner {
  readonly jobId: JobId
  /** Slots may be free, or the start-up period is over: try `allocate` again. */
  resourcesChanged(): void
  /** Its slots there are gone, and so are the blocking results that it left there. */
  taskManagerLost(taskManager: TaskManager, failure: SerializedThrowable): void
}

interface Registration extends TaskManager {
  silentSince: number | undefined
  readonly slots: Set<Slot>
  heartbeatTimeout?: Timer
}

interface ResourceManagerOptions {
  readonly clock: Clock
  readonly random: Random
  readonly configuration: Configuration
  readonly slotsPerTaskManager: number
  /** One has died, and the JobManager has yet to notice. */
  onSilence?(taskManager: TaskManager): void
  onAdded?(taskManager: TaskManager): void
  /** Called before its jobs are told. */
  onRemoved?(taskManager: TaskManager): void
}

/** The TaskManagers of a standalone cluster, and who holds their slots. */
export class ResourceManager {
  readonly #options: ResourceManagerOptions
  readonly #taskManagers = new Map<string, Registration>()
  readonly #withFreeSlots = new Set<Registration>()
  readonly #owners = new Set<SlotOwner>()
  readonly #waiting = new Set<SlotOwner>()
  #totalSlots = 0
  #usedSlots = 0
  #registrations = 0
  #offerQueued = false
  #startupTimer: Timer | undefined

  constructor(options: ResourceManagerOptions) {
    this.#options = options
    this.restartStartupPeriod()
  }

  get taskManagers(): TaskManager[] {
    return [...this.#taskManagers.values()]
  }

  get taskManagerCount(): number {
    return this.#taskManagers.size
  }

  get totalSlots(): number {
    return this.#totalSlots
  }

  get freeSlots(): number {
    return this.#totalSlots - this.#usedSlots
  }

  /** While a cluster is young, jobs wait for slots; after that they fail at once without them. */
  get inStartupPeriod(): boolean {
    return this.#startupTimer !== undefined
  }

  /** A new JobManager makes the cluster young again. */
  restartStartupPeriod(): void {
    const { clock, configuration } = this.#options
    this.#startupTimer?.cancel()
    const periodMs = STARTUP_PERIOD.get(configuration) ?? SLOT_REQUEST_TIMEOUT.get(configuration)
    this.#startupTimer = clock.after(periodMs, () => {
      this.#startupTimer = undefined
      for (const owner of [...this.#waiting]) owner.resourcesChanged()
    })
  }

  findTaskManager(id: string): TaskManager | undefined {
    return this.#taskManagers.get(id)
  }

  addTaskManager(numberOfSlots = this.#options.slotsPerTaskManager): TaskManager {
    if (
      !Number.isInteger(numberOfSlots) ||
      numberOfSlots < 1 ||
      numberOfSlots > MAX_SLOTS_PER_TASK_MANAGER
    ) {
      throw new InvalidInputError(
        `A TaskManager has 1 to ${MAX_SLOTS_PER_TASK_MANAGER} slots, not ${numberOfSlots}.`,
      )
    }
    if (this.#taskManagers.size >= MAX_TASK_MANAGERS) {
      throw new InvalidInputError(`A cluster has at most ${MAX_TASK_MANAGERS} TaskManagers.`)
    }
    // Nothing listens on these ports: they only tell TaskManagers apart, as Flink's do.
    const rpcPort = 32_768 + ((2 * this.#registrations++) % 32_768)
    const taskManager: Registration = {
      id: `127.0.0.1:${rpcPort}-${this.#options.random.hex(6)}`,
      host: 'localhost',
      rpcPort,
      dataPort: rpcPort + 1,
      numberOfSlots,
      silentSince: undefined,
      slots: new Set(),
    }
    this.#taskManagers.set(taskManager.id, taskManager)
    this.#withFreeSlots.add(taskManager)
    this.#totalSlots += numberOfSlots
    this.#options.onAdded?.(taskManager)
    this.#offerSlots()
    return taskManager
  }

  /** Kills it; the JobManager notices after `noticeAfterMs`. False if there is no such one. */
  killTaskManager(
    id: string,
    options: { noticeAfterMs?: number; failure?: SerializedThrowable } = {},
  ): boolean {
    const taskManager = this.#taskManagers.get(id)
    if (!taskManager) return false
    const { clock } = this.#options
    const failure =
      options.failure ??
      throwable(
        'org.apache.flink.runtime.jobmaster.JobMasterException',
        `TaskManager with id ${id} is no longer reachable.`,
      )
    if (!options.noticeAfterMs) {
      this.#remove(taskManager, failure)
    } else if (taskManager.silentSince === undefined) {
      taskManager.silentSince = clock.now()
      this.#withFreeSlots.delete(taskManager)
      taskManager.heartbeatTimeout = clock.after(options.noticeAfterMs, () =>
        this.#remove(taskManager, failure),
      )
      this.#options.onSilence?.(taskManager)
    }
    return true
  }

  register(owner: SlotOwner): void {
    this.#owners.add(owner)
  }

  unregister(owner: SlotOwner): void {
    this.#owners.delete(owner)
    this.#waiting.delete(owner)
  }

  /** Jobs that wait are offered freed slots in the order in which they began to wait. */
  setWaiting(owner: SlotOwner, waiting: boolean): void {
    if (waiting) this.#waiting.add(owner)
    else this.#waiting.delete(owner)
  }

  /** Fills one TaskManager before the next, as Flink does by default. */
  allocate(owner: SlotOwner): Slot | undefined {
    for (const taskManager of this.#withFreeSlots) {
      const slot: Slot = { taskManager, owner }
      taskManager.slots.add(slot)
      this.#usedSlots++
      if (taskManager.slots.size === taskManager.numberOfSlots)
        this.#withFreeSlots.delete(taskManager)
      return slot
    }
    return undefined
  }

  release(slot: Slot): void {
    const taskManager = this.#taskManagers.get(slot.taskManager.id)
    if (!taskManager?.slots.delete(slot)) return
    this.#usedSlots--
    if (taskManager.silentSince !== undefined) return
    this.#withFreeSlots.add(taskManager)
    this.#offerSlots()
  }

  #remove(taskManager: Registration, failure: SerializedThrowable): void {
    taskManager.heartbeatTimeout?.cancel()
    this.#taskManagers.delete(taskManager.id)
    this.#withFreeSlots.delete(taskManager)
    this.#totalSlots -= taskManager.numberOfSlots
    this.#usedSlots -= taskManager.slots.size
    this.#options.onRemoved?.(taskManager)
    for (const owner of [...this.#owners]) owner.taskManagerLost(taskManager, failure)
  }

  #offerSlots(): void {
    if (this.#offerQueued || this.#waiting.size === 0) return
    this.#offerQueued = true
    this.#options.clock.defer(() => {
      this.#offerQueued = false
      for (const owner of this.#waiting) {
        if (this.#withFreeSlots.size === 0) break
        owner.resourcesChanged()
      }
    })
  }
}
