import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { clusterSettings } from '../../src/cluster/cluster-options.js'
import { ControlPlane } from '../../src/cluster/control-plane.js'
import { SILENT_LOGGER } from '../../src/core/logger.js'
import { FLINK_ROUTES } from '../../src/routes/flink/flink-routes.js'
import { ROUTE_MODULES } from '../../src/routes/modules.js'
import { buildServer } from '../../src/routes/server.js'
import type { AccessExecutionGraph as Job } from '../../src/scheduler/access-execution-graph.js'
import { clusterOptions, DELAYS, Dice, randomPlan, randomRule } from './generators.js'
import { hasEnded, Invariants, slotsHeld, slotsNeeded, tasksOf } from './invariants.js'

const STEPS = 80
const MAX_LIVE_JOBS = 4
const SAVEPOINTS = 's3://bucket/savepoints'

/** The others tell of this process, or change something. */
const READS = [...FLINK_ROUTES.keys()]
  .filter((route) => /^GET \/(jobs|overview|taskmanagers$|taskmanagers\/metrics)/.test(route))
  .filter((route) => !/yarn|environment|trigger|taskmanagerid/.test(route))
  .map((route) => route.slice('GET '.length))

/** One seed's run: random requests and faults, then calm, then an end to every job. */
class Simulation {
  readonly story: string[] = []
  readonly answers = createHash('sha256')
  /** Statuses that jobs reached, and effects that fired. */
  readonly seen = new Set<string>()
  readonly #dice: Dice
  readonly #hardy: boolean
  readonly #errors: string[] = []
  readonly #plane: ControlPlane
  readonly #api: ReturnType<typeof buildServer>
  readonly #invariants: Invariants
  readonly #disposed = new Set<string>()
  readonly #plans = new Map<string, any>()
  readonly #operations: { jobId: string; poll: string; stops: boolean }[] = []

  constructor(seed: number) {
    this.#dice = new Dice(seed)
    this.#hardy = this.#dice.chance(0.5)
    const options = clusterOptions(this.#dice)
    const error = ({ err }: any, message: string) => this.#errors.push(`${message}: ${err?.stack}`)
    const logger = { ...SILENT_LOGGER, error }
    const dataDir = this.#dice.chance(0.1)
      ? mkdtempSync(join(tmpdir(), 'flinklet-soak-'))
      : undefined
    this.#plane = new ControlPlane(
      clusterSettings({ ...options, dataDir, seed, clock: 'manual', logger }),
    )
    this.#api = buildServer(this.#plane, ROUTE_MODULES)
    this.#invariants = new Invariants(this.#plane)
    this.story.push(JSON.stringify({ ...options, dataDir }))
  }

  async run() {
    try {
      for (let step = 0; step < STEPS; step++) await this.#step()
      await this.#calmDown()
      await this.#endAll()
    } finally {
      await this.#api.close()
      this.#plane.close()
      const { dataDir } = this.#plane.settings
      if (dataDir) rmSync(dataDir, { recursive: true })
    }
  }

