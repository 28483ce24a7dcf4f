// A thread that still runs when a function holds the main one. An inspector session is the only way
// to run code in the middle of that function. It is CommonJS, which starts a thread in less time.
const { workerData } = process.getBuiltinModule('node:worker_threads')

const STALL_MS = 500
const MEMORY_MS = 50

const { beats, hooks, memoryLimit, launcherPid } = workerData as {
  beats: Int32Array
  hooks: string
  memoryLimit: Float64Array
  launcherPid: number | undefined
}

function tellMainThread(hook: 'stalled' | 'large'): void {
  const { Session } = process.getBuiltinModule('node:inspector')
  const session = new Session()
  session.connectToMainThread()
  session.post('Runtime.evaluate', { expression: `${hooks}.${hook}()` })
  // The main thread takes both in order. It could not exit while a session waited for its answer.
  session.disconnect()
}

let seen: number | undefined
let told: number | undefined
setInterval(() => {
  // A kill of the command reaches only its launcher.
  if (launcherPid && process.ppid !== launcherPid) process.kill(process.pid, 'SIGKILL')
  const beat = Atomics.load(beats, 0)
  if (beat === seen && beat !== told) {
    told = beat
    tellMainThread('stalled')
  }
  seen = beat
}, STALL_MS)

setInterval(() => {
  if (process.memoryUsage.rss() > (memoryLimit[0] as number)) tellMainThread('large')
}, MEMORY_MS)
