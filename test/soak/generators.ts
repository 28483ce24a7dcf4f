import { EVENTS } from '../../src/api/fault-rule.js'
import { Random } from '../../src/core/random.js'

export class Dice extends Random {
  chance(probability: number) {
    return this.next() < probability
  }

  pick<T>(items: readonly T[]): T {
    return items[this.between(0, items.length - 1)]!
  }

  /** For spreading into an object. */
  maybe<T extends object>(probability: number, fields: T): Partial<T> {
    return this.chance(probability) ? fields : {}
  }
}

export const DELAYS = [0, 1, 500, 1000, 7000, 30_000, 120_000]

export function clusterOptions(dice: Dice) {
  return {
    taskManagers: dice.between(0, 4),
    slots: dice.between(1, 4),
    flinkVersion: dice.pick(['2.2', '1.20'] as const),
    configuration: {
      ...dice.maybe(0.4, { 'jobmanager.scheduler': 'adaptive' }),
      ...dice.maybe(0.25, { 'sim.lags': 'flink' }),
      ...dice.maybe(0.3, { 'slot.request.timeout': '20 s' }),
      ...dice.maybe(0.3, { 'slot.idle.timeout': '1 s' }),
      ...dice.maybe(0.2, { 'jobmanager.execution.failover-strategy': 'full' }),
      'jobstore.expiration-time': dice.pick(['60', '1000000']),
    },
  }
}

function restartOptions(dice: Dice): Record<string, string> {
  const type = dice.pick([
    'none',
    'fixed-delay',
    'fixed-delay',
    'failure-rate',
    'exponential-delay',
  ])
  return {
    'restart-strategy.type': type,
    'restart-strategy.fixed-delay.attempts': dice.pick(['1', '5', '100']),
    'restart-strategy.fixed-delay.delay': dice.pick(['0 s', '1 s', '20 s']),
    'restart-strategy.failure-rate.max-failures-per-interval': '4',
  }
}

function checkpointOptions(dice: Dice): Record<string, string> {
  const options = {
    interval: dice.pick(['3 s', '20 s', '2 min']),
    ...dice.maybe(0.5, { timeout: '10 s' }),
    ...dice.maybe(0.5, { 'tolerable-failed-checkpoints': '2' }),
    ...dice.maybe(0.2, { 'max-concurrent-checkpoints': '3' }),
    ...dice.maybe(0.2, { 'min-pause': '5 s' }),
    ...dice.maybe(0.15, { 'unaligned.enabled': 'true' }),
    ...dice.maybe(0.1, { 'checkpoints-after-tasks-finish': 'false' }),
    ...dice.maybe(0.1, { dir: 's3://bucket/checkpoints', 'num-retained': '2' }),
  }
  return Object.fromEntries(
    Object.entries(options).map(([key, value]) => [`execution.checkpointing.${key}`, value]),
  )
}

function randomNodes(dice: Dice, isBatch: boolean) {
  const nodes: any[] = []
  const bounded = isBatch ? 1 : dice.pick([0, 0, 0.5, 1])
  for (let id = 1, count = dice.between(1, 6); id <= count; id++) {
    const inputs = id === 1 || dice.chance(0.15) ? [] : [dice.pick(nodes), dice.pick(nodes)]
    const producers = [...new Set(inputs.slice(0, dice.pick([1, 1, 2])))]
    const parallelism = (dice.chance(0.5) && producers[0]?.parallelism) || dice.between(1, 4)
    const predecessors = producers.map((producer) => ({
      id: producer.id,
      ship_strategy: dice.pick([
        ...(producer.parallelism === parallelism ? ['FORWARD', 'FORWARD'] : []),
        ...['HASH', 'RESCALE', 'REBALANCE', 'BROADCAST'],
      ]),
    }))
    nodes.push({
      id,
      type: `op${id}`,
      uid: `op${id}`,
      parallelism,
      predecessors,
      chainingStrategy: dice.pick(['ALWAYS', 'NEVER']),
      keyed: predecessors[0]?.ship_strategy === 'HASH',
      ...dice.maybe(0.15, { slotSharingGroup: 'other' }),
      ...dice.maybe(0.05, { blockingOutput: true }),
      ...(producers.length === 0 && { bounded: dice.chance(bounded), chainingStrategy: 'NEVER' }),
    })
  }
  return nodes
}