  get #live() {
    return this.#plane.dispatcher.listJobs().filter((job) => !hasEnded(job))
  }

  async #call(method: any, url: string, payload?: object): Promise<any> {
    const told = this.story.push(`${method} ${url} ${JSON.stringify(payload) ?? ''}`) - 1
    const { statusCode, body } = await this.#api.inject({ method, url, payload })
    this.#plane.clock.settle()
    const jobs = this.#plane.dispatcher.listJobs()
    this.story[told] += ` -> ${statusCode}; ${jobs.map((j) => `${j.name} ${j.status}`).join(', ')}`
    this.answers.update(body)
    for (const { status } of jobs) this.seen.add(status)
    assert.deepEqual(this.#errors, [], 'an internal error was logged')
    this.#invariants.check()
    this.#checkStops()
    if (url === '/sim/faults') assert.ok(statusCode < 300, body)
    return JSON.parse(body)
  }

  #checkStops() {
    const { dispatcher } = this.#plane
    for (const { jobId, poll } of this.#operations.filter(({ stops }) => stops)) {
      if (dispatcher.savepointStatus(jobId, poll.slice(-32))?.status !== 'COMPLETED') continue
      assert.equal(dispatcher.findJob(jobId)?.status ?? 'FINISHED', 'FINISHED', 'after its stop')
    }
  }

  #advance(millis: number) {
    return this.#call('POST', '/sim/clock/advance', { millis })
  }

  async #step() {
    const dice = this.#dice
    const { faults, resourceManager } = this.#plane
    const live = this.#live
    const roll = dice.next()
    if (live.length === 0 || (roll < 0.1 && live.length < MAX_LIVE_JOBS)) await this.#submit()
    else if (roll < 0.35) await this.#advance(dice.pick(DELAYS))
    else if (roll < 0.5) {
      const names = live.map(({ name }) => name)
      await this.#call('POST', '/sim/faults', randomRule(dice, names))
    } else if (roll < 0.54) {
      this.#noteFaults()
      await this.#call('DELETE', `/sim/faults/${dice.pick(faults.rules.list())?.id ?? 0}`)
    } else if (roll < 0.6) await this.#call('POST', '/sim/taskmanagers', {})
    else if (roll < 0.63)
      await this.#call('DELETE', `/sim/taskmanagers/${dice.pick(resourceManager.taskManagers)?.id}`)
    else if (roll < 0.78) await this.#read(dice.pick(this.#plane.dispatcher.listJobs()))
    else await this.#change(dice.pick(live))
  }

  /** A new job, or an old one again from a savepoint of its own. */
  async #submit() {
    const name = `job${this.story.length}`
    let plan: object = randomPlan(this.#dice, name, this.#hardy)
    const operation = this.#dice.pick(this.#operations)
    const savepointPath = operation && (await this.#call('GET', operation.poll)).operation?.location
    if (savepointPath && this.#dice.chance(0.2)) {
      this.#disposed.add(savepointPath)
      await this.#call('POST', '/savepoint-disposal', { 'savepoint-path': savepointPath })
    }
    if (savepointPath) plan = { ...this.#plans.get(operation.jobId), jobName: name, savepointPath }
    const { jobUrl } = await this.#call('POST', '/jobs', plan)
    if (jobUrl) this.#plans.set(jobUrl.slice('/jobs/'.length), plan)
  }

  async #read({ jobId, vertices, checkpointStats }: Job) {
    const values: Record<string, unknown> = {
      jobid: jobId,
      vertexid: this.#dice.pick(vertices)?.id ?? jobId,
      checkpointid: checkpointStats?.history[0]?.id,
    }
    const route = this.#dice.pick(READS)
    await this.#call(
      'GET',
      route.replace(/:(\w+)/g, (_, name) => `${values[name] ?? 0}`),
    )
  }

  async #change({ jobId, vertices }: Job) {
    const dice = this.#dice
    const path = `/jobs/${jobId}`
    const bounds = vertices.map(({ id }) => {
      const upperBound = dice.between(1, 5)
      return [id, { parallelism: { lowerBound: dice.pick([1, 1, upperBound]), upperBound } }]
    })
    const fail = ['POST', `/sim${path}/fail`, { vertexId: dice.pick(vertices)?.id }] as const
    const [method, url, body] = dice.pick<readonly [string, string, object?]>([
      ['POST', `${path}/savepoints`, { 'target-directory': SAVEPOINTS }],
      ['POST', `${path}/savepoints`, { 'target-directory': SAVEPOINTS, 'cancel-job': true }],
      ['POST', `${path}/stop`, { targetDirectory: SAVEPOINTS, drain: dice.chance(0.3) }],
      ['POST', `${path}/checkpoints`, {}],
      ['PUT', `${path}/resource-requirements`, Object.fromEntries(bounds)],
      ['PUT', `${path}/resource-requirements`, Object.fromEntries(bounds)],
      ['PATCH', path],
      fail,
      fail,
    ])
    if (this.#hardy && method === 'PATCH' && dice.chance(0.8)) return
    const triggerId = (await this.#call(method, url, body))['request-id']
    const kind = url.endsWith('checkpoints') ? 'checkpoints' : 'savepoints'
    if (triggerId)
      this.#operations.push({
        jobId,
        poll: `${path}/${kind}/${triggerId}`,
        stops: url.endsWith('/stop'),
      })
  }

  #noteFaults() {
    for (const { effect, state, fired } of this.#plane.faults.rules.list())
      if (fired > 0) this.seen.add(state ? `hold ${state}` : effect)
  }

  async #calmDown() {
    this.#noteFaults()
    await this.#call('DELETE', '/sim/faults')
    await this.#call('POST', '/sim/taskmanagers', { slots: 64 })
    // Past the longest checkpoint timeout, restart delay and backlog.
    await this.#advance(20 * 60_000)
    const completed = new Map(this.#live.map((job) => [job, job.checkpointStats?.counts.completed]))
    await this.#advance(5 * 60_000)
    for (const job of this.#live) this.#assertRuns(job, completed.get(job))
    for (const { poll } of this.#operations)
      assert.notEqual((await this.#call('GET', poll)).status?.id, 'IN_PROGRESS', poll)
  }

  #assertRuns(job: Job, completedBefore = 0) {
    const states = tasksOf(job).map(({ state }) => state)
    const said = `${job.name} is ${job.status} with tasks ${states.join(' ')}`
    const { nodes, savepointPath } = this.#plans.get(job.jobId)
    // As in Flink, a job whose savepoint goes before its first checkpoint restarts for ever.
    if (this.#disposed.has(savepointPath) && !job.checkpointStats?.latestCompleted) return
    assert.equal(job.status, 'RUNNING', said)
    assert.ok(
      nodes.some(({ bounded }: any) => bounded === false),
      `bounded ${said}`,
    )
    const blocks = job.jobGraph?.vertices.some(({ inputs }) =>
      inputs.some(({ partitionType }) => partitionType === 'BLOCKING'),
    )
    const allowed = ['RUNNING', 'FINISHED', blocks && 'CREATED']
    assert.ok(states.includes('RUNNING') && states.every((state) => allowed.includes(state)), said)
    const held = slotsHeld(this.#plane, job.jobId).length
    assert.ok(held <= slotsNeeded(job, () => true), `${said}, and keeps ${held} slots`)
    if (job.configuration['jobmanager.scheduler'] === 'adaptive') {
      const wanted = this.#plane.dispatcher.requestJobResourceRequirements(job.jobId)
      for (const { id, parallelism } of job.vertices)
        assert.equal(parallelism, wanted[id]?.upperBound, `${said}, below its upper bound`)
    }
    const { intervalMs, afterTasksFinish } = job.checkpointSettings!
    if (!intervalMs || states.includes('CREATED')) return
    if (states.includes('FINISHED') && !afterTasksFinish) return
    assert.ok(
      job.checkpointStats!.counts.completed > completedBefore,
      `${said}, and no checkpoints`,
    )
  }

  async #endAll() {
    for (const { jobId } of this.#live) await this.#call('PATCH', `/jobs/${jobId}`)
    const overview = await this.#call('GET', '/overview')
    assert.equal(overview['jobs-running'], 0)
    assert.equal(overview['slots-available'], overview['slots-total'])
  }
}

/** `digest` is of every answer. `story` has a line for each request. */
export async function simulate(seed: number) {
  const simulation = new Simulation(seed)
  const failure = await simulation.run().then(
    () => undefined,
    (error: Error) => error,
  )
  const { story, seen, answers } = simulation
  return { failure, story, seen, digest: answers.digest('hex') }
}
