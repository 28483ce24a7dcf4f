import { type Configuration, decimal, memorySize, option } from '../core/configuration.js'

const MB = 2 ** 20

/** In bytes, under the names of Flink's `memoryConfiguration`. */
export interface TaskManagerMemory {
  readonly frameworkHeap: number
  readonly taskHeap: number
  readonly frameworkOffHeap: number
  readonly taskOffHeap: number
  readonly networkMemory: number
  readonly managedMemory: number
  readonly jvmMetaspace: number
  readonly jvmOverhead: number
  readonly totalFlinkMemory: number
  readonly totalProcessMemory: number
}

/** Flink's default is one core for each slot. */
export const CPU_CORES = option('taskmanager.cpu.cores', decimal(0), undefined)

/** The size in the `config.yaml` that Flink ships. */
const DEFAULT_PROCESS_SIZE = 1728 * MB

const clamp = (value: number, min: number, max: number): number =>
  Math.floor(Math.min(Math.max(value, min), max))

/**
 * How Flink would divide a TaskManager's memory under these options. It starts from the task heap
 * and managed sizes if both are set, else from the Flink size, else from the process size. The
 * numbers are only shown: nothing is reserved or limited.
 */
export function taskManagerMemory(configuration: Configuration): TaskManagerMemory {
  const size = <D extends number | undefined>(name: string, byDefault: D): number | D =>
    option(`taskmanager.memory.${name}`, memorySize, byDefault).get(configuration)
  const fraction = (name: string, byDefault: number): number =>
    option(`taskmanager.memory.${name}.fraction`, decimal(0, 0.99), byDefault).get(configuration)
  const frameworkHeap = size('framework.heap.size', 128 * MB)
  const frameworkOffHeap = size('framework.off-heap.size', 128 * MB)
  const taskOffHeap = size('task.off-heap.size', 0)
  const jvmMetaspace = size('jvm-metaspace.size', 256 * MB)
  const fixed = frameworkHeap + frameworkOffHeap + taskOffHeap

  const network = (bytes: number): number =>
    clamp(bytes, size('network.min', 64 * MB), size('network.max', Number.MAX_SAFE_INTEGER))
  const overhead = (bytes: number): number =>
    clamp(bytes, size('jvm-overhead.min', 192 * MB), size('jvm-overhead.max', 1024 * MB))
  const networkShare = fraction('network', 0.1)
  const overheadShare = fraction('jvm-overhead', 0.1)

  const statedHeap = size('task.heap.size', undefined)
  const statedManaged = size('managed.size', undefined)
  let flink = size('flink.size', undefined)
  if (flink === undefined && statedHeap !== undefined && statedManaged !== undefined) {
    const others = fixed + statedHeap + statedManaged
    flink = others + network((others * networkShare) / (1 - networkShare))
  }
  let process = size('process.size', undefined)
  if (flink === undefined) {
    process ??= DEFAULT_PROCESS_SIZE
    flink = Math.max(0, process - jvmMetaspace - overhead(process * overheadShare))
  }
  const others = flink + jvmMetaspace
  process ??= others + overhead((others * overheadShare) / (1 - overheadShare))

  const managedMemory = statedManaged ?? Math.floor(flink * fraction('managed', 0.4))
  const rest = Math.max(0, flink - fixed - managedMemory)
  const taskHeap = statedHeap ?? Math.max(0, rest - network(flink * networkShare))
  return {
    frameworkHeap,
    taskHeap,
    frameworkOffHeap,
    taskOffHeap,
    networkMemory: Math.max(0, rest - taskHeap),
    managedMemory,
    jvmMetaspace,
    jvmOverhead: Math.max(0, process - others),
    totalFlinkMemory: flink,
    totalProcessMemory: process,
  }
}
