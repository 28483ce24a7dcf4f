// A thread of the job's process, which still runs when a function holds the main one.
import { writeSync } from 'node:fs'
import { workerData } from 'node:worker_threads'
import { OVER_MEMORY_LIMIT } from '../runtime/code/process-messages.js'

const INTERVAL_MS = 100

const { parentPid, memoryLimit } = workerData as { parentPid: number; memoryLimit: number }

function isOrphan(): boolean {
  if (process.platform !== 'win32') return process.ppid !== parentPid
  try {
    return !process.kill(parentPid, 0)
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

setInterval(() => {
  if (isOrphan()) die()
  // Node's own limit covers the heap, but not buffers.
  if (process.memoryUsage.rss() <= memoryLimit) return
  try {
    writeSync(2, `${OVER_MEMORY_LIMIT}\n`)
  } finally {
    die()
  }
}, INTERVAL_MS)
