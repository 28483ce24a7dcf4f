// An embedded job shares the command's process, whose heap was sized before the job was known.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, writeSync } from 'node:fs'
import type { Configuration } from '../../core/configuration.js'
import { HEAP_SHARE, JOB_MEMORY } from '../../runtime/options.js'
import { EXIT } from '../errors.js'
import { exitCodeOf, SIGNALS } from '../signals.js'

const MB = 2 ** 20
/** V8 counts its young generation into the limit that it reports. */
const YOUNG_BYTES = 48 * MB
/** Beyond this share of its heap, V8 may abort before the next check. */
const SAFE_SHARE = 0.8
const LAUNCHER_PID = 'FLINKLET_LAUNCHER_PID'

const v8 = process.getBuiltinModule('node:v8')

/** The highest limit that this process can keep. */
function ceiling(): number {
  return SAFE_SHARE * (v8.getHeapStatistics().heap_size_limit - YOUNG_BYTES)
}

/** The process that started this one for a larger heap. What the job starts is not told. */
export const launcherPid = Number(process.env[LAUNCHER_PID]) || undefined
delete process.env[LAUNCHER_PID]

/** If `-D` asks for more than Node has given this process, runs the command again and exits as that does. */
export async function relaunchForMemory(configuration: Configuration): Promise<void> {
  if (launcherPid || !(JOB_MEMORY.key in configuration)) return
  const wanted = JOB_MEMORY.get(configuration)
  if (wanted <= ceiling()) return
  const heap = `--max-old-space-size=${Math.ceil(wanted / SAFE_SHARE / MB)}`
  const child = spawn(process.execPath, [...process.execArgv, heap, ...process.argv.slice(1)], {
    stdio: 'inherit',
    env: { ...process.env, [LAUNCHER_PID]: String(process.pid) },
  })
  for (const signal of SIGNALS) process.on(signal, () => child.kill(signal))
  const [code, signal] = await once(child, 'exit')
  process.exit(code ?? exitCodeOf(signal))
}

/** Ends the command, by name, once what the job holds is more than `sim.job.memory`. */
export class MemoryLimit {
  /** In bytes, for the thread that calls `check` while the process is larger. */
  readonly shared = new Float64Array(new SharedArrayBuffer(8)).fill(ceiling())
  #wanted = Number.POSITIVE_INFINITY

  set(configuration: Configuration): void {
    this.#wanted = JOB_MEMORY.get(configuration)
    this.shared[0] = Math.min(this.#wanted, ceiling())
  }

  check(): void {
    const limit = this.shared[0] as number
    const fits = (heapLimit: number): boolean => {
      const { used_heap_size: heap, external_memory: buffers } = v8.getHeapStatistics()
      return heap <= heapLimit && heap + buffers <= limit
    }
    if (fits(limit)) return
    // V8 believes that it has more room, and leaves its garbage for later.
    v8.setFlagsFromString('--expose-gc')
    process.getBuiltinModule('node:vm').runInNewContext('gc')()
    if (fits(HEAP_SHARE * limit)) return
    const advice =
      limit < this.#wanted
        ? `For more than Node's own heap, give ${JOB_MEMORY.key} with -D`
        : `${JOB_MEMORY.key} sets that`
    writeSync(
      2,
      `error: OutOfMemoryError: The job ran out of memory. It may use ${Math.round(limit / MB)} mb. ${advice}.\n`,
    )
    // This runs in an inspector session, of which Node would print a last line.
    process.on('exit', () => closeSync(2))
    process.exit(EXIT.failure)
  }
}
