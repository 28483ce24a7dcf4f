import type { Timer } from '../../core/clock.js'
import { at, invariant } from '../../core/errors.js'
import { WALL_CLOCK } from '../../runtime/clock.js'
import type { NodeLayout } from '../../runtime/layout.js'
import type { Operator, TaskServices } from '../../runtime/operators/operator.js'
import type { KeyId } from '../../runtime/state/keys.js'
import { Mailbox } from '../../runtime/tasks/mailbox.js'
import { OperatorChain } from '../../runtime/tasks/operator-chain.js'
import { Pace } from '../../runtime/tasks/pace.js'
import { Turns } from '../../runtime/tasks/turns.js'
import type { Decoder } from '../../streaming/data/decoder.js'
import { flinkConnectorOf } from '../../streaming/flink-connectors.js'
import { DealtSource } from './dealt-source.js'
import { keysOf, readInput } from './input.js'
import type { Line } from './line.js'
import { createMembers, type Member } from './members.js'
import type { MemberSnapshot, StartCommand, TaskCommand } from './protocol.js'
import { Reports } from './reports.js'
import { StateCache } from './state-cache.js'

const BURST = 1024
/** How long a source is read before Flink's task gets its thread back. */
const READING_MS = 10

type Status = 'ready' | 'waiting' | 'ended'

/** The operators of one of Flink's tasks, which that task drives command by command. */
export class FlinkTask {
  readonly #line: Line
  readonly #reports: Reports
  readonly #mailbox = new Mailbox(new Turns(), WALL_CLOCK)
  readonly #pace = new Pace()
  readonly #services: TaskServices
  readonly #cache: StateCache
  readonly #members: readonly Member[]
  readonly #head: Operator
  readonly #headPosition: number
  readonly #source: DealtSource | undefined
  readonly #chain: OperatorChain
  #alarm: Timer | undefined
  #ended = false
  /** The first checkpoint after the end of the input. */
  #finalCheckpoint = Number.POSITIVE_INFINITY
  /** Whether all that its sinks have written is committed. */
  #committed = false

