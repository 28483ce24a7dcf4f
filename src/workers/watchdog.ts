import { Worker } from 'node:worker_threads'
import { packageFile } from '../core/package-file.js'

const BEAT_MS = 100
const HOOKS = 'flinklet.watchdog'

export interface Watch {
  /** This process ends when that one has. */
  readonly parentPid: number | undefined
  /** Of the whole process, in bytes. It may be changed later if its buffer is shared. */
  readonly memoryLimit: Float64Array
  /** Written to stderr before a process without `hooks` is ended for its size. */
  readonly lastWords?: string
}

/** They run on the main thread, in the middle of the function that holds it. */
interface Hooks {
  stalled(): void
  /** The thread is free, whether or not it had stalled. */
  beat(): void
  large(): void
}

/** A job's function may never give the main thread back, so another thread watches the process. */
export function startWatchdog(watch: Watch, hooks?: Hooks): void {
  const beats = new Int32Array(new SharedArrayBuffer(4))
  if (hooks) {
    Reflect.set(globalThis, Symbol.for(HOOKS), hooks)
    setInterval(() => {
      Atomics.add(beats, 0, 1)
      hooks.beat()
    }, BEAT_MS).unref()
  }
  const workerData = { ...watch, beats, hooks: hooks && `globalThis[Symbol.for('${HOOKS}')]` }
  const thread = packageFile('build/src/workers/watchdog-thread.cjs')
  new Worker(thread, { workerData, execArgv: [] }).unref()
}
