import { type ChildProcess, fork } from 'node:child_process'
import { type SerializedThrowable, throwable, toThrowable } from '../../core/errors.js'
import { packageFile } from '../../core/package-file.js'
import {
  type FromJobProcess,
  JOB_PROCESS_ENTRY,
  OVER_MEMORY_LIMIT,
  type StartMessage,
  type ToJobProcess,
} from '../../packaging/process-messages.js'
import { HEAP_SHARE, JOB_MEMORY } from '../../runtime/options.js'
import type { OutputStream, RuntimeCommand } from '../../runtime/protocol.js'
import type { HostListener, RuntimeHost } from './runtime-host.js'

/** How long functions get to close when their job is over. */
const CLOSE_TIMEOUT_MS = 2000
/** How long the pipes may stay open after the exit, held by a process that the job started. */
const DRAIN_TIMEOUT_MS = 1000
const STDERR_TAIL = 16_384
const OUT_OF_HEAP = /FATAL ERROR: .*(out of memory|Allocation failed)|Fatal JavaScript invalid size/

/** The server's environment without its token, under whatever name. */
function environmentWithout(token: string | undefined): NodeJS.ProcessEnv {
  const { FLINKLET_TOKEN, ...others } = process.env
  const secrets = [token, FLINKLET_TOKEN].filter((secret): secret is string => Boolean(secret))
  // A short token can be part of any value by chance.
  const reveals = (value = ''): boolean =>
    secrets.some((secret) => (secret.length < 12 ? value === secret : value.includes(secret)))
  return Object.fromEntries(Object.entries(others).filter(([, value]) => !reveals(value)))
}

/** Runs the functions in a child process, so that whatever they do costs this job alone. */
export class ProcessHost implements RuntimeHost {
  readonly #child: ChildProcess
  readonly #listener: HostListener
  readonly #memoryMb: number
  readonly #gone: Promise<void>
  /** Undefined once the process is ready. */
  #early: RuntimeCommand[] | undefined = []
  #fatal: SerializedThrowable | undefined
  #stderr = ''
  /** Its end is no news: it was asked for, or has been told. */
  #silent = false

  constructor(start: StartMessage, token: string | undefined, listener: HostListener) {
    const memory = JOB_MEMORY.get(start.configuration)
    this.#listener = listener
    this.#memoryMb = Math.round(memory / 2 ** 20)
    const child = fork(packageFile(JOB_PROCESS_ENTRY), [String(process.pid), String(memory)], {
      execArgv: [`--max-old-space-size=${Math.floor(this.#memoryMb * HEAP_SHARE)}`],
      env: environmentWithout(token),
      serialization: 'advanced',
      stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
      // In a group of its own, a Ctrl-C meant for the server does not fail the job.
      detached: process.platform !== 'win32',
    })
    this.#child = child
    child.on('message', (message: FromJobProcess) => this.#receive(message))
    for (const stream of ['stdout', 'stderr'] as const) {
      child[stream]?.setEncoding('utf8').on('data', (text: string) => {
        if (stream === 'stderr') this.#stderr = (this.#stderr + text).slice(-STDERR_TAIL)
        listener.wrote(stream, text)
      })
    }
    this.#gone = this.#awaitEnd()
    this.#post(start)
  }

  send(command: RuntimeCommand): void {
    if (this.#early) this.#early.push(command)
    else this.#post(command)
  }

  setPaused(stream: OutputStream, paused: boolean): void {
    this.send({ type: 'pauseOutput', stream, paused })
    if (stream !== 'print') return
    for (const pipe of [this.#child.stdout, this.#child.stderr]) {
      if (paused) pipe?.pause()
      else pipe?.resume()
    }
  }

  kill(): void {
    this.#silent = true
    this.#killGroup()
  }

  async close(): Promise<void> {
    this.#silent = true
    if (this.#early) this.#killGroup()
    else this.#post({ type: 'close' })
    const timer = setTimeout(() => this.#killGroup(), CLOSE_TIMEOUT_MS)
    await this.#gone
    clearTimeout(timer)
  }

  #post(message: ToJobProcess): void {
    // A message that cannot be sent means that the process is ending, which is reported.
    if (this.#child.connected) this.#child.send(message, () => {})
  }

  #receive(message: FromJobProcess): void {
    if (this.#silent) return
    try {
      if (message.type === 'fatal') this.#fatal ??= message.failure
      else if (message.type === 'ready') {
        for (const command of this.#early ?? []) this.#post(command)
        this.#early = undefined
        this.#listener.ready()
      } else if (message.type !== 'planned' && message.type !== 'rehearsed')
        this.#listener.event(message)
    } catch (error) {
      this.#fatal ??= toThrowable(error)
      this.#killGroup()
    }
  }

  #killGroup(): void {
    const { pid, exitCode, signalCode } = this.#child
    if (pid !== undefined && exitCode === null && signalCode === null) killGroup(pid, this.#child)
  }

  #awaitEnd(): Promise<void> {
    const child = this.#child
    return new Promise((resolve) => {
      let timer: NodeJS.Timeout | undefined
      const end = (): void => {
        clearTimeout(timer)
        child.stdout?.destroy()
        child.stderr?.destroy()
        if (!this.#silent) this.#listener.lost(this.#causeOfEnd())
        this.#silent = true
        resolve()
      }
      child.on('error', (error) => {
        this.#fatal ??= toThrowable(error)
        if (child.pid === undefined) end()
      })
      child.once('exit', () => {
        if (child.pid !== undefined) killGroup(child.pid, child)
        timer = setTimeout(end, DRAIN_TIMEOUT_MS)
      })
      child.once('close', end)
    })
  }

  #causeOfEnd(): SerializedThrowable {
    const { exitCode, signalCode } = this.#child
    if (this.#fatal) return this.#fatal
    if (OUT_OF_HEAP.test(this.#stderr) || this.#stderr.endsWith(`${OVER_MEMORY_LIMIT}\n`)) {
      return throwable(
        'java.lang.OutOfMemoryError',
        `The job's process ran out of memory. It may use ${this.#memoryMb} mb; ${JOB_MEMORY.key} sets that.`,
      )
    }
    const how = signalCode ? `was killed by ${signalCode}` : `exited with code ${exitCode}`
    return throwable('org.apache.flink.util.FlinkException', `The job's process ${how}.`)
  }
}

/** Also ends the processes that the job has started. */
function killGroup(pid: number, child: ChildProcess): void {
  try {
    process.kill(-pid, 'SIGKILL')
  } catch {
    // The group is empty, or the system has none.
    child.kill('SIGKILL')
  }
}
