import type { JobHandle } from '../../client/cluster-client.js'
import { parseStackTrace } from '../../client/parse-throwable.js'
import { pause } from '../../client/waiting.js'
import { rootCause } from '../../core/errors.js'
import { isGloballyTerminal } from '../../core/states.js'
import { userFrames } from '../../core/user-frames.js'
import { count } from '../../core/words.js'
import { LATE_RECORDS } from '../../streaming/job-client.js'
import { type JobReport, jobReport } from './job-report.js'
import { formatDuration } from './table.js'
import { oneLine, printError } from './terminal.js'

const LOOK_INTERVAL_MS = 500
/** A job that checkpoints every second would otherwise fill a log. */
const NEWS_INTERVAL_MS = 10_000
const ERASE_LINE = '\r\x1b[K'

/** Tells on stderr what happens to the job, until `signal` aborts. It never rejects. */
export async function showProgress(job: JobHandle, signal: AbortSignal): Promise<void> {
  const line = process.stderr.isTTY && process.env.TERM !== 'dumb' ? new LiveLine() : undefined
  let before: JobReport | undefined
  let checkpointToldAt = Number.NEGATIVE_INFINITY
  let late = { news: '', toldAt: Number.NEGATIVE_INFINITY }
  for (let delayMs = LOOK_INTERVAL_MS; !signal.aborted; ) {
    try {
      await pause(delayMs, signal)
      const askedAt = performance.now()
      const report = await jobReport(job, { signal })
      // A report on thousands of vertices is slow, and must leave the job most of the time.
      delayMs = Math.max(LOOK_INTERVAL_MS, (performance.now() - askedAt) * 10)
      if (isGloballyTerminal(report.status)) break
      for (const text of news(before, report)) printError(oneLine(text))
      const latest = report.checkpoints?.latest?.id
      const due = askedAt - checkpointToldAt >= NEWS_INTERVAL_MS
      if (!line && due && latest !== undefined && latest !== before?.checkpoints?.latest?.id) {
        printError(`Completed checkpoint ${latest}.`)
        checkpointToldAt = askedAt
      }
      line?.show(summary(report))
      before = report
      if (askedAt - late.toldAt < NEWS_INTERVAL_MS) continue
      const dropped = await lateRecordsNews(job, signal)
      if (dropped === undefined || dropped === late.news) continue
      printError(dropped)
      late = { news: dropped, toldAt: askedAt }
    } catch {
      // Whoever waits for the job's result reports a cluster that is gone.
    }
  }
  line?.remove()
}

/** Undefined if no window has dropped a record. */
export async function lateRecordsNews(
  job: JobHandle,
  signal?: AbortSignal,
): Promise<string | undefined> {
  type Answer = { 'user-task-accumulators': { name: string; value: string }[] }
  const path = `/jobs/${job.jobId}/accumulators`
  const answer = await job.client.request<Answer>('GET', path, { signal })
  const late = answer['user-task-accumulators'].find(({ name }) => name === LATE_RECORDS)
  return late && oneLine(`Windows have dropped late records. ${LATE_RECORDS}: ${late.value}`)
}

function news(before: JobReport | undefined, now: JobReport): string[] {
  const seen = before?.failures[0]?.time ?? Number.NEGATIVE_INFINITY
  const fresh = now.failures.filter(({ time }) => time > seen).reverse()
  const lines = fresh.map(({ taskName, cause, stackTrace }) => {
    // A job that restarts for ever never gets to the error that would name the line.
    const [, frame] = userFrames(rootCause(parseStackTrace(stackTrace))).split('\n')
    return `${taskName ?? 'The job'} failed: ${cause}${frame ? `, ${frame.trim()}` : ''}`
  })
  const restored = now.checkpoints?.restored
  if (restored && restored.id !== before?.checkpoints?.restored?.id) {
    lines.push(`Restored from ${restored.path ?? `checkpoint ${restored.id}`}.`)
  }
  if (!before || state(before) !== state(now)) lines.push(state(now))
  return lines
}

function state({ status, waitingReason, tasks }: JobReport): string {
  if (waitingReason) return `The job is ${status}: ${waitingReason.replace(/\.$/, '')}.`
  return `The job is ${status} with ${count(tasks.total, 'task')}.`
}

function summary({ status, durationMs, tasks, vertices, checkpoints }: JobReport): string {
  const records = vertices.reduce((sum, { recordsIn }) => sum + recordsIn, 0)
  return [
    `${status} for ${formatDuration(durationMs)}`,
    `${tasks.running}/${tasks.total} tasks`,
    records > 0 && `${count(records, 'record')} exchanged`,
    checkpoints?.latest && `checkpoint ${checkpoints.latest.id}`,
  ]
    .filter(Boolean)
    .join(', ')
}

/** A line that is redrawn in place, and steps aside for whatever else is printed. */
class LiveLine {
  readonly #write = process.stderr.write.bind(process.stderr)
  readonly #restore: (() => void)[] = []
  #shown = false
  #atLineStart = true

  constructor() {
    for (const stream of [process.stdout, process.stderr].filter(({ isTTY }) => isTTY)) {
      const { write } = stream
      stream.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
        this.#erase()
        if (chunk.length > 0) this.#atLineStart = chunk.at(-1) === '\n' || chunk.at(-1) === 0x0a
        return Reflect.apply(write, stream, [chunk, ...rest])
      }
      this.#restore.push(() => {
        stream.write = write
      })
    }
  }

  show(text: string): void {
    if (!this.#atLineStart) return
    this.#write(ERASE_LINE + text.slice(0, (process.stderr.columns || 80) - 1))
    this.#shown = true
  }

  remove(): void {
    this.#erase()
    for (const restore of this.#restore) restore()
  }

  #erase(): void {
    if (this.#shown) this.#write(ERASE_LINE)
    this.#shown = false
  }
}
