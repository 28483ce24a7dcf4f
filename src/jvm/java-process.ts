import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { rmSync } from 'node:fs'
import { InvalidInputError } from '../core/errors.js'

const KEPT_OUTPUT_CHARS = 200_000
const SHOWN_LINES = 12

/** No file in the system's temporary folder, which a killed JVM would leave behind. */
export const NO_LITTER = '-XX:-UsePerfData'
/** Without its optimizing compiler, a JVM has a jar's graph about a tenth sooner. */
export const QUICK_START: readonly string[] = ['-XX:TieredStopAtLevel=1']

export interface Exit {
  /** Null if a signal ended it. */
  readonly code: number | null
  readonly signal: NodeJS.Signals | null
}

export interface JavaProcessOptions {
  /** A folder of its own, which is deleted when it has ended. */
  readonly scratch: string
  readonly env?: NodeJS.ProcessEnv | undefined
  readonly cwd?: string | undefined
  /** Ends it. */
  readonly signal?: AbortSignal | undefined
}

/** `java` or `javac`. Neither it, its children nor its scratch folder outlives this process. */
export class JavaProcess {
  readonly child: ChildProcess
  readonly scratch: string
  /** Rejects if it could not be started. */
  readonly #exited: Promise<Exit>
  readonly #closed: Promise<unknown>
  readonly #signal: AbortSignal | undefined
  #output = ''

  constructor(command: string, args: readonly string[], options: JavaProcessOptions) {
    const { FLINKLET_TOKEN, ...env } = process.env
    this.scratch = options.scratch
    this.#signal = options.signal
    // In a group of its own, so that Ctrl-C reaches only Flinklet, which ends the whole group.
    this.child = spawn(command, args, {
      env: { ...env, ...options.env },
      cwd: options.cwd,
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    })
    for (const stream of [this.child.stdout, this.child.stderr])
      stream?.setEncoding('utf8').on('data', (text: string) => {
        this.#output = (this.#output + text).slice(-KEPT_OUTPUT_CHARS)
      })
    this.#exited = once(this.child, 'exit').then(
      ([code, signal]): Exit => ({ code, signal }),
      (error: Error) => {
        throw new InvalidInputError(
          `Cannot start Java: ${error.message}. Install a JDK, version 17 or 21, or set JAVA_HOME to one.`,
        )
      },
    )
    this.#closed = once(this.child, 'close').catch(() => {})
    // Whatever it started would keep its pipes open.
    this.#exited.then(this.#kill, () => {})
    process.once('exit', this.#abandon)
    options.signal?.addEventListener('abort', this.#kill)
    if (options.signal?.aborted) this.#kill()
  }

  /** How it has ended, once all that it printed is in. Throws the signal's reason. */
  async ended(): Promise<Exit> {
    const [exit] = await Promise.all([this.#exited, this.#closed])
    this.#signal?.throwIfAborted()
    return exit
  }

  /** The last lines that it printed, without stack frames, as the end of a sentence. */
  lastWords(): string {
    const lines = this.#output
      .split(/\r?\n/)
      .filter((line) => /\w/.test(line) && !/^(\s+(at |\.\.\. )|WARNING: )/.test(line))
      .slice(-SHOWN_LINES)
    return lines.length > 0 ? ` It printed:\n${lines.join('\n')}` : ''
  }

  /** What it has printed so far is no part of its last words. */
  forgetOutput(): void {
    this.#output = ''
  }

  async end(): Promise<void> {
    this.#kill()
    await this.#exited.catch(() => {})
    for (const stream of this.child.stdio) stream?.destroy()
    process.off('exit', this.#abandon)
    this.#signal?.removeEventListener('abort', this.#kill)
    this.#abandon()
  }

  #killed = false

  readonly #kill = (): void => {
    if (this.#killed || this.child.pid === undefined) return
    this.#killed = true
    try {
      process.kill(-this.child.pid, 'SIGKILL')
    } catch {
      // The group is empty already.
    }
  }

  readonly #abandon = (): void => {
    this.#kill()
    rmSync(this.scratch, { recursive: true, force: true, maxRetries: 5 })
  }
}
