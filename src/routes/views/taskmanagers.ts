import { FLINK_RELEASES } from '../../core/flink-version.js'
import { CPU_CORES, type TaskManagerMemory, taskManagerMemory } from '../../taskmanager/memory.js'
import type { TaskManager } from '../../taskmanager/resource-manager.js'
import type { RouteContext } from '../context.js'
import { metricStore } from '../metrics/metric-store.js'
import { SEGMENT_BYTES } from '../metrics/process-metrics.js'
import { Empty, fields, Id, named, only, type Static, Type } from '../schema.js'

const MB = 2 ** 20

const ResourceProfile = named(
  'ResourceProfile',
  Type.Object({
    cpuCores: Type.Number(),
    taskHeapMemory: Type.Integer(),
    taskOffHeapMemory: Type.Integer(),
    managedMemory: Type.Integer(),
    networkMemory: Type.Integer(),
    extendedResources: Empty,
  }),
)

const INFO_FIELDS = {
  id: Type.String(),
  path: Type.String(),
  dataPort: Type.Integer(),
  jmxPort: Type.Integer(),
  timeSinceLastHeartbeat: Type.Integer({ description: 'A time, despite its name.' }),
  slotsNumber: Type.Integer(),
  freeSlots: Type.Integer(),
  totalResource: ResourceProfile,
  freeResource: ResourceProfile,
  hardware: fields(['cpuCores', 'physicalMemory', 'freeMemory', 'managedMemory'], Type.Integer()),
  memoryConfiguration: fields(
    [
      'frameworkHeap',
      'taskHeap',
      'frameworkOffHeap',
      'taskOffHeap',
      'networkMemory',
      'managedMemory',
      'jvmMetaspace',
      'jvmOverhead',
      'totalFlinkMemory',
      'totalProcessMemory',
    ],
    Type.Integer(),
  ),
}

export const TaskManagerInfo = Type.Object(INFO_FIELDS)

/** What only a JVM could measure, and so is 0. */
const UNMEASURED = {
  directCount: 0,
  directUsed: 0,
  directMax: 0,
  mappedCount: 0,
  mappedUsed: 0,
  mappedMax: 0,
  nettyShuffleMemorySegmentsUsed: 0,
  nettyShuffleMemoryUsed: 0,
}

const MetricsInfo = Type.Object({
  ...fields(Object.keys(UNMEASURED) as (keyof typeof UNMEASURED)[], Type.Integer()).properties,
  heapUsed: Type.Integer(),
  heapCommitted: Type.Integer(),
  nonHeapUsed: Type.Integer(),
  nonHeapCommitted: Type.Integer(),
  heapMax: Type.Integer(),
  nonHeapMax: Type.Integer(),
  nettyShuffleMemorySegmentsAvailable: Type.Integer(),
  nettyShuffleMemorySegmentsTotal: Type.Integer(),
  nettyShuffleMemoryAvailable: Type.Integer(),
  nettyShuffleMemoryTotal: Type.Integer(),
  memorySegmentsAvailable: only('1.20', Type.Integer()),
  memorySegmentsTotal: only('1.20', Type.Integer()),
  garbageCollectors: Type.Array(
    Type.Object({ name: Type.String(), count: Type.Integer(), time: Type.Integer() }),
  ),
})

export const TaskManagerDetails = Type.Object({
  ...INFO_FIELDS,
  allocatedSlots: Type.Array(Type.Object({ jobId: Id, resource: ResourceProfile })),
  metrics: MetricsInfo,
})

/** Makes the views of a cluster's TaskManagers, which all have the same memory. */
export class TaskManagerViews {
  readonly #context: RouteContext
  readonly #memory: TaskManagerMemory
  readonly #cpuCores: number | undefined

  constructor(context: RouteContext) {
    this.#context = context
    this.#memory = taskManagerMemory(context.configuration)
    this.#cpuCores = CPU_CORES.get(context.configuration)
  }

  info(taskManager: TaskManager): Static<typeof TaskManagerInfo> {
    const { id, rpcPort, dataPort, numberOfSlots, silentSince, slots } = taskManager
    const memory = this.#memory
    const freeSlots = numberOfSlots - slots.size
    return {
      id,
      path: `pekko.tcp://flink@127.0.0.1:${rpcPort}/user/rpc/taskmanager_0`,
      dataPort,
      jmxPort: -1,
      timeSinceLastHeartbeat: silentSince ?? this.#context.clock.now(),
      slotsNumber: numberOfSlots,
      freeSlots,
      totalResource: this.#resources(taskManager, numberOfSlots),
      freeResource: this.#resources(taskManager, freeSlots),
      hardware: {
        cpuCores: Math.ceil(this.#cpuCores ?? numberOfSlots),
        physicalMemory: memory.totalProcessMemory,
        freeMemory: memory.frameworkHeap + memory.taskHeap,
        managedMemory: memory.managedMemory,
      },
      memoryConfiguration: memory,
    }
  }

  details(taskManager: TaskManager): Static<typeof TaskManagerDetails> {
    const { frameworkHeap, taskHeap, networkMemory } = this.#memory
    const resource = this.#resources(taskManager, 1)
    const segments = Math.floor(networkMemory / SEGMENT_BYTES)
    const legacySegments = FLINK_RELEASES[this.#context.flinkVersion].deprecatedFields
      ? segments
      : undefined
    const metrics = metricStore(this.#context).taskManager(taskManager.id)
    const jvm = (name: string): number => Number(metrics?.get(`Status.JVM.Memory.${name}`) ?? 0)
    return {
      ...this.info(taskManager),
      allocatedSlots: [...taskManager.slots].map(({ owner }) => ({ jobId: owner.jobId, resource })),
      metrics: {
        ...UNMEASURED,
        heapUsed: jvm('Heap.Used'),
        heapCommitted: jvm('Heap.Committed'),
        nonHeapUsed: jvm('NonHeap.Used'),
        nonHeapCommitted: jvm('NonHeap.Committed'),
        heapMax: frameworkHeap + taskHeap,
        nonHeapMax: -1,
        nettyShuffleMemorySegmentsAvailable: segments,
        nettyShuffleMemorySegmentsTotal: segments,
        nettyShuffleMemoryAvailable: segments * SEGMENT_BYTES,
        nettyShuffleMemoryTotal: segments * SEGMENT_BYTES,
        memorySegmentsAvailable: legacySegments,
        memorySegmentsTotal: legacySegments,
        garbageCollectors: [],
      },
    }
  }

  /** The share of that many slots, with memory in mebibytes. */
  #resources({ numberOfSlots }: TaskManager, slots: number): Static<typeof ResourceProfile> {
    const { taskHeap, taskOffHeap, managedMemory, networkMemory } = this.#memory
    const share = (bytes: number): number => Math.floor(((bytes / MB) * slots) / numberOfSlots)
    return {
      cpuCores: ((this.#cpuCores ?? numberOfSlots) * slots) / numberOfSlots,
      taskHeapMemory: share(taskHeap),
      taskOffHeapMemory: share(taskOffHeap),
      managedMemory: share(managedMemory),
      networkMemory: share(networkMemory),
      extendedResources: {},
    }
  }
}