  constructor(line: Line, nodes: readonly NodeLayout[], command: StartCommand) {
    const { batch, checkpointing, heapBytes, members } = command
    const restoredCheckpointId = members.findLast(Boolean)?.checkpointId
    const wake = (): void => line.wake()
    this.#line = line
    this.#reports = new Reports(line)
    this.#cache = new StateCache(line, { heapBytes, restored: restoredCheckpointId !== undefined })
    const services: TaskServices = {
      batch,
      checkpointing,
      restoredCheckpointId,
      restoredFromStop: false,
      memoryBytes: 4 * heapBytes,
      clock: WALL_CLOCK,
      signal: this.#mailbox.signal,
      accumulators: this.#reports.accumulators,
      client: this.#reports.client,
      unsettled: new Set(),
      lateRecords: undefined,
      burst: BURST,
      emitting: false,
      failure: undefined,
      wake,
    }
    this.#services = services
    this.#members = createMembers(members, { nodes, line, cache: this.#cache, task: services })
    const { node, operator: head } = at(this.#members, 0)
    this.#head = head
    this.#headPosition = at(members, 0).position
    if (node.operator.kind === 'source' && !flinkConnectorOf(node.operator))
      this.#source = new DealtSource(head, node.operator, wake)
    const operators = this.#members.map(({ operator }) => operator)
    this.#chain = new OperatorChain({ operators, writers: [], services, mailbox: this.#mailbox })
  }

  open(): Promise<void> {
    return this.#chain.open()
  }

  /** After a failure or a cancellation. */
  async abandon(): Promise<void> {
    this.#mailbox.interrupt()
    await this.#mailbox.lastCall()
    await this.#chain.abandon()
  }

  /** Returns the command's result, and leaves nothing that has been emitted behind. */
  async handle(frame: Decoder): Promise<unknown> {
    const result = await this.#carryOut(frame.value() as TaskCommand, frame)
    this.#cache.expected.records = () => []
    for (const { time } of this.#members) time.flush()
    this.#reports.sendAccumulators()
    return result ?? null
  }

  async #carryOut(command: TaskCommand, frame: Decoder): Promise<unknown> {
    if (command === null) return this.#work(frame)
    switch (command.type) {
      case 'survey':
        return this.#source?.survey(command.before)
      case 'begin':
        return this.#source?.begin(command)
      case 'snapshot':
        return this.#snapshot(command.checkpointId)
      case 'complete':
        this.#committed ||= command.checkpointId >= this.#finalCheckpoint
        return this.#chain.checkpointComplete(command.checkpointId)
      case 'end':
        return this.#end()
      case 'close':
        return this.#close()
    }
  }

  async #work(frame: Decoder): Promise<Status> {
    const chain = this.#chain
    this.#line.clearWake()
    if (this.#source && !this.#source.begun) return 'waiting'
    await chain.fireTimers(WALL_CLOCK.now())
    await chain.run(() => this.#feed(frame))
    await chain.settle()
    const status = this.#source ? await this.#read(this.#source) : 'waiting'
    const waitMs = chain.dueAt - WALL_CLOCK.now()
    this.#alarm?.cancel()
    if (waitMs < Infinity) this.#alarm = WALL_CLOCK.after(waitMs, () => this.#line.wake())
    return status
  }

  /** Each record is decoded as it is needed. With a batch at once, a keyed count takes 1.4 times as long. */
  #feed(frame: Decoder): void {
    const head = this.#head
    const bytes = frame.rest()
    let keys: KeyId[] | undefined
    this.#cache.expected.records = () => (keys ??= keysOf(bytes, this.#headPosition))
    readInput(frame, this.#headPosition, {
      record: (value, timestamp, key, input) => head.record(value, timestamp, key, input),
      watermark: (watermark) => this.#services.batch || head.watermark(watermark),
      setIdle: (idle) => head.setIdle(idle),
    })
  }

  async #read({ feed }: DealtSource): Promise<Status> {
    for (const until = performance.now() + READING_MS; feed.ready && performance.now() < until; ) {
      const [start, waited] = [performance.now(), this.#mailbox.externalMs]
      let records = 0
      await this.#chain.run(() => {
        records = feed.pump(this.#pace.records)
      })
      const waitMs = this.#mailbox.externalMs - waited
      const computeMs = Math.max(0, performance.now() - start - waitMs)
      this.#pace.observe({ records, computeMs, waitMs, writtenBytes: 0, consumers: 1 })
      await this.#chain.settle()
    }
    return feed.ended ? 'ended' : feed.ready ? 'ready' : 'waiting'
  }

  async #snapshot(checkpointId: number): Promise<MemberSnapshot[]> {
    if (this.#ended) this.#finalCheckpoint = Math.min(this.#finalCheckpoint, checkpointId)
    else await this.#chain.prepareCheckpoint()
    this.#chain.snapshot(checkpointId)
    return this.#members.map(({ backend, operator }) =>
      backend.operatorState(operator.currentWatermark),
    )
  }

  async #end(): Promise<void> {
    invariant(!this.#ended, 'the input ends twice')
    this.#alarm?.cancel()
    await this.#chain.endInput()
    this.#ended = true
    if (this.#services.checkpointing) return
    // As Flink's own sinks do, so that a failure to commit fails the task.
    await this.#chain.checkpointComplete(Number.POSITIVE_INFINITY)
    this.#committed = true
  }

  /** Flink also closes a task that is cancelled while it waits for its last checkpoint. */
  async #close(): Promise<void> {
    if (!this.#committed) return this.abandon()
    await this.#chain.checkpointComplete(Number.POSITIVE_INFINITY)
    await this.#chain.close()
    if (this.#members.some(({ node }) => node.operator.kind === 'collect'))
      this.#reports.sendCollected()
  }
}
