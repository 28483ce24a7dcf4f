import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Test } from 'tap'
import { startCluster } from '../../src/cluster/cluster.js'
import { ClusterClient, RemoteStreamEnvironment } from '../../src/index.js'
import { startFlinklet } from '../support/cli.js'
import { temporaryFolder } from '../support/folders.js'

export const TOKEN = 'a-token-for-code-tests'
export const PATIENCE = { timeoutMs: 60_000 }

/** A folder with these files, outside any project. */
export function folderWith(t: Test, files: Record<string, string | Uint8Array> = {}) {
  const folder = temporaryFolder(t)
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), content)
  }
  return folder
}

/** A server in this process. Its jobs have processes of their own. */
export async function server(t: Test) {
  const cluster = await startCluster({ token: TOKEN, slots: 8 })
  t.teardown(() => cluster.close())
  const client = new ClusterClient({ url: cluster.url, token: TOKEN })
  return {
    cluster,
    client,
    flags: ['-m', cluster.url, '--token', TOKEN],
    env: (configuration = {}) => new RemoteStreamEnvironment(client, configuration),
  }
}

/** A server that can be killed. */
export async function serverProcess(t: Test, flags: string[] = [], env = {}) {
  const started = startFlinklet(['serve', '--port', '0', '--slots', '8', ...flags], {
    env: { FLINKLET_TOKEN: TOKEN, ...env },
  })
  const kill = async (signal: NodeJS.Signals = 'SIGKILL') => {
    started.child.kill(signal)
    await started.ended
  }
  t.teardown(() => kill())
  const url = (await started.printed(/http:\/\/[\d.]+:\d+/))[0]
  const client = new ClusterClient({ url, token: TOKEN })
  return { url, client, kill, flags: ['-m', url, '--token', TOKEN] }
}

export async function until<T>(look: () => T | Promise<T>): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + PATIENCE.timeoutMs; Date.now() < deadline; await sleep(10)) {
    const found = await look()
    if (found) return found
  }
  throw new Error(`Never true: ${look}`)
}

/** An orphan that nobody reaps, as in a container, counts as gone. */
export function isAlive(pid: number) {
  try {
    process.kill(pid, 0)
    return !existsSync('/proc/self') || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'))
  } catch {
    return false
  }
}

export function committedLines(folder: string): string[] {
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.startsWith('part-'))
    .sort()
    .flatMap((name) => readFileSync(join(folder, name), 'utf8').split('\n').slice(0, -1))
}

export async function all<T>(records: AsyncIterable<T>): Promise<T[]> {
  const list = []
  for await (const record of records) list.push(record)
  return list
}

export const jobIdIn = (stdout: string) => /JobID (\w{32})/.exec(stdout)![1]!
