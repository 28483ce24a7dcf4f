import { dirname } from 'node:path'
import type { Step } from '../../checkpoint/rehearsal-facts.js'
import { type OperatorState, operatorStateSize, snapshotSize } from '../../checkpoint/snapshot.js'
import { InvalidInputError, type SerializedThrowable } from '../../core/errors.js'
import type { FlinkHome } from '../../jvm/flink-home.js'
import type { Frame } from '../../jvm/frames.js'
import {
  type Captured,
  type CaptureMessage,
  DEFAULT_TIMEOUT_MS,
  type JarProgram,
  uploadIn,
} from '../../jvm/jar-program.js'
import { QUICK_START } from '../../jvm/java-process.js'
import { Jvm, JvmSilentError } from '../../jvm/jvm.js'
import type { FoundSnapshot } from '../../storage/read-snapshot.js'
import { filesOf, isRemote } from '../snapshot/state-files.js'
import type { JavaSettings, Permission } from './settings.js'

const MB = 2 ** 20
/** Up to here the optimizing compiler costs more time than it saves. */
const SMALL_STATE_BYTES = 32 * MB

export interface Denial {
  readonly kind: Permission
  readonly target: string
}

type Message =
  | CaptureMessage
  | { readonly type: 'done'; readonly facts?: unknown; readonly maxHeapBytes?: number }
  | { readonly type: 'step'; readonly step: Step }
  | { readonly type: 'progress'; readonly bytes: number }
  | ({ readonly type: 'denied'; readonly owner: string } & Denial)

/** What came of a request about one operator. */
export type Outcome<Facts> =
  | { readonly facts: Facts }
  | { readonly failure: SerializedThrowable }
  | { readonly silence: JvmSilentError; readonly step: Step; readonly waitedMs: number }

/** The code and the snapshot, as `flinklet.rehearsal.Rehearsal` loads them. */
interface Stage {
  readonly program?: JarProgram
  readonly upload?: Buffer
  readonly jars?: readonly string[]
  /** Local files in place of remote ones, by URI. */
  readonly copies: Readonly<Record<string, string>>
}

interface RehearsalOptions extends JavaSettings {
  readonly flink: FlinkHome
  readonly found: FoundSnapshot
  /** False if no code of the user's will run. */
  readonly guarded: boolean
}

/** The JVM in which a snapshot is read. One that hangs or exits is replaced for the next operator. */
export class Rehearsal {
  maxHeapBytes = 0
  readonly #options: RehearsalOptions
  readonly #timeoutMs: number
  readonly #denials = new Map<string, Denial[]>()
  #jvm: Jvm<Message> | undefined
  #stage: Stage | undefined
  #isStaged = false

  constructor(options: RehearsalOptions) {
    this.#options = options
    this.#timeoutMs = options.timeoutMs ?? DEFAULT_TIMEOUT_MS
  }

  /** What the code of an operator, or of "main", has tried so far. */
  denialsOf(owner: string): readonly Denial[] {
    return this.#denials.get(owner) ?? []
  }

  /** Runs the jar's `main` up to its first job. */
  async main(program: JarProgram): Promise<Captured> {
    this.#options.onProgress?.({ step: 'main', subject: program.jar })
    const jvm = await this.#started()
    jvm.send({ type: 'main', program })
    const answer = this.#answer(jvm, this.#timeoutMs) as Promise<Frame<CaptureMessage>>
    return uploadIn(answer, jvm, this.#timeoutMs)
  }

  stage(stage: Stage): void {
    this.#stage = stage
  }

  /** `subject` names the operator in reports of progress. */
  async ask<Facts>(
    request: object,
    state: OperatorState | undefined,
    subject: string,
  ): Promise<Outcome<Facts>> {
    const { onProgress } = this.#options
    let step: Step = 'restore'
    // A backend restores and migrates without a sign of life.
    const limitMs = this.#timeoutMs + (state ? Math.floor(operatorStateSize(state) / MB) * 1000 : 0)
    onProgress?.({ step, subject })
    try {
      const jvm = await this.#started()
      const failure = await this.#load(jvm)
      if (failure) return { failure }
      jvm.send({ ...request, stateId: state?.operatorId })
      const { message } = await this.#answer(jvm, limitMs, (event) => {
        if (event.type === 'step') step = event.step
        else onProgress?.({ step: 'read', subject, bytes: event.bytes })
      })
      if (message.type === 'failed') return message
      return { facts: (message as { facts: Facts }).facts }
    } catch (error) {
      if (!(error instanceof JvmSilentError)) throw error
      await this.end()
      return { silence: error, step, waitedMs: limitMs }
    }
  }

  async end(): Promise<void> {
    await this.#jvm?.end()
    this.#jvm = undefined
    this.#isStaged = false
  }

  async #started(): Promise<Jvm<Message>> {
    if (this.#jvm) return this.#jvm
    const { flink, found, guarded, allow = [], signal } = this.#options
    const javaOptions = [
      ...(guarded ? ['-Djava.security.manager=flinklet.rehearsal.Guard'] : []),
      ...(snapshotSize(found.snapshot) < SMALL_STATE_BYTES ? QUICK_START : []),
    ]
    const mainClass = 'flinklet.rehearsal.Rehearsal'
    const jvm = await Jvm.start<Message>({ flink, mainClass, javaOptions, signal })
    this.#jvm = jvm
    jvm.send({ type: 'guard', allow, readOnly: foldersOf(found) })
    const { message } = await jvm.receive(DEFAULT_TIMEOUT_MS).catch(failedStart)
    if (message.type === 'done') this.maxHeapBytes = message.maxHeapBytes ?? 0
    return jvm
  }

  async #load(jvm: Jvm<Message>): Promise<SerializedThrowable | undefined> {
    if (this.#isStaged) return undefined
    const { upload, copies, ...code } = this.#stage ?? { copies: {} }
    const snapshot = { metadataFile: this.#options.found.metadataFile.local, copies }
    jvm.send({ type: 'load', ...code, snapshot }, upload)
    const { message } = await this.#answer(jvm, this.#timeoutMs)
    this.#isStaged = message.type === 'done'
    return message.type === 'failed' ? message.failure : undefined
  }

  async #answer(
    jvm: Jvm<Message>,
    limitMs: number,
    onEvent?: (event: Extract<Message, { type: 'step' | 'progress' }>) => void,
  ): Promise<Frame<Message>> {
    for (;;) {
      const frame = await jvm.receive(limitMs)
      const { message } = frame
      if (message.type === 'denied')
        this.#denials.set(message.owner, [...this.denialsOf(message.owner), message])
      else if (message.type === 'step' || message.type === 'progress') onEvent?.(message)
      else return frame
    }
  }
}

function foldersOf({ snapshot, folder }: FoundSnapshot): string[] {
  const elsewhere = snapshot.operators
    .flatMap(filesOf)
    .filter(({ path, relative }) => !relative && !isRemote(path))
    .map(({ path }) => dirname(path.replace(/^file:/, '')))
  return [...new Set([folder.local, ...elsewhere])]
}

function failedStart(error: unknown): never {
  if (!(error instanceof JvmSilentError)) throw error
  throw new InvalidInputError(
    /security ?manager/i.test(error.lastWords)
      ? "This JDK has no security manager, so nothing would keep the job's code from the network, other processes and your files. Set JAVA_HOME to JDK 17 or 21."
      : `Cannot start Java on this Flink. ${error.message}`,
  )
}
