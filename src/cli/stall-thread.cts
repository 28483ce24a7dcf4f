// A thread that still runs when a function holds the main one. An inspector session is the only way
// to run code in the middle of that function. It is CommonJS, which starts a thread in less time.
const { workerData } = process.getBuiltinModule('node:worker_threads')

const { beats, expression, stallMs } = workerData as {
  beats: Int32Array
  expression: string
  stallMs: number
}

function tellMainThread(): void {
  const { Session } = process.getBuiltinModule('node:inspector')
  const session = new Session()
  session.connectToMainThread()
  session.post('Runtime.evaluate', { expression }, () => session.disconnect())
}

let seen: number | undefined
let told: number | undefined
setInterval(() => {
  const beat = Atomics.load(beats, 0)
  if (beat === seen && beat !== told) {
    told = beat
    tellMainThread()
  }
  seen = beat
}, stallMs)