/** A `hardy` job is never given up on, so that it meets many faults at once. */
export function randomPlan(dice: Dice, jobName: string, hardy: boolean) {
  const isBatch = dice.chance(0.3)
  const nodes = randomNodes(dice, isBatch)
  const sources = nodes.filter(({ predecessors }) => predecessors.length === 0)
  const load = sources.map(({ uid, bounded }) => [
    uid,
    {
      capacity: 100,
      ...(bounded ? { backlog: dice.pick([0, 500, 3000, 20_000]) } : { rate: 150 }),
    },
  ])
  return {
    jobName,
    jobType: isBatch ? 'BATCH' : 'STREAMING',
    nodes,
    load: Object.fromEntries(load),
    configuration: {
      ...(dice.chance(0.85) && restartOptions(dice)),
      ...(hardy && {
        'restart-strategy.type': 'fixed-delay',
        'restart-strategy.fixed-delay.attempts': '10000',
      }),
      ...(!isBatch && dice.chance(0.75) && checkpointOptions(dice)),
    },
  }
}

const TASK_EFFECTS = [
  ...['fail-task', 'fail-task', 'fail-after-stop'],
  ...['decline-checkpoint', 'time-out-checkpoint', 'decline-savepoint', 'time-out-savepoint'],
]
const JOB_EFFECTS = ['fail-initialization', 'fail-checkpoint', 'fail-savepoint']

export function randomRule(dice: Dice, jobNames: readonly string[]) {
  const job = dice.maybe(jobNames.length > 0 ? 0.5 : 0, { jobName: dice.pick(jobNames) })
  const task = {
    ...job,
    ...dice.maybe(0.3, { vertex: `op${dice.between(1, 3)}` }),
    ...dice.maybe(0.3, { subtask: dice.between(0, 2) }),
  }
  const count = {
    times: dice.pick([1, 1, 2, 5]),
    ...dice.maybe(0.2, { probability: 0.5 }),
    ...dice.maybe(0.3, { after: dice.pick(DELAYS) }),
  }
  const duration = dice.maybe(0.6, { duration: dice.pick(DELAYS) })
  const every = dice.pick([500, 1000, 7000, 30_000])
  const onTasks = { effect: dice.pick(TASK_EFFECTS), ...task }
  const jobState = dice.pick(['INITIALIZING', 'CANCELLING', 'RESTARTING'])
  const taskState = dice.pick(['DEPLOYING', 'TASK_INITIALIZING', 'SAVEPOINT', 'CHECKPOINT'])
  const loss = {
    effect: 'lose-taskmanager',
    ...job,
    every,
    detection: dice.pick(['immediate', 'heartbeat']),
    ...dice.maybe(0.7, { replaceAfter: dice.pick(DELAYS) }),
  }
  const restart = {
    effect: 'restart-jobmanager',
    every,
    keepJobs: dice.chance(0.85),
    downtime: dice.pick([0, 0, 5000]),
  }
  const rule = dice.pick([
    ...[onTasks, onTasks, onTasks, loss, loss, restart],
    { effect: 'fail-task', ...task, every },
    { effect: dice.pick(JOB_EFFECTS), ...job },
    { effect: 'hold', state: jobState, ...job, ...duration },
    { effect: 'hold', state: taskState, ...task, ...duration },
    { effect: 'hold', state: taskState, ...task, ...duration },
    dice.pick([
      { effect: 'fail-disposal' },
      { effect: 'status', status: 503, request: { path: '*' } },
    ]),
  ])
  const when = dice.maybe(0.15, { when: dice.pick(EVENTS) })
  return { ...rule, ...count, ...when, ...dice.maybe(0.15, { for: dice.pick([500, 20_000]) }) }
}
