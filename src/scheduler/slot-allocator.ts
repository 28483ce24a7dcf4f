import { at } from '../core/errors.js'
import { sharedSlots } from '../graph/slot-sharing.js'
import type { Slot, TaskManager } from '../taskmanager/resource-manager.js'
import type { Execution, ExecutionGraph } from './execution-graph.js'
import type { Region } from './regions.js'
import type { SlotPool } from './slot-pool.js'

/** One slot's worth of subtasks, at most one of each vertex. */
interface SharedSlot {
  physical: Slot | undefined
  readonly users: Set<Execution>
}

/** Gives the subtasks of a graph their slots, first come first served. */
export class SlotAllocator {
  readonly #pool: SlotPool
  readonly #regionOf: (execution: Execution) => Region
  readonly #slotOf: readonly Int32Array[]
  readonly #shared: (SharedSlot | undefined)[]
  /** Shared slots that have users and no physical slot, in the order asked for. */
  readonly #requests = new Set<SharedSlot>()
  /** For each region that waits, how many of its tasks lack a slot. */
  readonly #waiting = new Map<Region, number>()
  #ready: Region[] = []

  constructor(graph: ExecutionGraph, pool: SlotPool, regionOf: (execution: Execution) => Region) {
    const { count, slotOf } = sharedSlots(graph.jobGraph, graph.parallelism)
    this.#pool = pool
    this.#regionOf = regionOf
    this.#slotOf = slotOf
    this.#shared = Array(count).fill(undefined)
  }

  get waitingRegions(): Region[] {
    return [...this.#waiting.keys()]
  }

  get missingSlots(): number {
    return this.#requests.size
  }

  request(region: Region): void {
    let lacking = 0
    for (const { current } of region.subtasks) {
      const index = this.#indexOf(current)
      const shared = this.#shared[index] ?? { physical: undefined, users: new Set() }
      this.#shared[index] = shared
      shared.users.add(current)
      current.assignedTo = shared.physical?.taskManager
      if (shared.physical) continue
      this.#requests.add(shared)
      lacking++
    }
    this.#waiting.set(region, lacking)
    if (lacking === 0) this.#ready.push(region)
  }

  /** Takes what slots there are, and returns the regions that now have all of theirs. */
  fulfil(): Region[] {
    for (const shared of this.#requests) {
      shared.physical = this.#pool.acquire()
      if (!shared.physical) break
      this.#requests.delete(shared)
      for (const user of shared.users) {
        user.assignedTo = shared.physical.taskManager
        const region = this.#regionOf(user)
        const lacking = this.#waiting.get(region)
        if (lacking === undefined) continue
        this.#waiting.set(region, lacking - 1)
        if (lacking === 1) this.#ready.push(region)
      }
    }
    const ready = this.#ready
    this.#ready = []
    return ready.filter((region) => this.#waiting.get(region) === 0 && this.#waiting.delete(region))
  }

  /** Gives up the execution's share of its slot, or its region's wait for slots. */
  release(execution: Execution): void {
    const index = this.#indexOf(execution)
    const shared = this.#shared[index]
    if (!shared?.users.delete(execution)) return
    if (!execution.taskManager) this.#waiting.delete(this.#regionOf(execution))
    if (shared.users.size > 0) return
    this.#shared[index] = undefined
    this.#requests.delete(shared)
    if (shared.physical) this.#pool.free(shared.physical)
  }

  /** Returns those who had a slot there. No later request is given one of these slots. */
  taskManagerLost(taskManager: TaskManager): Execution[] {
    this.#pool.dropSlotsOn(taskManager)
    const users: Execution[] = []
    this.#shared.forEach((shared, index) => {
      if (shared?.physical?.taskManager !== taskManager) return
      this.#shared[index] = undefined
      for (const user of shared.users) {
        users.push(user)
        if (!user.taskManager) this.#waiting.delete(this.#regionOf(user))
      }
    })
    return users
  }

  #indexOf({ vertexIndex, subtask }: Execution): number {
    return at(at(this.#slotOf, vertexIndex), subtask)
  }
}
