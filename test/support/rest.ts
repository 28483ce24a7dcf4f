import { Agent, request } from 'node:http'
import type { Test } from 'tap'
import { startCluster } from '../../src/cluster/cluster.js'
import { temporaryFolder } from './folders.js'

export const TOKEN = 'a-token-for-tests'

export interface Answer {
  status: number
  headers: Record<string, string | string[] | undefined>
  /** Parsed if it is JSON. */
  body: any
  text: string
}

/**
 * A cluster on a manual clock, and a way to call it with exactly the given path and headers, which
 * `fetch` would tidy. It has a scratch folder `dir`, and is closed with the test.
 */
export async function restCluster(
  t: Test,
  options: (dir: string) => Parameters<typeof startCluster>[0] = () => ({}),
) {
  const dir = temporaryFolder(t)
  const cluster = await startCluster({
    port: 0,
    clock: 'manual',
    seed: 1,
    token: TOKEN,
    ...options(dir),
  })
  const agent = new Agent({ keepAlive: true })
  t.teardown(async () => {
    agent.destroy()
    await cluster.close()
  })

  function call(
    method: string,
    path: string,
    body?: unknown,
    headers: Record<string, string> = {},
  ) {
    const isRaw = body === undefined || typeof body === 'string' || Buffer.isBuffer(body)
    const payload = isRaw ? body : JSON.stringify(body)
    const framing = payload !== undefined && {
      'content-type': 'application/json',
      'content-length': Buffer.byteLength(payload),
    }
    const target = { host: '127.0.0.1', port: cluster.port, agent, method, path }
    return new Promise<Answer>((resolve, reject) => {
      const outgoing = request({ ...target, headers: { ...framing, ...headers } }, (incoming) => {
        const chunks: Buffer[] = []
        incoming.on('data', (chunk) => chunks.push(chunk)).on('error', reject)
        incoming.on('end', () => {
          const text = Buffer.concat(chunks).toString()
          const { statusCode = 0, headers } = incoming
          const isJson = text !== '' && headers['content-type']?.startsWith('application/json')
          resolve({ status: statusCode, headers, text, body: isJson ? JSON.parse(text) : text })
        })
      })
      outgoing.on('error', reject).end(payload)
    })
  }

  async function succeed(method: string, path: string, body?: unknown) {
    const answer = await call(method, path, body)
    if (answer.status >= 300) throw new Error(`${method} ${path}: ${answer.status} ${answer.text}`)
    return answer.body
  }

  return {
    cluster,
    dir,
    call,
    succeed,
    get: (path: string) => succeed('GET', path),
    advance: async (millis: number): Promise<number> =>
      (await succeed('POST', '/sim/clock/advance', { millis })).now,
    submit: async (plan: object): Promise<string> =>
      (await succeed('POST', '/jobs', plan)).jobUrl.slice('/jobs/'.length),
  }
}

export type RestCluster = Awaited<ReturnType<typeof restCluster>>

/** A source, and a keyed step behind a shuffle: two vertices. */
export const twoVertexPlan = (configuration: Record<string, string> = {}, parallelism = 2) => ({
  jobName: 'orders',
  configuration,
  nodes: [
    { id: 1, type: 'Source: orders', uid: 'orders', parallelism },
    {
      id: 2,
      type: 'totals',
      uid: 'totals',
      parallelism,
      keyed: true,
      predecessors: [{ id: 1, ship_strategy: 'HASH' }],
    },
  ],
})
