import { Worker } from 'node:worker_threads'
import { packageFile } from '../../core/package-file.js'
import { listenForInterrupts } from '../signals.js'
import { launcherPid, type MemoryLimit } from './memory-limit.js'

const BEAT_MS = 100
const HOOKS = 'flinklet.watchdog'

/**
 * An embedded job's function may never give the main thread back, so another thread watches its
 * memory. A listener for Ctrl-C needs the main thread too. While that is stuck nothing listens, and
 * the signal ends the process as it would any other.
 */
export function startWatchdog(memory: MemoryLimit): void {
  const beats = new Int32Array(new SharedArrayBuffer(4))
  Reflect.set(globalThis, Symbol.for(HOOKS), {
    stalled: () => listenForInterrupts(false),
    large: () => memory.check(),
  })
  setInterval(() => {
    Atomics.add(beats, 0, 1)
    listenForInterrupts(true)
  }, BEAT_MS).unref()
  const hooks = `globalThis[Symbol.for('${HOOKS}')]`
  const workerData = { beats, hooks, memoryLimit: memory.shared, launcherPid }
  new Worker(packageFile('build/src/cli/running/watchdog-thread.cjs'), { workerData, execArgv: [] })
    // Node can be built without an inspector, and the job does not need one.
    .on('error', () => {})
    .unref()
}
