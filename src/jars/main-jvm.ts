import { join } from 'node:path'
import type { Configuration } from '../core/configuration.js'
import { FlinkError, type SerializedThrowable, toThrowable } from '../core/errors.js'
import { ProgramError } from '../dispatcher/job-launcher.js'
import { serializeThrowable } from '../java/write-throwable.js'
import type { FlinkHome } from '../jvm/flink-home.js'
import { QUICK_START } from '../jvm/java-process.js'
import { Jvm } from '../jvm/jvm.js'
import { onLines } from '../jvm/output-lines.js'
import type { AnswerCall, MainCall } from './main-calls.js'
import { JOB_MANAGER_HEAP, JVM_OPTIONS } from './options.js'

/** What `flinklet.jars.Modes` reads. */
export type MainRequest = {
  readonly entryClass: string | undefined
  readonly args: readonly string[]
  readonly configuration: Configuration
} & (
  | { readonly mode: 'run' | 'plan'; readonly jar: string }
  | {
      readonly mode: 'application'
      readonly jars: readonly string[]
      readonly userLib: string | undefined
    }
)

type HostMessage =
  | { readonly type: 'call'; readonly id: number; readonly call: MainCall }
  | { readonly type: 'returned'; readonly plan: string }
  | { readonly type: 'unloadable' | 'failed'; readonly failure: SerializedThrowable }
  | { readonly type: 'ready' | 'spent' }

export interface MainJvmOptions {
  readonly flink: FlinkHome
  /** The cluster's. */
  readonly configuration: Configuration
  onOutput(line: string, stream: 'stdout' | 'stderr'): void
  /** Ends it. */
  readonly signal: AbortSignal
}

export interface Invocation {
  readonly request: MainRequest
  readonly answer?: AnswerCall
  /** Of the time that `main` itself takes. Waiting for the cluster does not count. */
  readonly timeoutMs?: number
}

/** The jar or its entry class could not be loaded, so no `main` has run. */
export class UnloadableError extends FlinkError {
  override readonly name = 'UnloadableError'
}

/** Leaves out Flinklet's own options, which no job may carry. */
export function flinkOptions(configuration: Configuration): Configuration {
  return Object.fromEntries(
    Object.entries(configuration).filter(([key]) => !key.startsWith('sim.')),
  )
}

/** A JVM that runs one `main` at a time. */
export class MainJvm {
  readonly #jvm: Jvm<HostMessage>
  runs = 0

  static async start(options: MainJvmOptions): Promise<MainJvm> {
    const { flink, configuration, signal } = options
    const heap = JOB_MANAGER_HEAP.get(configuration)
    const jvm = await Jvm.start<HostMessage>({
      flink,
      signal,
      mainClass: 'flinklet.jars.MainHost',
      javaOptions: [
        ...QUICK_START,
        `-Xmx${heap}`,
        `-XX:MaxMetaspaceSize=${heap}`,
        ...JVM_OPTIONS.flatMap((option) => option.get(configuration).match(/\S+/g) ?? []),
      ],
      env: { FLINK_PLUGINS_DIR: process.env.FLINK_PLUGINS_DIR || join(flink.home, 'plugins') },
    })
    for (const name of ['stdout', 'stderr'] as const) {
      const input = jvm.child[name]
      if (input) onLines(input, (line) => options.onOutput(line, name))
    }
    jvm.send({ configuration: flinkOptions(configuration) })
    return new MainJvm(jvm)
  }

  private constructor(jvm: Jvm<HostMessage>) {
    this.#jvm = jvm
  }

  get isAlive(): boolean {
    return this.#jvm.child.exitCode === null && this.#jvm.child.signalCode === null
  }

  /**
   * Resolves when `main` has returned, to the JSON of the plan if one was asked for. Throws
   * `ProgramError` if it threw, `UnloadableError`, or `JvmSilentError`.
   */
  async invoke({ request, answer, timeoutMs }: Invocation): Promise<string> {
    // An earlier program was another caller's, and may have printed its secrets.
    if (this.runs++ > 0) this.#jvm.forgetOutput()
    this.#jvm.send(request)
    for (let leftMs = timeoutMs; ; ) {
      const since = performance.now()
      const { message, bytes } = await this.#jvm.receive(leftMs)
      if (leftMs !== undefined) leftMs = Math.max(0, leftMs - (performance.now() - since))
      if (message.type === 'returned') return message.plan
      if (message.type === 'failed') throw new ProgramError(message.failure)
      if (message.type === 'unloadable') throw new UnloadableError(message.failure)
      if (message.type !== 'call' || !answer) continue
      const replied = this.#reply(message.id, answer(message.call, bytes))
      // Without a limit, other threads of the program may ask meanwhile.
      if (leftMs !== undefined) await replied
    }
  }

  /** After `invoke`: whether the program has left the JVM fit for another. */
  async isReady(timeoutMs: number): Promise<boolean> {
    const next = await this.#jvm.receive(timeoutMs).catch(() => undefined)
    return next?.message.type === 'ready'
  }

  end(): Promise<void> {
    return this.#jvm.end()
  }

  #reply(replyTo: number, answer: Promise<unknown>): Promise<void> {
    return answer.then(
      (value) => this.#jvm.send({ replyTo, value }),
      (error: unknown) => this.#jvm.send({ replyTo }, serializeThrowable(toThrowable(error))),
    )
  }
}
