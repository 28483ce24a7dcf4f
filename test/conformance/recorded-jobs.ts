import type { Plan } from '../../src/graph/plan.js'

// The Java program behind the recordings, as plans: numbers, an optional step that throws, a keyed
// count and a sink. Its first argument picks the variant, and each KEY=VALUE is an option.

const RECORDS_A_SECOND = 100
/** The "fail" variants throw on their 150th record, and "bounded" has 200. */
export const FAILS_AFTER_MS = (150 / RECORDS_A_SECOND) * 1000
export const ENDS_AFTER_MS = (200 / RECORDS_A_SECOND) * 1000
export const FAILURE = { exception: 'java.lang.IllegalStateException', message: 'boom' }

/** What `main` throws when its first argument is missing, or is no variant. */
export const mainFailure = (name?: string) =>
  name === undefined
    ? {
        exception: 'java.lang.ArrayIndexOutOfBoundsException',
        message: 'Index 0 out of bounds for length 0',
      }
    : { exception: 'java.lang.IllegalArgumentException', message: `Unknown job: ${name}` }

const ENDLESS = { 'parallelism.default': '2', 'execution.checkpointing.interval': '2 s' }

const VARIANTS: Record<string, Record<string, string>> = {
  bounded: {},
  endless: ENDLESS,
  'endless-new-uid': ENDLESS,
  fail: { 'restart-strategy.type': 'none' },
  'fail-default': {},
  'fail-restart': {
    'restart-strategy.type': 'fixed-delay',
    'restart-strategy.fixed-delay.attempts': '2',
    'restart-strategy.fixed-delay.delay': '3 s',
  },
  'too-wide': { 'parallelism.default': '16' },
}

export const isVariant = (name: string | undefined) => name !== undefined && name in VARIANTS

export function recordedPlan([name = '', ...args]: string[], durationMs: number): Plan {
  const options = args.map((arg) => [arg.slice(0, arg.indexOf('=')), arg.replace(/^.*?=/, '')])
  const configuration = {
    'parallelism.default': '1',
    ...VARIANTS[name],
    ...(name === 'bounded' && { 'sim.job.duration': `${durationMs} ms` }),
    ...Object.fromEntries(options),
  }
  const isBatch = configuration['execution.runtime-mode'] === 'BATCH'
  const steps = [
    { type: 'Source: numbers', uid: 'numbers', bounded: name === 'bounded' },
    ...(name.startsWith('fail') ? [{ type: 'explode', uid: 'explode' }] : []),
    { type: 'count', uid: name.endsWith('new-uid') ? 'count-2' : 'count', keyed: true },
    { type: 'discard: Writer', uid: 'discard' },
  ]
  const nodes = steps.map((step, id) => ({
    id,
    parallelism: isBatch ? -1 : Number(configuration['parallelism.default']),
    ...step,
    ...(id > 0 && {
      predecessors: [{ id: id - 1, ship_strategy: 'keyed' in step ? 'HASH' : 'FORWARD' }],
    }),
  }))
  return { jobName: name, configuration, nodes, load: { numbers: { rate: RECORDS_A_SECOND } } }
}

/** The job that Flink's autoscaler was watched on. */
export const BUSY_PLAN: Plan = {
  jobName: 'busy',
  configuration: { 'pipeline.max-parallelism': '120', 'execution.checkpointing.interval': '2 s' },
  nodes: [
    { id: 1, type: 'Source: arrivals', uid: 'arrivals', parallelism: 1, maxParallelism: 1 },
    {
      id: 2,
      type: 'work',
      uid: 'work',
      parallelism: 1,
      predecessors: [{ id: 1, ship_strategy: 'REBALANCE' }],
    },
    {
      id: 3,
      type: 'discard: Writer',
      uid: 'discard',
      parallelism: 1,
      predecessors: [{ id: 2, ship_strategy: 'FORWARD' }],
    },
  ],
  load: { arrivals: { rate: 250 }, work: { capacity: 95 } },
}
