// It imports nothing, so that the thread starts at once.
const { workerData } = process.getBuiltinModule('node:worker_threads')

const LOOK_MS = 50
const STALL_MS = 500

const { parentPid, memoryLimit, lastWords, beats, hooks } = workerData as {
  parentPid: number | undefined
  memoryLimit: Float64Array
  lastWords: string | undefined
  beats: Int32Array
  hooks: string | undefined
}

function isOrphanOf(pid: number): boolean {
  if (process.platform !== 'win32') return process.ppid !== pid
  try {
    return !process.kill(pid, 0)
  } catch {
    return true
  }
}

/** With the processes that the job has started, if this one leads a group. */
function die(): void {
  try {
    process.kill(-process.pid, 'SIGKILL')
  } catch {
    process.kill(process.pid, 'SIGKILL')
  }
}

/** An inspector session is the only way to run code in the middle of a function. */
function tellMainThread(hook: 'stalled' | 'large'): void {
  if (!hooks || !process.features.inspector) return
  const { Session } = process.getBuiltinModule('node:inspector')
  const session = new Session()
  session.connectToMainThread()
  session.post('Runtime.evaluate', { expression: `${hooks}.${hook}()` })
  // The main thread takes both in order. It could not exit while a session waited for its answer.
  session.disconnect()
}

setInterval(() => {
  if (parentPid && isOrphanOf(parentPid)) die()
  // Node's own limit covers the heap, but not buffers.
  if (process.memoryUsage.rss() <= (memoryLimit[0] as number)) return
  if (hooks) return tellMainThread('large')
  try {
    process.getBuiltinModule('node:fs').writeSync(2, `${lastWords}\n`)
  } finally {
    die()
  }
}, LOOK_MS)

let seen: number | undefined
let told: number | undefined
setInterval(() => {
  const beat = Atomics.load(beats, 0)
  if (beat === seen && beat !== told) {
    told = beat
    tellMainThread('stalled')
  }
  seen = beat
}, STALL_MS)
