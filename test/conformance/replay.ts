import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Test } from 'tap'
import { type RestCluster, restCluster } from '../support/rest.js'
import { uploadJar } from '../support/uploads.js'
import { compare, type Difference } from './compare.js'
import { Pace } from './pace.js'
import { JOBS_JAR, send } from './requests.js'
import { type Release, recordedSteps, type Step } from './steps.js'

/** Conversations that were held with one cluster. */
export interface Session {
  files: string[]
  slots?: number
  configuration?: (dir: string, steps: Step[]) => Record<string, string>
  offRecord?: OffRecord[]
}

/** Something that was done to the real cluster before a step, and that no recording shows. */
export interface OffRecord {
  before(step: Step): boolean
  /** Its recorded time, if not the step's. */
  time?(steps: Step[]): number
  act(replay: Replay, step: Step): Promise<unknown>
}

export interface Finding extends Difference {
  release: Release
  step: Step
  /** The job has had the status that Flink shows, in its turn, and has left it again. */
  passed?: boolean
}

/** The real cluster's options and lags. */
const RECORDED_OPTIONS = {
  'taskmanager.cpu.cores': '2',
  'taskmanager.memory.task.heap.size': '1g',
  'taskmanager.memory.managed.size': '512m',
  'taskmanager.memory.network.min': '512m',
  'taskmanager.memory.network.max': '512m',
  'taskmanager.memory.jvm-overhead.max': '192m',
  'sim.lags': 'flink',
}

/** Sends each of a session's requests once, at its recorded time, and finds every difference. */
export class Replay {
  readonly rest: RestCluster
  readonly pace: Pace
  readonly taskManagerId: string
  readonly #release: Release
  /** What the real cluster made up, and what this one made up in its place. */
  readonly #aliases = new Map<string, string>()
  /** The paths of the latest checkpoint there and here. */
  #latestCheckpoint: [string, string] = ['', '']

  constructor(
    rest: RestCluster,
    start: { release: Release; steps: Step[]; clock: number; taskManagerId: string },
  ) {
    this.rest = rest
    this.pace = new Pace(rest, start.steps, start.clock, (jobId) => this.#translate(jobId))
    this.taskManagerId = start.taskManagerId
    this.#release = start.release
  }

  static async run(t: Test, release: Release, session: Session) {
    const steps = session.files.flatMap((file) => recordedSteps(release, file))
    steps.sort((a, b) => a.time - b.time)
    const rest = await restCluster(t, (dir) => ({
      flinkVersion: release === '2.2.0' ? '2.2' : '1.20',
      taskManagers: 1,
      slots: session.slots ?? 4,
      configuration: { ...RECORDED_OPTIONS, ...session.configuration?.(dir, steps) },
    }))
    // The recordings name this file where a directory cannot be made.
    writeFileSync(join(rest.dir, 'jobs.jar'), '')
    const taskManagerId = (await rest.get('/taskmanagers')).taskmanagers[0].id
    const replay = new Replay(rest, { release, steps, clock: await rest.advance(0), taskManagerId })
    const findings: Finding[] = []
    for (const step of steps) {
      for (const { before, time, act } of session.offRecord ?? []) {
        if (!before(step)) continue
        await replay.pace.advanceTo(time?.(steps) ?? step.time)
        await act(replay, step)
      }
      findings.push(...(await replay.#play(step)))
    }
    return { findings, stepCount: steps.length }
  }

  /** A recorded value, with this cluster's ids and paths. */
  #translate<T>(value: T): T {
    let text = JSON.stringify(value)
      .replace(/\/data\/tmp\/flink-web-[\w-]{36}(?=\/)/g, '')
      .replace(/(["\s':]|file:\/\/)\/data\b/g, `$1${this.rest.dir}`)
      .replace(/127\.0\.0\.1(:|%3A)\d+-\w{6}/g, (_, colon) =>
        this.taskManagerId.replace(':', colon),
      )
    for (const [recorded, ours] of this.#aliases) text = text.replaceAll(recorded, ours)
    return JSON.parse(text)
  }

  #learnAliases(flink: any, ours: any) {
    const madeUp = (body: any) => [
      body?.['request-id'],
      body?.operation?.location,
      body?.filename,
      body?.jobid,
      body?.plan?.jid,
    ]
    if (flink?.latest?.completed && ours.latest?.completed) {
      const details = ({ latest }: any) => `/checkpoints/details/${latest.completed.id}`
      this.#latestCheckpoint = [details(flink), details(ours)]
    }
    for (const [index, recorded] of madeUp(flink).entries()) {
      const own = madeUp(ours)[index]
      if (recorded && own && !this.#aliases.has(recorded))
        this.#aliases.set(recorded.split('/').pop(), own.split('/').pop())
    }
  }

  async #send(recorded: Step) {
    // Most conversations begin after their jar was uploaded.
    const [, jar] = /^\/jars\/([^/]+_jobs\.jar)/.exec(recorded.path) ?? []
    if (jar && !this.#aliases.has(jar))
      this.#aliases.set(jar, await uploadJar(this.rest, 'jobs.jar', JOBS_JAR))
    const step = this.#translate(recorded)
    step.path = step.path.replace(...this.#latestCheckpoint)
    if (typeof step.request?.expiredTimestamp === 'number')
      step.request.expiredTimestamp += this.pace.offset
    return send(this.rest, this.#release, step, this.pace.durationOf(recorded))
  }

  async #play(step: Step): Promise<Finding[]> {
    await this.pace.prepare(step)
    const { differences, passed } = await this.pace.follow(step)
    const { status, body } = await this.#send(step)
    this.#learnAliases(step.response, body)
    this.pace.noteSent(step)
    differences.push(
      ...compare(step.status, status, 'status'),
      ...compare(this.#translate(step.response), body === '' ? null : body),
    )
    return differences.map((difference) => ({
      ...difference,
      release: this.#release,
      step,
      passed,
    }))
  }
}
