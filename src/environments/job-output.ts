import { type JobHandle, restClientOf } from '../client/cluster-client.js'
import { ClusterUnreachableError, RequestRefusedError } from '../client/errors.js'
import { pause } from '../client/waiting.js'
import type { CollectChunk } from '../streaming/program.js'
import type { Feed, FeedPage, PrintedText } from '../taskmanager/executed/job-outputs.js'

const LONG_POLL_MS = 5000
/** Between looks at a job that has no output yet. */
const RETRY_MS = 50
/** Well within the time after which a server takes a reader for gone. */
const STILL_READING_MS = 10_000

type Pages<T> = AsyncIterable<FeedPage<T>>

/** Where what a job prints goes. */
export type Terminal = Readonly<Record<PrintedText['stream'], NodeJS.WritableStream>>

export async function* localPages<T>(feed: Feed<T>): Pages<T> {
  for (let from = 0, ended = false; !ended; ) {
    const page = await feed.read(from, LONG_POLL_MS)
    yield page
    ;({ next: from, ended } = page)
  }
}

/** @param patienceMs How long a server that is gone has to come back. */
async function* remotePages<T>(job: JobHandle, route: string, patienceMs: number): Pages<T> {
  const rest = restClientOf(job.client)
  const timeoutMs = rest.settings.requestTimeoutMs + LONG_POLL_MS
  const ask = async (path: string): Promise<FeedPage<T>> => {
    for (let deadline: number | undefined; ; await pause(RETRY_MS, undefined)) {
      try {
        return await rest.json<FeedPage<T>>({ method: 'GET', path, timeoutMs })
      } catch (error) {
        deadline ??= Date.now() + patienceMs
        if (!(error instanceof ClusterUnreachableError) || Date.now() >= deadline) throw error
      }
    }
  }
  for (let position = ''; ; ) {
    const page = await ask(`/sim/jobs/${job.jobId}/${route}?wait=${LONG_POLL_MS}${position}`)
    yield page
    if (page.ended) return
    if (page.feed === '') await pause(RETRY_MS, undefined)
    position = `&feed=${page.feed}&from=${page.next}`
  }
}

export async function* remotePrinted(job: JobHandle, patienceMs: number): Pages<PrintedText> {
  for await (const page of remotePages<PrintedText>(job, 'output', patienceMs)) {
    // A pager may hold the terminal for any time.
    const path = `/sim/jobs/${job.jobId}/output?feed=${page.feed}&from=${page.next}`
    const remind = (): unknown => job.client.request('GET', path).catch(() => {})
    const timer = setInterval(remind, STILL_READING_MS).unref()
    try {
      yield page
    } finally {
      clearInterval(timer)
    }
  }
}

export async function* remoteCollected(job: JobHandle): Pages<CollectChunk> {
  type Sent = Omit<CollectChunk, 'data'> & { readonly data: string }
  const { requestTimeoutMs } = restClientOf(job.client).settings
  for await (const page of remotePages<Sent>(job, 'collected', requestTimeoutMs)) {
    const items = page.items.map((item) => ({ ...item, data: Buffer.from(item.data, 'base64') }))
    yield { ...page, items }
  }
}

/**
 * Shows what the job prints until it ends, no faster than the terminal takes it. Resolves to why
 * some of it may be missing, if it may.
 */
export async function showPrinted(
  pages: Pages<PrintedText>,
  terminal: Terminal,
): Promise<string | undefined> {
  let gap: string | undefined
  let lastFeed = ''
  for await (const { feed, items, dropped } of pages) {
    const restarted = feed !== '' && lastFeed !== '' && feed !== lastFeed
    if (restarted) gap = 'the server restarted'
    if (dropped > 0) gap = 'the server drops what nobody reads for some time'
    if (restarted || dropped > 0) {
      terminal.stderr.write(`(Some of the job's output may be missing here: ${gap}.)\n`)
    }
    lastFeed = feed || lastFeed
    let written: Promise<unknown> | undefined
    for (const { stream, text } of items) {
      written = new Promise((resolve) => terminal[stream].write(text, resolve))
    }
    await written
  }
  return gap
}

export async function* collectedChunks(
  job: JobHandle,
  pages: Pages<CollectChunk>,
): AsyncIterable<CollectChunk> {
  try {
    for await (const { items, dropped } of pages) {
      if (dropped > 0) throw new Error("Another reader has taken some of the job's records.")
      yield* items
    }
  } catch (error) {
    // If the job failed before it had any output, that failure is what the caller needs.
    if (error instanceof RequestRefusedError) await job.result()
    throw error
  }
}
