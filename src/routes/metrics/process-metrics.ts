import type { Configuration } from '../../core/configuration.js'
import { javaDouble } from '../../core/java-numbers.js'
import { JOB_MANAGER_HEAP } from '../../jars/options.js'
import { CPU_CORES, taskManagerMemory } from '../../taskmanager/memory.js'
import type { TaskManager } from '../../taskmanager/resource-manager.js'
import type { RouteContext } from '../context.js'
import { JOB_MANAGER_METASPACE, STATE_BACKEND } from '../options.js'
import { type MetricGroup, metricGroup } from './metric-group.js'

// There is no JVM to measure. The sizes of an empty one are rounded from a real cluster's.
const MB = 2 ** 20
const IDLE_HEAP = { jobManager: 64 * MB, taskManager: 32 * MB }
const IDLE_METASPACE = 48 * MB
const HEAP_PER_JOB = MB / 16
const HEAP_PER_TASK = MB / 4
const METASPACE_PER_JOB = MB
export const SEGMENT_BYTES = 32 * 1024

export function keepsStateOffHeap(configuration: Configuration): boolean {
  return /rocksdb|forst/i.test(STATE_BACKEND.get(configuration))
}

/** What one job asks of one TaskManager. */
export interface JobUsage {
  tasks: number
  busyMsPerSecond: number
  heapStateBytes: number
  /** Such a backend reserves all the managed memory of the job's slots. */
  hasOffHeapState: boolean
}

function jvmMetrics(
  heap: { used: number; max: number },
  metaspace: { jobs: number; max: number },
): Record<string, string | number> {
  const heapUsed = Math.min(heap.max, Math.round(heap.used))
  const metaspaceUsed = Math.min(metaspace.max, IDLE_METASPACE + metaspace.jobs * METASPACE_PER_JOB)
  return {
    'Status.JVM.Memory.Heap.Used': heapUsed,
    'Status.JVM.Memory.Heap.Committed': heap.max,
    'Status.JVM.Memory.Heap.Max': heap.max,
    'Status.JVM.Memory.Metaspace.Used': metaspaceUsed,
    'Status.JVM.Memory.Metaspace.Committed': metaspaceUsed,
    'Status.JVM.Memory.Metaspace.Max': metaspace.max,
    'Status.JVM.Memory.NonHeap.Used': metaspaceUsed,
    'Status.JVM.Memory.NonHeap.Committed': metaspaceUsed,
    'Status.JVM.Memory.NonHeap.Max': -1,
    'Status.JVM.GarbageCollector.All.Count': 0,
    'Status.JVM.GarbageCollector.All.Time': 0,
    'Status.JVM.GarbageCollector.All.TimeMsPerSecond': javaDouble(0),
  }
}

export function jobManagerMetrics(context: RouteContext): MetricGroup {
  const { resourceManager, dispatcher, configuration } = context
  const jobs = dispatcher.countJobs().running
  return metricGroup({
    numRunningJobs: jobs,
    numRegisteredTaskManagers: resourceManager.taskManagerCount,
    taskSlotsTotal: resourceManager.totalSlots,
    taskSlotsAvailable: resourceManager.freeSlots,
    ...jvmMetrics(
      {
        used: IDLE_HEAP.jobManager + jobs * HEAP_PER_JOB,
        max: JOB_MANAGER_HEAP.get(configuration),
      },
      { jobs, max: JOB_MANAGER_METASPACE.get(configuration) },
    ),
  })
}

/** @param usage By the id of each job that has tasks there. */
export function taskManagerMetrics(
  { slots, numberOfSlots }: TaskManager,
  usage: ReadonlyMap<string, JobUsage>,
  configuration: Configuration,
): MetricGroup {
  const memory = taskManagerMemory(configuration)
  let heapUsed = IDLE_HEAP.taskManager
  let busyCores = 0
  for (const { tasks, heapStateBytes, busyMsPerSecond } of usage.values()) {
    heapUsed += tasks * HEAP_PER_TASK + heapStateBytes
    busyCores += busyMsPerSecond / 1000
  }
  const reserving = [...slots].filter(({ owner }) => usage.get(owner.jobId)?.hasOffHeapState)
  const cores = CPU_CORES.get(configuration) || numberOfSlots
  const segments = Math.floor(memory.networkMemory / SEGMENT_BYTES)
  return metricGroup({
    ...jvmMetrics(
      { used: heapUsed, max: memory.frameworkHeap + memory.taskHeap },
      { jobs: usage.size, max: memory.jvmMetaspace },
    ),
    'Status.JVM.CPU.Load': javaDouble(Math.min(1, busyCores / cores)),
    'Status.Flink.Memory.Managed.Total': memory.managedMemory,
    'Status.Flink.Memory.Managed.Used': Math.floor(
      (memory.managedMemory * reserving.length) / numberOfSlots,
    ),
    'Status.Shuffle.Netty.TotalMemory': segments * SEGMENT_BYTES,
    'Status.Shuffle.Netty.AvailableMemory': segments * SEGMENT_BYTES,
    'Status.Shuffle.Netty.UsedMemory': 0,
    'Status.Shuffle.Netty.TotalMemorySegments': segments,
    'Status.Shuffle.Netty.AvailableMemorySegments': segments,
    'Status.Shuffle.Netty.UsedMemorySegments': 0,
  })
}
