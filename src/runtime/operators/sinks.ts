import type { MapFunction } from '../../streaming/functions.js'
import type { AnySink } from '../../streaming/program.js'
import type { SinkContext, SinkWriter } from '../../streaming/sink.js'
import { resolveSink } from '../connectors/built-in.js'
import type { CommitOccasion, ResolvedSink } from '../connectors/resolved-sink.js'
import { COMMITTABLES } from '../state/restored-state.js'
import { describeValue, isThenable } from '../unrecoverable.js'
import type { Behaviour } from './behaviour.js'
import { createContext, misuse } from './context.js'
import type { Operator } from './operator.js'

/** The file sink's writer also needs to know which checkpoint it has passed. */
interface Writer extends SinkWriter<unknown, unknown> {
  afterBarrier?(checkpointId: number): void
}

function sinkContext({ info, task }: Operator): SinkContext {
  return { ...info, signal: task.signal, restoredCheckpointId: task.restoredCheckpointId }
}

/** Its output is the committables, which go to the Committer ahead of each barrier. */
export function writing(operator: Operator, described: AnySink): Behaviour {
  let writer: Writer | undefined
  let records: unknown[] = []
  return {
    async open() {
      writer = await (await resolveSink(described)).createWriter(sinkContext(operator))
      if (typeof writer?.write !== 'function') {
        throw misuse(operator, 'needs createWriter to return an object with write.')
      }
    },
    process(record) {
      records.push(record)
    },
    flush() {
      if (records.length === 0) return
      const written = records
      records = []
      return writer?.write(written)
    },
    async prepareCheckpoint() {
      const committables = (await writer?.prepareCommit?.()) ?? []
      if (!Array.isArray(committables)) {
        throw misuse(
          operator,
          `got ${describeValue(committables)} from prepareCommit, not an array.`,
        )
      }
      operator.timestamp = undefined
      for (const committable of committables) {
        operator.pass(operator.state.admit(COMMITTABLES, committable))
      }
    },
    snapshot: (checkpointId) => writer?.afterBarrier?.(checkpointId),
    close: () => writer?.close?.(),
  }
}

/** Holds committables in state until the checkpoint that covers them is complete. */
export function committing(operator: Operator, described: AnySink): Behaviour {
  const slot = operator.state.listSlot<unknown>(COMMITTABLES)
  const context = sinkContext(operator)
  let sink: ResolvedSink | undefined
  let fresh: unknown[] = []
  let waiting: { readonly checkpointId: number; readonly committables: unknown[] }[] = []
  const commit = async (committables: unknown[], occasion: CommitOccasion): Promise<void> => {
    if ('builtIn' in described) await sink?.commit?.(committables, context, occasion)
    else if (committables.length > 0) await sink?.commit?.(committables, context)
  }
  return {
    async open() {
      sink = await resolveSink(described)
      await commit(slot.get(), operator.task.restoredFromStop ? 'restoreOfStop' : 'restore')
    },
    process(committable) {
      fresh.push(committable)
    },
    snapshot(checkpointId) {
      if (fresh.length > 0) waiting.push({ checkpointId, committables: fresh })
      fresh = []
      slot.set(waiting.flatMap(({ committables }) => committables))
    },
    checkpointComplete(completed) {
      const due = waiting.filter(({ checkpointId }) => checkpointId <= completed)
      waiting = waiting.slice(due.length)
      const covered = due.flatMap(({ committables }) => committables)
      return completed === Number.POSITIVE_INFINITY
        ? commit(covered.concat(fresh.splice(0)), 'end')
        : commit(covered, 'checkpoint')
    },
  }
}

/** One call at a time: records that come while a promise is pending wait for `flush`. */
export function callingEach(operator: Operator, action: MapFunction<unknown, unknown>): Behaviour {
  const context = createContext(operator)
  const waiting: { readonly record: unknown; readonly timestamp: number | undefined }[] = []
  let pending: PromiseLike<unknown> | undefined
  const catchUp = async (): Promise<void> => {
    await pending
    for (const { record, timestamp } of waiting.splice(0)) {
      operator.task.signal.throwIfAborted()
      operator.timestamp = timestamp
      await action(record, context)
    }
    pending = undefined
  }
  const process = (record: unknown): void => {
    if (pending) waiting.push({ record, timestamp: operator.timestamp })
    else {
      const result = action(record, context)
      if (!isThenable(result)) return
      pending = Promise.resolve(result)
      // The task may fail for another reason before `flush` looks at it.
      pending.then(undefined, () => {})
    }
  }
  return { process, flush: () => (pending ? catchUp() : undefined) }
}
