/** The line of Flink whose routes, fields and words a cluster answers in. */
export type FlinkVersion = '2.2' | '1.20'

export const DEFAULT_FLINK_VERSION: FlinkVersion = '2.2'

/** All that differs between the lines. Other code asks for a trait, and compares no versions. */
interface FlinkRelease {
  readonly version: string
  readonly commit: string
  readonly commitTime: string
  /** What its client uploads. A server that expects a StreamGraph reads a JobGraph too. */
  readonly uploads: 'StreamGraph' | 'JobGraph'
  /** The newest `_metadata` version that it reads. */
  readonly newestMetadata: number
  /** Keys that only the other release reads. */
  readonly unreadOptions: RegExp
  readonly readsIsoDurations: boolean
  /** `Ng`, as a value of `jobmanager.scheduler`. */
  readonly readsNgScheduler: boolean
  readonly readsFlinkConfYaml: boolean
  /** Whether `standalone-job` takes `--host` and `--webui-port`. */
  readonly hasAddressFlags: boolean
  /** Marks all operators below a blocking one as blocking, and not only those directly below. */
  readonly blocksAllBelow: boolean
  /** Makes a dynamic job's vertices as it goes, and reports the operators that are pending. */
  readonly incrementalGraphs: boolean
  /** Waits for more slots while the job runs, and not once it has stopped it. */
  readonly rescalesOnTrigger: boolean
  /** Sets up a job's storage from the cluster's options, unless the job names the kind. */
  readonly storageFromCluster: boolean
  /** Refuses to rescale in-flight data over a fixed edge, even if that edge holds none. */
  readonly refusesEmptyFixedEdges: boolean
  /** Whether a source's own records count as read. */
  readonly countsSourceInput: boolean
  /** Names of a job's metrics that only the other release has. */
  readonly absentMetrics: readonly string[]
  /** Whether REST messages have the fields that 2.0 removed, such as `host` and `programArgs`. */
  readonly deprecatedFields: boolean
  /** By the start, latest first, or by a hash that changes with a job's status. */
  readonly jobOrder: 'start' | 'hash'
  /** The plan of a job whose graph is not there. */
  readonly emptyPlan: object
  readonly coordinatorsBy: 'uid' | 'id'
  readonly readsClientHeartbeat: boolean
}

export const FLINK_RELEASES: Readonly<Record<FlinkVersion, FlinkRelease>> = {
  '2.2': {
    version: '2.2.0',
    commit: '5a33689',
    commitTime: '2025-11-27T02:56:12+01:00',
    uploads: 'StreamGraph',
    newestMetadata: 6,
    unreadOptions:
      /^(jobmanager\.adaptive-scheduler\.(min-parallelism-increase|scaling-interval\.max)|execution\.checkpointing\.force|security\.ssl\.enabled)$/,
    readsIsoDurations: true,
    readsNgScheduler: false,
    readsFlinkConfYaml: false,
    hasAddressFlags: false,
    blocksAllBelow: true,
    incrementalGraphs: true,
    rescalesOnTrigger: true,
    storageFromCluster: false,
    refusesEmptyFixedEdges: false,
    countsSourceInput: true,
    absentMetrics: ['fullRestarts'],
    deprecatedFields: false,
    jobOrder: 'start',
    emptyPlan: { jid: '', name: '', type: '', nodes: [] },
    coordinatorsBy: 'uid',
    readsClientHeartbeat: true,
  },
  '1.20': {
    version: '1.20.1',
    commit: 'cb1e7b5',
    commitTime: '2025-01-28T23:32:02+01:00',
    uploads: 'JobGraph',
    newestMetadata: 4,
    unreadOptions: /^jobmanager\.adaptive-scheduler\.(submission|executing|rescale-trigger)\./,
    readsIsoDurations: false,
    readsNgScheduler: true,
    readsFlinkConfYaml: true,
    hasAddressFlags: true,
    blocksAllBelow: false,
    incrementalGraphs: false,
    rescalesOnTrigger: false,
    storageFromCluster: true,
    refusesEmptyFixedEdges: true,
    countsSourceInput: false,
    absentMetrics: [
      'numRescales',
      'allSubTasksRunningOrFinishedTime',
      'lastCheckpointCompletedTimestamp',
      'lastCheckpointMetadataSize',
    ],
    deprecatedFields: true,
    jobOrder: 'hash',
    emptyPlan: {},
    coordinatorsBy: 'id',
    readsClientHeartbeat: false,
  },
}

export const FLINK_VERSIONS = Object.keys(FLINK_RELEASES) as FlinkVersion[]

/** The line that stands for a release such as `1.19.2`. */
export function versionOfRelease(release: string): FlinkVersion {
  return release.startsWith('1.') ? '1.20' : '2.2'
}

/** The line whose client sends such an upload. What was not uploaded gets the default. */
export function versionOfUpload(uploadedAs: FlinkRelease['uploads'] | undefined): FlinkVersion {
  return uploadedAs === 'JobGraph' ? '1.20' : DEFAULT_FLINK_VERSION
}
