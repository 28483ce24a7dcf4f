/** Options that Flink has renamed: today's key, then the older ones that it still reads. */
const RENAMED: readonly (readonly string[])[] = [
  ['client.timeout', 'akka.client.timeout'],
  ['env.java.opts.all', 'env.java.opts'],
  [
    'execution.batch.adaptive.auto-parallelism.max-parallelism',
    'jobmanager.adaptive-batch-scheduler.max-parallelism',
  ],
  [
    'execution.checkpointing.aligned-checkpoint-timeout',
    'execution.checkpointing.alignment-timeout',
  ],
  [
    'execution.checkpointing.checkpoints-after-tasks-finish',
    'execution.checkpointing.checkpoints-after-tasks-finish.enabled',
  ],
  ['execution.checkpointing.create-subdir', 'state.checkpoints.create-subdir'],
  ['execution.checkpointing.dir', 'state.checkpoints.dir', 'state.backend.fs.checkpointdir'],
  ['execution.checkpointing.num-retained', 'state.checkpoints.num-retained'],
  [
    'execution.checkpointing.savepoint-dir',
    'state.savepoints.dir',
    'savepoints.state.backend.fs.dir',
  ],
  ['execution.checkpointing.storage', 'state.checkpoint-storage'],
  ['execution.checkpointing.unaligned.enabled', 'execution.checkpointing.unaligned'],
  ['execution.state-recovery.claim-mode', 'execution.savepoint-restore-mode'],
  ['execution.state-recovery.ignore-unclaimed-state', 'execution.savepoint.ignore-unclaimed-state'],
  ['execution.state-recovery.path', 'execution.savepoint.path'],
  [
    'high-availability.cluster-id',
    'high-availability.zookeeper.path.namespace',
    'recovery.zookeeper.path.namespace',
  ],
  [
    'high-availability.storageDir',
    'high-availability.zookeeper.storageDir',
    'recovery.zookeeper.storageDir',
  ],
  ['high-availability.type', 'recovery.mode', 'high-availability'],
  [
    'jobmanager.adaptive-scheduler.executing.cooldown-after-rescaling',
    'jobmanager.adaptive-scheduler.scaling-interval.min',
  ],
  [
    'jobmanager.adaptive-scheduler.submission.resource-stabilization-timeout',
    'jobmanager.adaptive-scheduler.resource-stabilization-timeout',
  ],
  [
    'jobmanager.adaptive-scheduler.submission.resource-wait-timeout',
    'jobmanager.adaptive-scheduler.resource-wait-timeout',
  ],
  ['jobmanager.execution.attempts-history-size', 'job-manager.max-attempts-history-size'],
  ['pipeline.operator-chaining.enabled', 'pipeline.operator-chaining'],
  ['rest.address', 'jobmanager.rpc.address'],
  ['rest.bind-address', 'web.address', 'jobmanager.web.address'],
  ['rest.port', 'web.port'],
  ['restart-strategy.type', 'restart-strategy'],
  ['state.backend.type', 'state.backend'],
  ['state.changelog.enabled', 'state.backend.changelog.enabled'],
  [
    'state.changelog.periodic-materialize.interval',
    'state.backend.changelog.periodic-materialize.interval',
  ],
  ['state.changelog.storage', 'state.backend.changelog.storage'],
  ['taskmanager.memory.managed.size', 'taskmanager.memory.size'],
  ['taskmanager.memory.network.fraction', 'taskmanager.network.memory.fraction'],
  ['taskmanager.memory.network.max', 'taskmanager.network.memory.max'],
  ['taskmanager.memory.network.min', 'taskmanager.network.memory.min'],
  ['taskmanager.registration.timeout', 'taskmanager.maxRegistrationDuration'],
  ['web.access-control-allow-origin', 'jobmanager.web.access-control-allow-origin'],
  ['web.checkpoints.history', 'jobmanager.web.checkpoints.history'],
  ['web.log.path', 'jobmanager.web.log.path'],
  ['web.refresh-interval', 'jobmanager.web.refresh-interval'],
  ['web.submit.enable', 'jobmanager.web.submit.enable'],
  ['web.upload.dir', 'jobmanager.web.upload.dir'],
]

const NAMES = new Map(RENAMED.flatMap((names) => names.map((name) => [name, names] as const)))

/** Every key of the option that has this one, in the order in which they are read. */
export function namesOf(key: string): readonly string[] {
  return NAMES.get(key) ?? [key]
}
