import assert from 'node:assert/strict'
import { Pool } from 'undici'
import { freshId } from '../src/client/ids.js'
import { poll } from '../src/client/waiting.js'
import { replaceJobId } from '../src/java/replace-job-id.js'

export const CONNECTIONS = 16
/** Asking more often would take a core from the server that is being waited for. */
const MAX_POLL_INTERVAL_MS = 10
const PATIENCE_MS = 120_000
const BOUNDARY = 'benchmark-5f0c1e7a9d3b'
const FORM_TYPE = `multipart/form-data; boundary=${BOUNDARY}`

/** A submission as Flink's client makes it, encoded beforehand so that the client costs little. */
export interface Upload {
  readonly jobId: string
  readonly form: Buffer
}

export function uploadOf(graph: Buffer, jar: Buffer): Upload {
  const jobId = freshId()
  const request = { executionPlanFileName: 'graph.bin', jobJarFileNames: ['job.jar'] }
  const parts: [string, Buffer][] = [
    ['name="request"', Buffer.from(JSON.stringify(request))],
    ['name="file_0"; filename="graph.bin"', replaceJobId(graph, jobId)],
    ['name="file_1"; filename="job.jar"', jar],
  ]
  return { jobId, form: formOf(parts) }
}

function formOf(parts: readonly [string, Buffer][]): Buffer {
  const chunks = parts.flatMap(([names, bytes]) => [
    Buffer.from(`--${BOUNDARY}\r\nContent-Disposition: form-data; ${names}\r\n\r\n`),
    bytes,
    Buffer.from('\r\n'),
  ])
  return Buffer.concat([...chunks, Buffer.from(`--${BOUNDARY}--\r\n`)])
}

interface JobSummary {
  readonly jid: string
  readonly state: string
  readonly tasks: { readonly total: number; readonly running: number }
}

interface Operation {
  readonly operation?: { readonly location?: string } | null
}

export function until<T>(ask: () => Promise<T | false | null | undefined>): Promise<T> {
  const answer = async (): Promise<T | undefined> => (await ask()) || undefined
  return poll(answer, MAX_POLL_INTERVAL_MS, AbortSignal.timeout(PATIENCE_MS))
}

/** The one client of both sides. It never retries, and any refusal ends the benchmark. */
export class Rest {
  readonly url: URL
  readonly #pool: Pool

  constructor(url: string) {
    this.url = new URL(url)
    this.#pool = new Pool(url, { connections: CONNECTIONS })
  }

  get<T>(path: string): Promise<T> {
    return this.#send('GET', path)
  }

  post<T>(path: string, body: unknown): Promise<T> {
    return this.#send('POST', path, JSON.stringify(body))
  }

  async upload({ form }: Upload): Promise<void> {
    await this.#send('POST', '/jobs', form, FORM_TYPE)
  }

  /** Gives the jar's id. */
  async uploadJar(jar: Buffer): Promise<string> {
    const form = formOf([['name="jarfile"; filename="job.jar"', jar]])
    const { filename } = await this.#send<{ filename: string }>(
      'POST',
      '/jars/upload',
      form,
      FORM_TYPE,
    )
    return filename.replace(/^.*\//, '')
  }

  async submitPlan(plan: object): Promise<string> {
    const { jobUrl } = await this.post<{ jobUrl: string }>('/jobs', plan)
    return jobUrl.slice('/jobs/'.length)
  }

  async status(jobId: string): Promise<string> {
    return (await this.get<{ status: string }>(`/jobs/${jobId}/status`)).status
  }

  /** Flink caches a job's details for seconds, but not these. */
  async summaries(): Promise<JobSummary[]> {
    return (await this.get<{ jobs: JobSummary[] }>('/jobs/overview')).jobs
  }

  async untilTasksRun(jobId: string): Promise<void> {
    await until(async () => {
      const job = (await this.summaries()).find(({ jid }) => jid === jobId)
      assert.notEqual(job?.state, 'FAILED')
      return job?.state === 'RUNNING' && job.tasks.running === job.tasks.total
    })
  }

  /** Gives the savepoint's location. */
  async savepoint(jobId: string, folder: string): Promise<string> {
    const path = `/jobs/${jobId}/savepoints`
    const trigger = await this.post<{ 'request-id': string }>(path, { 'target-directory': folder })
    const outcome = await until(
      async () => (await this.get<Operation>(`${path}/${trigger['request-id']}`)).operation,
    )
    assert.ok(outcome.location, JSON.stringify(outcome))
    return outcome.location
  }

  async cancel(jobId: string): Promise<void> {
    await this.#send('PATCH', `/jobs/${jobId}?mode=cancel`)
  }

  async cancelAndWait(jobId: string): Promise<void> {
    await this.cancel(jobId)
    await until(async () => (await this.status(jobId)) === 'CANCELED')
  }

  close(): Promise<void> {
    return this.#pool.destroy()
  }

  async #send<T>(
    method: string,
    path: string,
    body?: string | Buffer,
    type = 'application/json',
  ): Promise<T> {
    const headers = body === undefined ? undefined : { 'content-type': type }
    const answer = await this.#pool.request({ method, path, body, headers })
    const text = await answer.body.text()
    if (answer.statusCode >= 300) throw new Error(`${method} ${path}: ${answer.statusCode} ${text}`)
    return JSON.parse(text)
  }
}
