import type { SnapshotType } from '../../checkpoint/snapshot.js'
import { toThrowable } from '../../core/errors.js'
import { Accumulators } from '../accumulators.js'
import type { RecordWriter } from '../exchange/record-writer.js'
import type { TaskServices } from '../operators/operator.js'
import type { DeployCommand, RuntimeEvent, TaskId, TaskReport } from '../protocol.js'
import type { StateFiles } from '../state/state-files.js'
import { UnrecoverableError } from '../unrecoverable.js'
import type { Feed, FeedHost } from './feed.js'
import { Mailbox } from './mailbox.js'
import type { OperatorChain } from './operator-chain.js'
import { Pace } from './pace.js'
import type { Turns } from './turns.js'

/** What the tasks of one job share. */
export interface JobServices
  extends Pick<TaskServices, 'batch' | 'checkpointing' | 'memoryBytes' | 'clock' | 'client'> {
  readonly turns: Turns
  emit(event: RuntimeEvent): void
}

interface CheckpointRequest {
  readonly checkpointId: number
  readonly action: 'NONE' | 'SUSPEND' | 'TERMINATE'
  readonly files: StateFiles
  /** Both by `performance.now()`. */
  readonly requestedAt: number
  readonly notBefore: number
}

const MIN_BURST = 64

/** One attempt of one subtask: a loop that does one thing at a time, as Flink's mailbox does. */
export class Task implements FeedHost {
  readonly id: TaskId
  readonly feed: Feed
  readonly writers: RecordWriter[] = []
  readonly mailbox: Mailbox
  readonly services: TaskServices
  /** Whether it is between two steps, and so holds no record. */
  settled = false
  /** It has finished, failed or been cancelled. */
  over = false
  onSleep: (() => void) | undefined
  readonly #job: JobServices
  readonly #pace = new Pace()
  readonly #requests: CheckpointRequest[] = []
  readonly #completed: number[] = []
  #endOfData = false
  /** The first checkpoint that it took after the end of its data. */
  #finalCheckpoint = Number.POSITIVE_INFINITY
  /** The savepoint that it has stopped for. */
  #stoppedAt: number | undefined
  #lastCompleted = 0
  /** It works on while its state is written, but does not finish. */
  #writing: Promise<unknown> | undefined

  constructor(options: {
    readonly id: TaskId
    readonly job: JobServices
    readonly restored: DeployCommand['restored']
    createFeed(host: FeedHost): Feed
  }) {
    const { batch, checkpointing, memoryBytes, client, clock, turns } = options.job
    this.id = options.id
    this.#job = options.job
    this.mailbox = new Mailbox(turns, clock)
    this.feed = options.createFeed(this)
    this.services = {
      batch,
      checkpointing,
      client,
      clock,
      memoryBytes,
      restoredCheckpointId: options.restored?.checkpointId,
      restoredFromStop: options.restored?.stopped === true,
      signal: this.mailbox.signal,
      accumulators: new Accumulators(),
      wake: () => this.wake(),
      unsettled: new Set(),
      lateRecords: undefined,
      burst: MIN_BURST,
      emitting: false,
      failure: undefined,
    }
  }

  wake(): void {
    this.mailbox.wake()
  }

  awaits(checkpointId: number): boolean {
    return this.#requests.some((request) => request.checkpointId === checkpointId)
  }

