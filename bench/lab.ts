import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { createInterface } from 'node:readline'
import { openFlinkHome } from '../src/jvm/flink-home.js'
import { type Flink, installFlink, type Run, run, scratchFolder } from '../test/flink/support.js'
import { repoPath } from '../test/support/recordings.js'
import { median, type Rounds, repeat } from './measure.js'
import { Rest } from './rest.js'

const MAIN = repoPath('build/src/cli/main.js')
/** Node reads every certificate at its start if the second is set, which takes it twice as long. */
const PLAIN_NODE = { NODE_OPTIONS: undefined, NODE_EXTRA_CA_CERTS: undefined }
export const SLOTS = 4
/** Ended jobs would otherwise make the lists that are polled longer with each round. */
const KEPT_JOBS = { 'jobstore.max-capacity': 10 }

export interface Server {
  readonly rest: Rest
  readonly pids: readonly number[]
  close(): Promise<void>
}

export type Side = 'flink' | 'flinklet'

/** What Flink's client would upload. */
export interface Graphs {
  readonly jar: Buffer
  readonly small: Buffer
  readonly wide: Buffer
  /** `small`, restoring from `savepoint`. */
  readonly restored: Buffer
  readonly savepoint: string
}

async function output(running: Run): Promise<string> {
  const { code, stdout, stderr } = await running
  if (code !== 0) throw new Error(`A workload ended with code ${code}:\n${stdout}${stderr}`)
  return stdout
}

export function runFlinklet(args: readonly string[]): Promise<string> {
  return output(run(process.execPath, [MAIN, ...args], PLAIN_NODE))
}

export async function serveFlinklet(
  flags: readonly string[],
  env: NodeJS.ProcessEnv = {},
): Promise<Server> {
  const child = spawn(process.execPath, [MAIN, 'serve', '--port', '0', ...flags], {
    env: { ...process.env, ...PLAIN_NODE, ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  const kill = (): void => void child.kill()
  process.once('exit', kill)
  const ended = once(child, 'exit').then(() => process.off('exit', kill))
  for await (const line of createInterface(child.stdout)) {
    const rest = new Rest(JSON.parse(line).url)
    const close = async (): Promise<void> => {
      await rest.close()
      kill()
      await ended
    }
    return { rest, pids: [child.pid as number], close }
  }
  throw new Error('Flinklet ended before it listened.')
}

export async function using<T>(
  starting: Promise<Server>,
  work: (server: Server) => Promise<T>,
): Promise<T> {
  const server = await starting
  try {
    return await work(server)
  } finally {
    await server.close()
  }
}

/** Installs Flink and compiles its jobs, once, and only if a scenario asks for them. */
export class Lab {
  #flink: Promise<{ flink: Flink; jar: string }> | undefined
  #graphs: Promise<Graphs> | undefined

  /** Measures one side after the other, so that neither takes the other's cores. */
  async both<T>(measure: (side: Side) => Promise<T>): Promise<Record<Side, T>> {
    await this.#installed()
    return { flink: await measure('flink'), flinklet: await measure('flinklet') }
  }

  /** The medians of rounds that alternate, so that a slow spell of the machine meets both sides. */
  async inTurns(
    { warmUp, measured }: Rounds,
    round: (side: Side) => Promise<number>,
  ): Promise<Record<Side, number>> {
    const rounds = (await repeat(warmUp + measured, () => this.both(round))).slice(warmUp)
    const of = (side: Side): number => median(rounds.map((figures) => figures[side]))
    return { flink: of('flink'), flinklet: of('flinklet') }
  }

  /** A session cluster with one TaskManager. */
  async start(side: Side, { runJars = false } = {}): Promise<Server> {
    if (side === 'flinklet') {
      const options = Object.entries(KEPT_JOBS).map(([key, value]) => `-D${key}=${value}`)
      const flags = ['--task-managers', '1', '--slots', String(SLOTS), ...options]
      if (!runJars) return serveFlinklet(flags)
      const { flink } = await this.#installed()
      return serveFlinklet([...flags, '--run-jars'], { FLINK_HOME: flink.home })
    }
    const { flink } = await this.#installed()
    const cluster = await flink.startCluster({
      slots: SLOTS,
      configuration: KEPT_JOBS,
      quick: false,
    })
    const rest = new Rest(cluster.url)
    return { rest, pids: cluster.pids, close: () => rest.close().then(cluster.close) }
  }

  /** Runs Workloads.java with the JVM's default compiler and collector, and gives what it prints. */
  async runJava(args: readonly string[]): Promise<string> {
    const { flink, jar } = await this.#installed()
    const { javaCommand, javaOptions, classPath } = openFlinkHome(flink.home)
    const path = [classPath, jar].join(delimiter)
    return output(run(javaCommand, [...javaOptions, '-cp', path, 'Workloads', ...args]))
  }

  /** The jar of one of the repository's Java files. */
  async compile(source: string): Promise<string> {
    return (await this.#installed()).flink.jar(source)
  }

  graphs(): Promise<Graphs> {
    this.#graphs ??= this.#writeGraphs()
    return this.#graphs
  }

  async #writeGraphs(): Promise<Graphs> {
    const folder = scratchFolder()
    await this.runJava(['graphs', folder])
    const read = (name: string): Buffer => readFileSync(join(folder, name))
    return {
      jar: readFileSync((await this.#installed()).jar),
      small: read('small'),
      wide: read('wide'),
      restored: read('restored'),
      savepoint: join(folder, 'savepoint'),
    }
  }

  #installed(): Promise<{ flink: Flink; jar: string }> {
    this.#flink ??= installFlink('2.2').then(async (flink) => ({
      flink,
      jar: await flink.jar('bench/Workloads.java'),
    }))
    return this.#flink
  }
}
