import type { Clock, Timer } from '../core/clock.js'
import type {
  ResourceManager,
  Slot,
  SlotOwner,
  TaskManager,
} from '../taskmanager/resource-manager.js'

interface SlotPoolOptions {
  readonly owner: SlotOwner
  readonly resourceManager: ResourceManager
  readonly clock: Clock
  readonly idleTimeoutMs: number
}

/** The slots that one job holds. As in Flink it keeps an unused one for a while, as over a restart. */
export class SlotPool {
  readonly #options: SlotPoolOptions
  readonly #inUse = new Set<Slot>()
  /** With the time at which each was freed, so oldest first. */
  readonly #idle = new Map<Slot, number>()
  #idleTimer: Timer | undefined
  #required = 0

  constructor(options: SlotPoolOptions) {
    this.#options = options
  }

  get size(): number {
    return this.#inUse.size + this.#idle.size
  }

  /** From now on the job hears of TaskManagers that are lost. */
  open(): void {
    this.#options.resourceManager.register(this.#options.owner)
  }

  /** An idle slot, else a new one from the cluster. */
  acquire(): Slot | undefined {
    const [idle] = this.#idle.keys()
    const slot = idle ?? this.#options.resourceManager.allocate(this.#options.owner)
    if (!slot) return undefined
    this.#idle.delete(slot)
    this.#inUse.add(slot)
    return slot
  }

  free(slot: Slot): void {
    if (!this.#inUse.delete(slot)) return
    this.#idle.set(slot, this.#options.clock.now())
    this.#watchIdle()
  }

  /** Takes and keeps up to this many slots, used or not, as the adaptive scheduler does. */
  require(count: number): void {
    const { clock, owner, resourceManager } = this.#options
    this.#required = count
    while (this.size < count) {
      const slot = resourceManager.allocate(owner)
      if (!slot) break
      this.#idle.set(slot, clock.now())
    }
    this.setWaiting(this.size < count)
    this.#watchIdle()
  }

  /** Whether the job wants to hear of slots that become free. */
  setWaiting(waiting: boolean): void {
    this.#options.resourceManager.setWaiting(this.#options.owner, waiting)
  }

  /** Forgets the slots on a TaskManager that is gone. */
  dropSlotsOn(taskManager: TaskManager): void {
    for (const slots of [this.#inUse, this.#idle])
      for (const slot of slots.keys()) if (slot.taskManager === taskManager) slots.delete(slot)
  }

  close(): void {
    const { resourceManager, owner } = this.#options
    this.#idleTimer?.cancel()
    resourceManager.unregister(owner)
    for (const slot of [...this.#inUse, ...this.#idle.keys()]) resourceManager.release(slot)
    this.#inUse.clear()
    this.#idle.clear()
  }

  #watchIdle(): void {
    if (this.#idle.size === 0 || this.size <= this.#required) return
    this.#idleTimer ??= this.#options.clock.after(this.#options.idleTimeoutMs, () => this.#expire())
  }

  #expire(): void {
    const { clock, idleTimeoutMs, resourceManager } = this.#options
    this.#idleTimer = undefined
    for (const [slot, freedAt] of this.#idle) {
      if (this.size <= this.#required) return
      const leftMs = freedAt + idleTimeoutMs - clock.now()
      if (leftMs > 0) {
        this.#idleTimer = clock.after(leftMs, () => this.#expire())
        return
      }
      this.#idle.delete(slot)
      resourceManager.release(slot)
    }
  }
}
