import { readdirSync } from 'node:fs'
import type { Test } from 'tap'
import type {
  CallerPath,
  Done,
  Outcome,
  SnapshotLocation,
} from '../../src/checkpoint/checkpoint-storage.js'
import type { Snapshot } from '../../src/checkpoint/snapshot.js'
import { FlinkError, toThrowable } from '../../src/core/errors.js'
import { SILENT_LOGGER } from '../../src/core/logger.js'
import { Random } from '../../src/core/random.js'
import type { JobSubmission } from '../../src/dispatcher/job-store.js'
import { openStorage, type StorageOptions } from '../../src/storage/storage.js'

export const JOB = 'abcdef0123456789abcdef0123456789'
export const NOW = { coalesce: false }
export const LATER = { coalesce: true }

export const trusted = (path: string) => ({ path, trusted: true })
export const untrusted = (path: string) => ({ path, trusted: false })
export const localPath = (external: string) => external.replace(/^file:/, '')

export const tree = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort()

/** What storage answers under a manual clock, where it does so at once. A failure is thrown. */
export function answerOf<T>(ask: (done: Done<T>) => void): T {
  const outcomes: Outcome<T>[] = []
  ask((outcome) => outcomes.push(outcome))
  if ('failure' in outcomes[0]!) throw new FlinkError(outcomes[0].failure)
  return outcomes[0]!.value
}

function atOnce<Args extends unknown[], T>(method: (...args: [...Args, Done<T>]) => void) {
  return (...args: Args): T => answerOf<T>((done) => method(...args, done))
}

/** Storage whose ports return their answers, and the warnings and errors that it logs. */
export function open(t: Test, dataDir?: string, options: Partial<StorageOptions> = {}) {
  const log: string[] = []
  const note = (_: object, message: string) => log.push(message)
  const logger = { ...SILENT_LOGGER, warn: note, error: note }
  const storage = openStorage({
    dataDir,
    random: new Random(1),
    logger,
    clock: 'manual',
    ...options,
  })
  t.teardown(() => new Promise((done) => storage.whenIdle(() => done(storage.close()))))
  const { checkpoints, jobs } = storage
  const writer = (ask: (done: Done<SnapshotLocation>) => void) => ({
    write: atOnce(answerOf(ask).write),
  })
  return {
    ...storage,
    log,
    ports: storage,
    checkpoints: {
      checkpointLocation: (jobId: string, id: number, directory?: CallerPath) =>
        writer((done) => checkpoints.checkpointLocation(jobId, id, directory, done)),
      savepointLocation: (jobId: string, directory: CallerPath) =>
        writer((done) => checkpoints.savepointLocation(jobId, directory, done)),
      load: atOnce(checkpoints.load.bind(checkpoints)),
      dispose: atOnce(checkpoints.dispose.bind(checkpoints)),
      discard: checkpoints.discard.bind(checkpoints, JOB),
      flush: () => storage.whenIdle(() => {}),
    },
    jobs: {
      putJob: atOnce(jobs.putJob.bind(jobs)),
      putCheckpoints: atOnce(jobs.putCheckpoints.bind(jobs)),
      putResourceRequirements: atOnce(jobs.putResourceRequirements.bind(jobs)),
      putResult: atOnce(jobs.putResult.bind(jobs)),
      removeJob: jobs.removeJob.bind(jobs),
      recover: jobs.recover.bind(jobs),
      isDamaged: jobs.isDamaged.bind(jobs),
    },
  }
}

/** One keyed operator with a subtask for each text. */
export function snapshotOf(checkpointId: number, texts = ['one', 'two']): Snapshot {
  const subtasks = texts.map((text, index) => ({
    index,
    finished: false,
    handles: [
      {
        kind: 'managedKeyed' as const,
        size: 1_000,
        keyGroups: { start: index, end: index },
        states: [{ name: '__proto__', type: 'VALUE' }],
        payload: { format: 'test/1', read: () => Buffer.from(text) },
      },
    ],
  }))
  const operator = { operatorId: '1'.repeat(32), name: 'zählen', uid: 'counts', subtasks }
  return {
    writer: 'flinklet',
    metadataVersion: 1,
    checkpointId,
    type: { kind: 'checkpoint' },
    operators: [
      { ...operator, parallelism: texts.length, maxParallelism: 128, fullyFinished: false },
    ],
    masterStates: [],
  }
}

export const textsOf = (snapshot: Snapshot) =>
  snapshot.operators[0]!.subtasks.map((subtask) =>
    Buffer.from(subtask.handles[0]!.payload!.read()).toString(),
  )

export function submissionOf(jobId: string): JobSubmission {
  const graph = { name: 'orders', type: 'STREAMING', dynamic: false, configuration: {} } as const
  return {
    jobGraph: { ...graph, jobId, vertices: [], creationOrder: [], plan: { nodes: [] } },
    trusted: true,
  }
}

export function failureOf(action: () => unknown) {
  try {
    action()
    return undefined
  } catch (error) {
    return toThrowable(error)
  }
}