  triggerCheckpoint(checkpointId: number, type: SnapshotType, files: StateFiles): void {
    const savepoint = type.kind === 'savepoint'
    this.#requests.push({
      checkpointId,
      action: savepoint ? type.postCheckpointAction : 'NONE',
      files,
      requestedAt: performance.now(),
      notBefore: savepoint ? 0 : this.#job.turns.nextSnapshotAt,
    })
    this.wake()
  }

  checkpointComplete(checkpointId: number): void {
    this.#completed.push(checkpointId)
    this.wake()
  }

  /** The checkpoint was aborted, or this task has taken it. */
  forgetCheckpoint(checkpointId: number): void {
    const index = this.#requests.findIndex((request) => request.checkpointId === checkpointId)
    if (index >= 0) this.#requests.splice(index, 1)
    this.feed.release?.(checkpointId)
    this.wake()
  }

  report(): TaskReport {
    const { feed, writers } = this
    return {
      task: this.id,
      io: {
        readRecords: feed.readRecords ?? 0,
        readBytes: feed.readBytes ?? 0,
        writeRecords: writers.reduce((sum, writer) => sum + writer.writeRecords, 0),
        writeBytes: this.#writtenBytes,
        ...this.mailbox.times(),
      },
      sourceRecords: feed.sourceRecords ?? 0,
      lateRecords: this.services.lateRecords,
      watermark: this.#endOfData ? Infinity : (feed.watermark ?? Number.NEGATIVE_INFINITY),
      accumulators: this.services.accumulators.values(),
    }
  }

  /** Resolves once user code has been closed, however the task ended. */
  async run(createChain: () => OperatorChain): Promise<void> {
    const { emit } = this.#job
    const { id: task, mailbox } = this
    let chain: OperatorChain | undefined
    try {
      await mailbox.turn('idleMs')
      emit({ type: 'taskState', task, state: 'INITIALIZING' })
      chain = createChain()
      await chain.open()
      emit({ type: 'taskState', task, state: 'RUNNING' })
      await this.#process(chain)
      await mailbox.external(this.#writing)
      await chain.checkpointComplete(Number.POSITIVE_INFINITY)
      await chain.close()
      this.#end()
      emit({ type: 'taskState', task, state: 'FINISHED' })
      // Only now, since a snapshot must never show a finished task behind a running one.
      chain.signal({ kind: 'closed' })
      mailbox.interrupt()
    } catch (error) {
      this.#end()
      const recoverable = !(error instanceof UnrecoverableError)
      if (!mailbox.signal.aborted) {
        emit({ type: 'taskFailed', task, failure: toThrowable(error), recoverable })
      }
      mailbox.interrupt()
      await mailbox.lastCall()
      await chain?.abandon()
    }
  }

  get #writtenBytes(): number {
    return this.writers.reduce((sum, writer) => sum + writer.writeBytes, 0)
  }

  #end(): void {
    this.over = true
    this.mailbox.leave('idleMs')
    this.onSleep?.()
    this.#job.emit({ type: 'report', tasks: [this.report()] })
  }

  async #process(chain: OperatorChain): Promise<void> {
    while (!this.#mayFinish(chain)) {
      this.settled = !chain.awaitsCalls
      if (!this.#nextStep(chain)) await this.#sleep(chain)
      await chain.nextTurn()
      this.settled = false
      await this.#nextStep(chain)?.()
    }
  }

  #mayFinish(chain: OperatorChain): boolean {
    if (this.#stoppedAt !== undefined) return this.#lastCompleted >= this.#stoppedAt
    if (!this.#endOfData || !this.feed.closed || this.#requests.length > 0) return false
    if (!this.#job.checkpointing) return true
    return this.#lastCompleted >= this.#finalCheckpoint && !chain.delaysFinish
  }

  /** What is most urgent, if there is anything to do. */
  #nextStep(chain: OperatorChain): (() => Promise<void>) | undefined {
    const { feed } = this
    const [request] = this.#requests
    if (this.#completed.length > 0) return () => this.#commit(chain)
    if (this.#stoppedAt !== undefined) return undefined
    if (request?.action === 'TERMINATE') feed.drain?.()
    if (feed.ended && !this.#endOfData) return () => this.#endInput(chain)
    if (request && this.#mayTake(request)) return () => this.#checkpoint(chain, request)
    if (this.#endOfData || chain.backPressured) return undefined
    return feed.ready || chain.dueAt <= this.#job.clock.now() ? () => this.#work(chain) : undefined
  }

  #mayTake({ checkpointId, action, notBefore }: CheckpointRequest): boolean {
    if (!this.feed.isAligned(checkpointId)) return false
    return this.#endOfData || (action !== 'TERMINATE' && performance.now() >= notBefore)
  }

  #sleep(chain: OperatorChain): Promise<void> {
    const working = !this.#endOfData && this.#stoppedAt === undefined
    const backPressured = working && chain.backPressured
    const [request] = this.#requests
    const deferred =
      working && request?.action === 'NONE' && this.feed.isAligned(request.checkpointId)
    const timeoutMs = Math.min(
      working && !backPressured ? chain.dueAt - this.#job.clock.now() : Number.POSITIVE_INFINITY,
      deferred ? request.notBefore - performance.now() : Number.POSITIVE_INFINITY,
    )
    const sleep = this.mailbox.sleep(backPressured ? 'backPressuredMs' : 'idleMs', timeoutMs)
    this.onSleep?.()
    return sleep
  }

  async #work(chain: OperatorChain): Promise<void> {
    const { feed, mailbox } = this
    await chain.fireTimers(this.#job.clock.now())
    if (!feed.ready) return
    const limit = this.writers.reduce((low, w) => Math.min(low, w.capacity), this.#pace.records)
    this.services.burst = Math.max(MIN_BURST, limit)
    const before = {
      time: performance.now(),
      waitMs: mailbox.externalMs,
      bytes: this.#writtenBytes,
    }
    let records = 0
    await chain.run(() => {
      records = feed.pump(limit)
    })
    const waitedMs = (): number => mailbox.externalMs - before.waitMs
    const computeMs = Math.max(0, performance.now() - before.time - waitedMs())
    const writtenBytes = this.#writtenBytes - before.bytes
    const consumers = this.writers.reduce((most, writer) => Math.max(most, writer.consumers), 0)
    await chain.settle()
    this.#pace.observe({ records, computeMs, waitMs: waitedMs(), writtenBytes, consumers })
  }

  async #endInput(chain: OperatorChain): Promise<void> {
    await chain.endInput()
    this.#endOfData = true
    if (this.#job.checkpointing) this.#job.emit({ type: 'endOfData', task: this.id })
  }

  async #checkpoint(chain: OperatorChain, request: CheckpointRequest): Promise<void> {
    const { checkpointId, action, requestedAt, files } = request
    const aligned = performance.now()
    const firstBarrier = this.feed.alignmentStart ?? aligned
    if (!this.#endOfData) await chain.prepareCheckpoint()
    chain.signal({ kind: 'barrier', checkpointId })
    const prepared = performance.now()
    const operators = chain.snapshot(checkpointId)
    const written = files.write(operators)
    this.#job.turns.chargeSnapshot(performance.now() - prepared)
    if (this.#endOfData) this.#finalCheckpoint = Math.min(this.#finalCheckpoint, checkpointId)
    if (action !== 'NONE') this.#stoppedAt = checkpointId
    this.forgetCheckpoint(checkpointId)
    const { emit } = this.#job
    const facts = {
      task: this.id,
      checkpointId,
      finished: this.#endOfData,
      syncDurationMs: Math.round(performance.now() - aligned),
      alignmentDurationMs: Math.round(aligned - firstBarrier),
      startDelayMs: Math.round(Math.max(0, firstBarrier - requestedAt)),
    }
    if (!written) return emit({ type: 'acknowledge', ...facts, operators })
    const answered = written.then(
      (inFiles) => emit({ type: 'acknowledge', ...facts, operators: inFiles }),
      (error) =>
        emit({ type: 'decline', task: this.id, checkpointId, failure: toThrowable(error) }),
    )
    this.#writing = this.#writing?.then(() => answered) ?? answered
  }

  async #commit(chain: OperatorChain): Promise<void> {
    for (const checkpointId of this.#completed.splice(0)) {
      await chain.checkpointComplete(checkpointId)
      this.#lastCompleted = Math.max(this.#lastCompleted, checkpointId)
    }
  }
}
