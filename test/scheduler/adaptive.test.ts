import t from 'tap'
import { rootCause } from '../../src/core/errors.js'
import { fixedDelay, pipeline, scriptedCluster } from '../support/scripted-cluster.js'

const adaptive = { 'jobmanager.scheduler': 'adaptive' }

function start(t: any, plan: any, options: any = {}) {
  const configuration = { ...adaptive, ...options.configuration }
  const cluster = scriptedCluster(t, { taskManagers: 1, ...options, configuration })
  const job = cluster.submit(plan)
  const ids = job.view.jobGraph!.vertices.map(({ id }) => id)
  const put = (requirements: any) => {
    cluster.dispatcher.updateJobResourceRequirements(job.id, requirements)
    cluster.clock.settle()
  }
  const ask = (upperBound: number, lowerBound = 1) =>
    put(Object.fromEntries(ids.map((id) => [id, { lowerBound, upperBound }])))
  const widths = () => job.view.vertices.map(({ parallelism }) => parallelism)
  return { ...cluster, job, ids, put, ask, widths }
}

t.test('short of slots, it waits 10 s as CREATED and then runs on what there is', async (t) => {
  const { job, clock, widths } = start(t, pipeline([16, 2]))
  clock.advance(9999)
  t.match(job.view, { status: 'CREATED', waitingReason: /wants 16 slots, has 4/ })
  clock.advance(1)
  t.same([job.status, ...widths()], ['RUNNING', 4, 2])
})

t.test('with no slots it fails after five minutes, and lists no exception', async (t) => {
  const { job, clock } = start(t, pipeline([1]), { taskManagers: 0 })
  clock.advance(300_000)
  t.same([job.statuses, job.view.exceptionHistory], ['INITIALIZING CREATED FAILED', []])
  t.match(rootCause(job.view.failure!).className, /NoResourceAvailableException$/)
})

t.test('slot sharing groups share the slots evenly, up to what each can use', async (t) => {
  const plan = pipeline([1, 8, 8])
  plan.nodes.forEach((node: any, index: number) => {
    node.slotSharingGroup = `g${index}`
  })
  const { clock, widths } = start(t, plan, { slots: 8 })
  clock.advance(10_000)
  t.same(widths(), [1, 3, 4])
})

t.test('a rescale waits for the cooldown and the next checkpoint, and restores it', async (t) => {
  const configuration = { 'execution.checkpointing.interval': '7 s' }
  const { job, clock, ask, widths } = start(t, pipeline([2, 2], { configuration }))
  clock.advance(20_000)
  ask(3)
  clock.advance(9999)
  const before = job.stats.latestCompleted!.id
  t.same(widths(), [2, 2])
  clock.advance(7001)
  t.equal(job.statuses, 'INITIALIZING CREATED RUNNING RESTARTING CREATED RUNNING')
  t.equal(job.states[0], 'RUNNING#1 RUNNING#1 RUNNING#0')
  t.equal(job.tasks.deployments[1]!.restored?.checkpointId, before + 1)
  t.match(job.view, { numRestarts: 1, numRescales: 1, exceptionHistory: { length: 0 } })
})

t.test(
  'short of slots for a rescale, 2.2 runs on for a minute and 1.20 stops to wait',
  async (t) => {
    const story = (flinkVersion: string) => {
      const { job, clock, ask, widths } = start(t, pipeline([2]), { flinkVersion })
      clock.advance(30_000)
      const asked = clock.now()
      ask(16)
      clock.advance(100_000)
      const changes = job.view.statusHistory.slice(3)
      return [
        ...changes.map(({ status, timestamp }) => `${status} ${timestamp - asked}`),
        ...widths(),
      ]
    }
    t.same(story('2.2'), ['RESTARTING 60000', 'CREATED 60000', 'RUNNING 60000', 4])
    t.same(story('1.20'), ['RESTARTING 0', 'CREATED 0', 'RUNNING 10000', 4])
  },
)

const ADAPTIVE = 'jobmanager.adaptive-scheduler'
/** A job whose first checkpoint is an hour away. */
const seldom = (widths: number[]) =>
  pipeline(widths, {
    configuration: {
      'execution.checkpointing.interval': '1 h',
      'execution.checkpointing.min-pause': '1 h',
    },
  })

/** Seconds from the job's start to its first rescale, when it is asked for each width at its second. */
function rescaledAt(t: any, flinkVersion: string, options: object, asks: [number, number][]) {
  const configuration = Object.fromEntries(
    Object.entries(options).map(([key, value]) => [`${ADAPTIVE}.${key}`, value]),
  )
  const { job, clock, ask } = start(t, seldom([2]), { flinkVersion, configuration })
  const started = clock.now()
  for (const [second, width] of asks) {
    clock.advance(started + second * 1000 - clock.now())
    ask(width)
  }
  clock.advance(1_000_000)
  const restart = job.view.statusHistory.find(({ status }) => status === 'RESTARTING')
  return restart && (restart.timestamp - started) / 1000
}

t.test("2.2's max delay and stabilization count from the change", async (t) => {
  const delay = (seconds: number) => ({ 'rescale-trigger.max-delay': `${seconds} s` })
  t.equal(rescaledAt(t, '2.2', delay(20), [[5, 3]]), 30, 'over before the cooldown is')
  t.equal(rescaledAt(t, '2.2', delay(40), [[5, 3]]), 45)
  t.equal(rescaledAt(t, '2.2', delay(40), [[100, 3]]), 140)
  t.equal(rescaledAt(t, '2.2', delay(40), [[5, 16]]), 65, 'short of slots')
  t.equal(rescaledAt(t, '2.2', delay(90), [[5, 16]]), 95)
  t.equal(
    rescaledAt(t, '2.2', delay(40), [
      [5, 3],
      [6, 2],
    ]),
    undefined,
    'taken back',
  )
})

