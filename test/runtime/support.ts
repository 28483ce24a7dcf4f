import { setTimeout as sleep } from 'node:timers/promises'
import { rootCause, type SerializedThrowable } from '../../src/core/errors.js'
import {
  type DataStream,
  type Sink,
  type Source,
  StreamExecutionEnvironment,
} from '../../src/index.js'

export const localEnv = (parallelism = 1) =>
  StreamExecutionEnvironment.createLocalEnvironment(parallelism)

/** With frequent checkpoints and prompt restarts. */
export const resilientEnv = (parallelism = 1) =>
  localEnv(parallelism)
    .enableCheckpointing(10)
    .setRestartStrategy({ type: 'fixed-delay', attempts: 20, delayMs: 1 })

export async function collect<T>(stream: DataStream<T>) {
  const records: T[] = []
  for await (const record of stream.executeAndCollect()) records.push(record)
  return records
}

/** The array fills as the job runs. */
export function tap<T>(stream: DataStream<T>) {
  const records: T[] = []
  stream.addSink((record) => void records.push(record))
  return records
}

export const sorted = (records: readonly unknown[]) => records.map((r) => JSON.stringify(r)).sort()

export const range = (from: number, to: number) =>
  Array.from({ length: to - from + 1 }, (_, index) => from + index)

export async function until(condition: () => unknown) {
  while (!(await condition())) await sleep(2)
}

/** The innermost cause of the job's failure. */
export async function failureOf(job: Promise<unknown>) {
  const error = await job.then(
    () => Promise.reject(new Error('The job did not fail.')),
    (thrown) => thrown,
  )
  return rootCause(error.throwable as SerializedThrowable)
}

/** Shows only what has been committed, however often that was. */
export function transactionalSink<T>() {
  const transactions = new Map<string, T[]>()
  const sink: Sink<T, { id: string; records: T[] }> = {
    createWriter() {
      const open: T[] = []
      return {
        write: (records) => void open.push(...records),
        prepareCommit: () =>
          open.length > 0 ? [{ id: crypto.randomUUID(), records: open.splice(0) }] : [],
      }
    },
    commit(committables) {
      for (const { id, records } of committables) transactions.set(id, records)
    },
  }
  return { sink, committed: () => [...transactions.values()].flat() }
}

/** A replayable log with one split for each partition, which a test appends to and ends. */
export class Log<T> {
  readonly #partitions: T[][]
  #ended = false
  #waiting: (() => void)[] = []

  constructor(partitions = 1) {
    this.#partitions = Array.from({ length: partitions }, () => [])
  }

  append(records: readonly T[], partition = 0) {
    this.#partitions[partition]!.push(...records)
    for (const wake of this.#waiting.splice(0)) wake()
  }

  end() {
    this.#ended = true
    this.append([])
  }

  get source(): Source<T, { partition: number; offset: number }> {
    const log = this
    return {
      bounded: false,
      createSplits: () => log.#partitions.map((_, partition) => ({ partition, offset: 0 })),
      async *read({ partition, offset: start }, context) {
        for (let offset = start; !context.signal.aborted; ) {
          const records = log.#partitions[partition]!.slice(offset, offset + context.batchSize)
          offset += records.length
          if (records.length > 0) yield { records, rest: { partition, offset } }
          else if (log.#ended) return
          else await log.#change(context.signal)
        }
      },
    }
  }

  #change(signal: AbortSignal) {
    return new Promise<void>((resolve) => {
      this.#waiting.push(resolve)
      signal.addEventListener('abort', () => resolve(), { once: true })
    })
  }
}

/** Resolves once a checkpoint that began after this call is complete. */
export async function nextCheckpoint(job: { checkpoints(): Promise<{ completed: number }> }) {
  const { completed } = await job.checkpoints()
  await until(async () => (await job.checkpoints()).completed >= completed + 2)
}
