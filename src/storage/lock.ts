import { randomInt, randomUUID } from 'node:crypto'
import {
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs'
import { hostname } from 'node:os'
import { join } from 'node:path'
import { InvalidInputError } from '../core/errors.js'
import { errorCode } from '../core/io.js'
import { makeFolder } from '../core/make-folder.js'
import { orUndefined } from '../core/or-undefined.js'
import { parseStored, type StoredFormat } from './stored-json.js'

const LOCK_FORMAT: StoredFormat = { format: 'flinklet-lock', version: 1 }
const HEARTBEAT_MS = 500
/** A holder whose process cannot be seen from here counts as dead after this long a silence. */
const SILENCE_MS = 3_000
const ATTEMPTS = 4

interface Holder {
  readonly pid: number
  readonly host: string
  /** Where the pid means something: on Linux one boot and one pid namespace, else the host. */
  readonly pidSpace: string
  /** Linux only. Tells the holder from a later process with its pid. */
  readonly startTime: string | undefined
}

/**
 * Claims a data directory, and returns the way to release it. Each server writes a claim of its own
 * and then looks for others, so two can never both win.
 */
export function lockDirectory(dataDir: string): () => void {
  const folder = join(dataDir, 'locks')
  const name = `${randomUUID()}.json`
  const claim = join(folder, name)
  const self = { pid: process.pid, host: hostname(), pidSpace: pidSpace() }
  const content = JSON.stringify({ ...LOCK_FORMAT, ...self, startTime: startTime(process.pid) })
  makeFolder(folder)
  for (let round = 1; ; round++) {
    writeFileSync(claim, content)
    const rival = readdirSync(folder)
      .filter((other) => other !== name && other.endsWith('.json'))
      .map((other) => join(folder, other))
      .find((other) => !removeIfStale(other))
    if (rival === undefined) return keepAlive(claim)
    rmSync(claim)
    if (round === ATTEMPTS) throw inUse(dataDir, readHolder(rival))
    // Two that start together each see the other's claim.
    sleep(randomInt(5, 40))
  }
}

function keepAlive(claim: string): () => void {
  const heartbeat = setInterval(() => {
    try {
      utimesSync(claim, new Date(), new Date())
    } catch {
      // The directory was removed under the server. Its next write reports that.
    }
  }, HEARTBEAT_MS).unref()
  return () => {
    clearInterval(heartbeat)
    rmSync(claim, { force: true })
  }
}

function removeIfStale(claim: string): boolean {
  if (isRunning(readHolder(claim)) ?? hasHeartbeat(claim)) return false
  rmSync(claim, { force: true })
  return true
}

/** Undefined where the pid does not settle it, as for a holder in another container. */
function isRunning(holder: Holder | undefined): boolean | undefined {
  if (holder?.pidSpace !== pidSpace()) return undefined
  if (!exists(holder.pid)) return false
  const started = startTime(holder.pid)
  if (started !== undefined) return started === holder.startTime
  return holder.pid === process.pid ? true : undefined
}

function hasHeartbeat(claim: string): boolean {
  const beat = (): number | undefined => statSync(claim, { throwIfNoEntry: false })?.mtimeMs
  const first = beat()
  if (first === undefined) return false
  const deadline = Math.min(first, Date.now()) + SILENCE_MS
  while (Date.now() < deadline) {
    sleep(50)
    const latest = beat()
    if (latest !== first) return latest !== undefined
  }
  return false
}

function readHolder(claim: string): Holder | undefined {
  const holder = orUndefined(() => parseStored(readFileSync(claim), LOCK_FORMAT))
  return Number.isInteger(holder?.pid) ? (holder as unknown as Holder) : undefined
}

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return errorCode(error) === 'EPERM'
  }
}

function pidSpace(): string {
  const boot = orUndefined(() => readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim())
  return `${boot ?? hostname()} ${orUndefined(() => readlinkSync('/proc/self/ns/pid')) ?? ''}`
}

/** Field 22 of `/proc/<pid>/stat`. A killed process that nobody has reaped yet has none. */
function startTime(pid: number): string | undefined {
  const stat = orUndefined(() => readFileSync(`/proc/${pid}/stat`, 'utf8'))
  const fields = stat?.slice(stat.lastIndexOf(')') + 2).split(' ')
  return fields?.[0] === 'Z' ? 'dead' : fields?.[19]
}

function sleep(millis: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, millis)
}

function inUse(dataDir: string, holder: Holder | undefined): InvalidInputError {
  const who = holder ? ` (process ${holder.pid} on ${holder.host})` : ''
  return new InvalidInputError(
    `The data directory ${dataDir} is in use by another Flinklet server${who}. Stop that one, or choose another directory.`,
  )
}