t.test('on 2.2 a savepoint sets off a pending rescale, but not in the cooldown', async (t) => {
  const { job, clock, ask, widths } = start(t, seldom([2]))
  ask(3)
  job.savepoint('s3://b/s')
  clock.advance(60_000)
  t.same(widths(), [2])
  const outcome = job.savepoint('s3://b/s')
  clock.advance(1000)
  t.same([outcome().status, ...widths()], ['COMPLETED', 3])
})

t.test('1.20 waits for the cooldown alone, and wants the minimal increase', async (t) => {
  const two = { 'min-parallelism-increase': '2' }
  t.equal(rescaledAt(t, '1.20', {}, [[5, 3]]), 30)
  t.equal(rescaledAt(t, '1.20', {}, [[100, 3]]), 100)
  t.equal(rescaledAt(t, '1.20', two, [[100, 3]]), undefined)
  t.equal(rescaledAt(t, '1.20', two, [[100, 4]]), 100)
  t.equal(rescaledAt(t, '1.20', two, [[100, 1]]), 100, 'shrinking needs no minimum')
  const forced = { ...two, 'scaling-interval.max': '2 min' }
  t.equal(rescaledAt(t, '1.20', forced, [[200, 3]]), 200)
  t.equal(rescaledAt(t, '1.20', forced, [[100, 3]]), 150, 'as the check after the cooldown set it')
  t.throws(() => rescaledAt(t, '1.20', { 'scaling-interval.max': '30 s' }, []), /must be greater/)
})

t.test("neither release reads the other's own options", async (t) => {
  t.equal(rescaledAt(t, '1.20', { 'executing.cooldown-after-rescaling': '1 s' }, [[5, 3]]), 30)
  const old = { 'scaling-interval.max': '1 s', 'min-parallelism-increase': '9' }
  t.equal(rescaledAt(t, '2.2', { ...old, 'rescale-trigger.max-delay': '0' }, [[40, 16]]), 100)
  t.equal(rescaledAt(t, '2.2', { 'max-delay-for-scale-trigger': '1 s' }, [[5, 3]]), undefined)
})

t.test('it keeps running below a lower bound that it cannot meet', async (t) => {
  const { job, clock, ask, widths } = start(t, pipeline([2]))
  ask(8, 8)
  clock.advance(600_000)
  t.same([job.status, job.view.numRescales, ...widths()], ['RUNNING', 0, 2])
})

t.test(
  'it shrinks when a TaskManager dies, grows when one comes, and returns spare slots',
  async (t) => {
    const plan = pipeline([8, 8], { configuration: fixedDelay(1) })
    const { job, clock, kill, resources, widths, ask } = start(t, plan, { taskManagers: 2 })
    kill(0)
    clock.advance(11_000)
    t.same([job.status, ...widths()], ['RUNNING', 4, 4])
    resources.addTaskManager()
    clock.advance(30_000)
    t.same(widths(), [8, 8])
    ask(1)
    clock.advance(80_000)
    t.same([...widths(), resources.freeSlots], [1, 1, 7])
  },
)

t.test('reactive mode takes every slot and no requirements', async (t) => {
  const { ask, widths, clock } = start(t, pipeline([1]), {
    configuration: { 'scheduler-mode': 'reactive' },
  })
  clock.settle()
  t.same(widths(), [4])
  t.throws(() => ask(2), /reactive mode/)
})

t.test("bad requirements are refused in Flink's words and change nothing", async (t) => {
  const { job, ids, ask, put, dispatcher } = start(t, pipeline([2]))
  const [id] = ids
  const refused = (action: () => void, message: string) => t.throws(action, { message })
  refused(
    () => ask(2, 3),
    `The requested lower bound [3] for job vertex [${id}] is higher than the upper bound [2].`,
  )
  refused(
    () => ask(2, 0),
    `Both, the requested lower bound [0] and upper bound [2] for job vertex [${id}] must be greater than zero.`,
  )
  refused(
    () => ask(999),
    `The newly requested parallelism 999 for the job vertex ${id} exceeds its maximum parallelism 128.`,
  )
  refused(
    () => put({ other: { lowerBound: 1, upperBound: 1 } }),
    `Job vertex [other] was not found in the JobGraph.\nThe request is incomplete, missing job vertex [${id}] resource requirements.`,
  )
  job.cancel()
  t.same(dispatcher.requestJobResourceRequirements(job.id), {
    [id!]: { lowerBound: 1, upperBound: 2 },
  })
})

t.test('a missing savepoint passes submission, and then fails the job', async (t) => {
  const { job, resources } = start(t, pipeline([1], { savepointPath: 's3://bucket/missing' }))
  t.same([job.statuses, job.view.exceptionHistory], ['INITIALIZING CREATED FAILED', []])
  t.equal(rootCause(job.view.failure!).className, 'java.io.FileNotFoundException')
  t.equal(resources.freeSlots, 4)
})

t.test('a job can be cancelled while it waits, and takes no savepoint then', async (t) => {
  const { job, clock, resources } = start(t, pipeline([16]))
  t.match(job.savepoint('s3://b/s')().failure.message, /currently not executing/)
  job.cancel()
  clock.advance(600_000)
  t.same([job.status, resources.freeSlots, job.tasks.deployments], ['CANCELED', 4, []])
})

t.test('the default scheduler, which BATCH jobs always get, takes no requirements', async (t) => {
  const { ask } = start(t, pipeline([1], { jobType: 'BATCH' }))
  t.throws(() => ask(1), /does not support changing the parallelism/)
})
