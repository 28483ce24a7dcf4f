import { FlinkError, throwable } from '../core/errors.js'
import { PROGRAM_INVOCATION, ProgramError } from '../dispatcher/job-launcher.js'
import { JvmSilentError } from '../jvm/jvm.js'
import { type Invocation, MainJvm, type MainJvmOptions } from './main-jvm.js'
import { MAIN_TIMEOUT, MAX_JVMS } from './options.js'

/** Classes and caches that programs leave behind add up. */
const MAX_RUNS = 200
/** For a JVM to say that it is fit for another program. */
const READY_MS = 5000

/**
 * Gives each `main` a JVM to itself, and keeps one that has come through unharmed for the next. A
 * run then takes about 30 ms, and not 1.5 s.
 */
export class WarmJvms {
  readonly #options: MainJvmOptions
  readonly #closing = new AbortController()
  readonly #alive = new Set<MainJvm>()
  readonly #waiting: (() => void)[] = []
  #busy = 0
  #starting: Promise<unknown> = Promise.resolve()
  #spare: Promise<MainJvm | undefined> | undefined

  constructor(options: Omit<MainJvmOptions, 'signal'>) {
    this.#options = { ...options, signal: this.#closing.signal }
  }

  /** Starts a JVM, unless one is there. */
  warmUp(): void {
    if (!this.#spare && this.#busy === 0) this.#keep(this.#start())
  }

  /** As `MainJvm.invoke`, but a JVM that ends or runs out of time is a `ProgramError` too. */
  async invoke(invocation: Omit<Invocation, 'timeoutMs'>, signal: AbortSignal): Promise<string> {
    const { configuration } = this.#options
    if (this.#busy < MAX_JVMS.get(configuration)) this.#busy++
    else await new Promise<void>((resolve) => this.#waiting.push(resolve))
    try {
      signal.throwIfAborted()
      return await this.#invokeOn(await this.#take(), invocation, signal)
    } finally {
      const next = this.#waiting.shift()
      if (next) next()
      else this.#busy--
    }
  }

  async close(): Promise<void> {
    this.#closing.abort()
    await this.#starting
    await Promise.all([...this.#alive].map((jvm) => this.#end(jvm)))
  }

  async #invokeOn(
    jvm: MainJvm,
    invocation: Omit<Invocation, 'timeoutMs'>,
    signal: AbortSignal,
  ): Promise<string> {
    const timeoutMs = MAIN_TIMEOUT.get(this.#options.configuration)
    const end = (): void => void this.#end(jvm)
    signal.addEventListener('abort', end)
    let answered = true
    try {
      signal.throwIfAborted()
      return await jvm.invoke({ ...invocation, timeoutMs })
    } catch (error) {
      answered = error instanceof FlinkError
      signal.throwIfAborted()
      throw error instanceof JvmSilentError ? silenced(error, timeoutMs) : error
    } finally {
      signal.removeEventListener('abort', end)
      if (this.#spare) end()
      else this.#keep(this.#recycle(jvm, answered))
    }
  }

  async #take(): Promise<MainJvm> {
    const spare = this.#spare
    this.#spare = undefined
    const warm = await spare
    if (warm?.isAlive) return warm
    if (warm) await this.#end(warm)
    return this.#start()
  }

  /** If it cannot be started, the next request tries again and reports why. */
  #keep(jvm: Promise<MainJvm>): void {
    this.#spare = jvm.catch(() => undefined)
  }

  async #recycle(jvm: MainJvm, answered: boolean): Promise<MainJvm> {
    if (answered && jvm.runs < MAX_RUNS && (await jvm.isReady(READY_MS))) return jvm
    await this.#end(jvm)
    return this.#start()
  }

  async #start(): Promise<MainJvm> {
    this.#closing.signal.throwIfAborted()
    // One after the other, so that the bridge is compiled once.
    const starting = this.#starting.then(() => MainJvm.start(this.#options))
    this.#starting = starting.then((jvm) => this.#alive.add(jvm), Boolean)
    return starting
  }

  async #end(jvm: MainJvm): Promise<void> {
    await jvm.end()
    this.#alive.delete(jvm)
  }
}

function silenced({ exit, lastWords }: JvmSilentError, timeoutMs: number): ProgramError {
  const how = !exit
    ? `did not return within ${timeoutMs / 1000} s (${MAIN_TIMEOUT.key}), and was ended`
    : `ended its JVM with ${exit.signal ?? `exit code ${exit.code}`}`
  return new ProgramError(throwable(PROGRAM_INVOCATION, `The main method ${how}.${lastWords}`))
}
