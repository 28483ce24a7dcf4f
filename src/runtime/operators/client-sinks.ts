import { randomUUID } from 'node:crypto'
import { inspect } from 'node:util'
import { encodeValue } from '../../streaming/data/encoder.js'
import type { CollectChunk } from '../../streaming/program.js'
import { COLLECTED } from '../state/restored-state.js'
import type { Behaviour } from './behaviour.js'
import type { Operator } from './operator.js'

const WHOLE_ON_ONE_LINE = {
  depth: null,
  compact: true,
  breakLength: Number.POSITIVE_INFINITY,
  maxArrayLength: null,
  maxStringLength: null,
} as const

/** With Flink's prefix: the label, and the subtask's number where there are several. */
export function printing({ info, task }: Operator, label: string | undefined): Behaviour {
  const parts = [label, info.parallelism > 1 ? info.subtaskIndex + 1 : undefined]
  const name = parts.filter((part) => part !== undefined).join(':')
  const prefix = name === '' ? '' : `${name}> `
  let lines = ''
  return {
    process(record) {
      lines += `${prefix}${typeof record === 'string' ? record : inspect(record, WHOLE_ON_ONE_LINE)}\n`
    },
    flush() {
      const text = lines
      lines = ''
      return text === '' ? undefined : task.client.send({ type: 'print', text })
    },
  }
}

interface CollectState {
  readonly jobId: string
  readonly epoch: string
  sequence: number
  /** Chunks that the reader has not confirmed. */
  readonly held: CollectChunk[]
}

/**
 * With checkpoints, a chunk is sent once a checkpoint covers it, and again after every restore until
 * the reader has confirmed it; so the reader sees each record once. Without, it is sent at once.
 */
export function collecting(operator: Operator): Behaviour {
  const { info, task } = operator
  const slot = operator.state.listSlot<CollectState>(COLLECTED)
  // What was collected before a savepoint is for the reader of the job that took it.
  const restored = slot.get().find(({ jobId }) => task.checkpointing && jobId === info.jobId)
  const state = restored ?? { jobId: info.jobId, epoch: randomUUID(), sequence: 0, held: [] }
  slot.set([state])
  /** For each checkpoint under way, the first sequence number that it does not cover. */
  const covered = new Map<number, number>()
  let records: unknown[] = []
  let nextToSend = 0
  const forgetRead = (): void => {
    const unread = task.checkpointing ? task.client.firstUnread(state.epoch) : nextToSend
    state.held.splice(0, Math.max(0, unread - (state.held[0]?.sequence ?? unread)))
  }
  const sendBefore = async (sequence: number): Promise<void> => {
    forgetRead()
    for (const chunk of state.held.filter(
      (c) => c.sequence >= nextToSend && c.sequence < sequence,
    )) {
      nextToSend = chunk.sequence + 1
      await task.client.send({ type: 'collect', chunk })
      task.signal.throwIfAborted()
    }
  }
  return {
    open: () => sendBefore(state.sequence),
    process(record) {
      records.push(record)
    },
    flush() {
      if (records.length === 0) return
      const { epoch } = state
      state.held.push({ epoch, sequence: state.sequence++, data: encodeValue(records) })
      records = []
      return task.checkpointing ? undefined : sendBefore(state.sequence)
    },
    // What is unread when the job ends is stored with its result. But other branches of the job may
    // go on to checkpoints, and those keep nothing of a task that has finished.
    delaysFinish() {
      forgetRead()
      return task.client.branches > 1 && state.held.length > 0
    },
    snapshot(checkpointId) {
      forgetRead()
      covered.set(checkpointId, state.sequence)
    },
    checkpointComplete(completed) {
      const sequence = completed === Infinity ? state.sequence : (covered.get(completed) ?? 0)
      for (const checkpointId of covered.keys()) {
        if (checkpointId <= completed) covered.delete(checkpointId)
      }
      return sendBefore(sequence)
    },
  }
}
