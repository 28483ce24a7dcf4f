import { Worker } from 'node:worker_threads'
import { packageFile } from '../core/package-file.js'
import { listenForInterrupts } from './signals.js'

const BEAT_MS = 100
const STALL_MS = 500
const HOOK = 'flinklet.stalled'

/**
 * A listener for Ctrl-C runs on the main thread, which a job's function may never give back. So
 * while that thread is stuck nothing listens, and the signal ends the process as it would any other.
 */
export function stayInterruptible(): void {
  const beats = new Int32Array(new SharedArrayBuffer(4))
  Reflect.set(globalThis, Symbol.for(HOOK), () => listenForInterrupts(false))
  setInterval(() => {
    Atomics.add(beats, 0, 1)
    listenForInterrupts(true)
  }, BEAT_MS).unref()
  const workerData = { beats, expression: `globalThis[Symbol.for('${HOOK}')]()`, stallMs: STALL_MS }
  new Worker(packageFile('build/src/cli/stall-thread.cjs'), { workerData, execArgv: [] })
    // Node can be built without an inspector, and the job does not need one.
    .on('error', () => {})
    .unref()
}
