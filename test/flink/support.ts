import { type ChildProcess, spawn } from 'node:child_process'
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import * as fs from 'node:fs'
import { type AddressInfo, createServer } from 'node:net'
import { homedir, tmpdir } from 'node:os'
import { delimiter, dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { FLINK_RELEASES, type FlinkVersion } from '../../src/core/flink-version.js'
import { type FlinkHome, openFlinkHome } from '../../src/jvm/flink-home.js'
import { repoPath } from '../support/recordings.js'

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'flinklet')
/** Generous, since it only ends what is already broken. */
const PATIENCE_MS = 180_000
/** A short-lived JVM starts sooner without its optimizing compiler. */
const QUICK_START = ['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC']

const children = new Set<ChildProcess>()
const folders: string[] = []
process.on('exit', () => {
  for (const child of children) child.kill('SIGKILL')
  for (const folder of folders) fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 })
})
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1))

function track(child: ChildProcess) {
  children.add(child)
  return child.once('exit', () => children.delete(child))
}

/** Deleted when the process ends. */
export function scratchFolder() {
  const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'flinklet-flink-')))
  folders.push(folder)
  return folder
}

/** Polls until `probe` gives a truthy value, and returns that. */
export async function until<T>(what: string, probe: () => T | Promise<T>) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(50)) {
    const value = await probe()
    if (value) return value
  }
  throw new Error(`Gave up waiting for ${what}.`)
}

export interface Outcome {
  code: number | null
  stdout: string
  stderr: string
}

/** Settles when the program has ended. `printed` grows while it runs. */
export type Run = Promise<Outcome> & { printed: Outcome; kill(signal?: NodeJS.Signals): void }

export function run(command: string, args: readonly string[], env: NodeJS.ProcessEnv = {}): Run {
  const options = { env: { ...process.env, ...env } }
  const child = track(spawn(command, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] }))
  setTimeout(() => child.kill('SIGKILL'), PATIENCE_MS).unref()
  const printed: Outcome = { code: null, stdout: '', stderr: '' }
  for (const name of ['stdout', 'stderr'] as const)
    child[name]?.setEncoding('utf8').on('data', (text) => (printed[name] += text))
  const ended = once(child, 'close').then(([code]) => ({ ...printed, code }))
  return Object.assign(ended, {
    printed,
    kill: (signal: NodeJS.Signals = 'SIGKILL') => void child.kill(signal),
  })
}

async function runOrThrow(command: string, args: readonly string[], need: string) {
  const { code, stdout, stderr } = await run(command, args).catch((error) => {
    throw new Error(`Cannot start ${command}. ${need}`, { cause: error })
  })
  if (code !== 0) throw new Error(`${command} ${args.join(' ')} failed:\n${stdout}${stderr}`)
}

/** Builds `path` beside itself, so that a run which is cut short leaves nothing half made. */
async function cached(path: string, build: (scratch: string) => Promise<string>) {
  if (fs.existsSync(path)) return path
  fs.mkdirSync(CACHE, { recursive: true })
  const scratch = fs.mkdtempSync(join(CACHE, 'partial-'))
  folders.push(scratch)
  const built = await build(scratch)
  if (!fs.existsSync(path)) fs.renameSync(built, path)
  return path
}

/** The lines to test: that of `FLINK_HOME` if it is set, else both. */
export function flinkVersions(): FlinkVersion[] {
  const home = process.env.FLINK_HOME
  return home ? [openFlinkHome(home).version] : ['2.2', '1.20']
}

/** `FLINK_HOME` if it is of this line, else conda-forge's build, installed on first use. */
export async function installFlink(version: FlinkVersion = flinkVersions()[0] ?? '2.2') {
  const given = process.env.FLINK_HOME && openFlinkHome(process.env.FLINK_HOME)
  if (given && given.version === version) return new Flink(given)
  const release = FLINK_RELEASES[version].version
  const home = await cached(join(CACHE, `flink-${release}`), async (scratch) => {
    const prefix = join(scratch, 'env')
    const from = ['--override-channels', '-c', 'conda-forge', '--no-deps']
    await runOrThrow(
      'micromamba',
      ['create', '-y', '-q', '-p', prefix, ...from, `apache-flink-libraries=${release}`],
      'Install micromamba, or set FLINK_HOME to an installation of Flink.',
    )
    return join(prefix, 'pyflink')
  })
  return new Flink(openFlinkHome(home))
}

export async function freePorts(count: number) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'))
  await Promise.all(servers.map((server) => once(server, 'listening')))
  const ports = servers.map((server) => (server.address() as AddressInfo).port)
  await Promise.all(servers.map((server) => once(server.close(), 'close')))
  return ports
}

export type Options = Record<string, string | number | boolean | undefined>

export function configFolder(options: Options, folder = scratchFolder()) {
  const lines = Object.entries(options).map(([key, value]) => `${key}: ${value}\n`)
  fs.writeFileSync(join(folder, 'config.yaml'), lines.join(''))
  return folder
}

/** A TaskManager that is started without Flink's scripts must be told every size. */
const TASK_MANAGER_SIZES = {
  'taskmanager.cpu.cores': 2,
  'taskmanager.memory.task.heap.size': '512m',
  'taskmanager.memory.task.off-heap.size': '0b',
  'taskmanager.memory.framework.heap.size': '128m',
  'taskmanager.memory.framework.off-heap.size': '128m',
  'taskmanager.memory.managed.size': '256m',
  'taskmanager.memory.network.min': '128m',
  'taskmanager.memory.network.max': '128m',
  'taskmanager.memory.jvm-metaspace.size': '256m',
  'taskmanager.memory.jvm-overhead.min': '192m',
  'taskmanager.memory.jvm-overhead.max': '192m',
}

/** What a JobManager and its TaskManagers need to find each other, on free ports. */
export async function loopbackOptions(folder: string, slots: number) {
  const [port = 0, rpcPort] = await freePorts(2)
  const addresses = ['rest.address', 'rest.bind-address', 'jobmanager.rpc.address']
    .concat('jobmanager.bind-host', 'taskmanager.host', 'taskmanager.bind-host')
    .map((key) => [key, '127.0.0.1'])
  return {
    ...(Object.fromEntries(addresses) as Options),
    ...TASK_MANAGER_SIZES,
    'rest.port': port,
    'jobmanager.rpc.port': rpcPort,
    'taskmanager.numberOfTaskSlots': slots,
    // A TaskManager that is up before its JobManager would wait 10 s to ask again.
    'cluster.registration.error-delay': 200,
    'io.tmp.dirs': folder,
    'web.tmpdir': folder,
    // Log4j's default layout loads the classes of a stack trace, after their jar has been closed.
    'classloader.check-leaked-classloader': false,
  }
}

export interface FlinkCluster {
  readonly url: string
  readonly host: string
  readonly port: number
  /** Holds its logs. */
  readonly folder: string
  /** Of the JobManager, then the TaskManagers. */
  readonly pids: readonly number[]
  close(): Promise<void>
}

/** Real Apache Flink. Whatever it starts listens on loopback and ends with this process. */
export class Flink {
  readonly home: string
  readonly version: FlinkVersion
  readonly #install: FlinkHome
  #clientConfig: string | undefined

  constructor(install: FlinkHome) {
    this.home = install.home
    this.version = install.version
    this.#install = install
  }

  /** `java` with Flink and `jars` on its class path. */
  java(args: readonly string[], jars: readonly string[] = [], env: NodeJS.ProcessEnv = {}) {
    const { javaCommand, javaOptions, classPath } = this.#install
    const path = [classPath, ...jars].join(delimiter)
    return run(javaCommand, [...javaOptions, ...QUICK_START, '-cp', path, ...args], env)
  }

  /** Flink's own command line, such as `['run', '-m', '127.0.0.1:8081', jar]`. */
  cli(args: readonly string[]) {
    this.#clientConfig ??= configFolder({ 'rest.address': '127.0.0.1' })
    const env = { FLINK_CONF_DIR: this.#clientConfig }
    // Without a configuration, Log4j would repeat each error on standard output.
    const quiet = '-Dorg.apache.logging.log4j.level=OFF'
    return this.java([quiet, 'org.apache.flink.client.cli.CliFrontend', ...args], [], env)
  }

  /** Compiles one Java file of the repository, named as its main class, into a jar. */
  jar(source = 'test/flink/Jobs.java') {
    const file = repoPath(source)
    const mainClass = source.replace(/^.*\/|\.java$/g, '')
    const digest = createHash('sha256').update(this.home).update(fs.readFileSync(file))
    const { javaCommand, classPath } = this.#install
    const tool = (name: string, ...args: string[]) =>
      runOrThrow(join(dirname(javaCommand), name), args, 'Install a JDK, version 17 or later.')
    const name = `${mainClass.toLowerCase()}-${digest.digest('hex').slice(0, 12)}.jar`
    return cached(join(CACHE, name), async (scratch) => {
      const [classes, jar] = [join(scratch, 'classes'), join(scratch, name)]
      await tool('javac', '-proc:none', '-nowarn', '-cp', classPath, '-d', classes, file)
      await tool('jar', '--create', '--file', jar, '--main-class', mainClass, '-C', classes, '.')
      return jar
    })
  }

  /**
   * A cluster that is ready for jobs. `quick` favours start-up over speed. With `application`, the
   * arguments of `standalone-job`, it is no session cluster.
   */
  async startCluster({
    slots = 4,
    taskManagers = 1,
    configuration = {} as Options,
    quick = true,
    application = undefined as string[] | undefined,
    jobManagerEnv = {} as NodeJS.ProcessEnv,
  } = {}) {
    const host = '127.0.0.1'
    const folder = scratchFolder()
    const options = { ...(await loopbackOptions(folder, slots)), ...configuration }
    const port = options['rest.port']
    configFolder(options, folder)
    const entry = application
      ? 'container.entrypoint.StandaloneApplicationClusterEntryPoint'
      : 'runtime.entrypoint.StandaloneSessionClusterEntrypoint'
    const processes = [
      this.#launch(entry, folder, quick, application, jobManagerEnv),
      ...Array.from({ length: taskManagers }, () =>
        this.#launch('runtime.taskexecutor.TaskManagerRunner', folder, quick),
      ),
    ]
    const ended = Promise.all(processes.map(({ child }) => once(child, 'exit')))
    const close = async () => {
      for (const { child } of processes) child.kill('SIGKILL')
      await ended
    }
    const url = `http://${host}:${port}`
    await until('Flink to start', async () => {
      const dead = processes.find(({ child }) => child.exitCode !== null)
      if (dead) throw new Error(`Flink ended:\n${fs.readFileSync(dead.log, 'utf8').slice(-4000)}`)
      const overview = await fetch(`${url}/overview`).then((answer) => answer.text(), String)
      return overview.includes(`"taskmanagers":${taskManagers}`)
    }).catch(async (error) => {
      await close()
      throw error
    })
    const pids = processes.flatMap(({ child }) => child.pid ?? [])
    return { url, host, port, folder, pids, close } satisfies FlinkCluster
  }

  #launch(name: string, folder: string, quick: boolean, more: string[] = [], env = {}) {
    const { javaCommand, javaOptions, classPath } = this.#install
    const log = join(folder, `${name.replace(/^\w+\./, '')}.log`)
    const output = fs.openSync(log, 'a')
    const tuning = [
      ...(quick ? QUICK_START : []),
      '-Xmx1g',
      '-Dorg.apache.logging.log4j.level=INFO',
    ]
    const main = [`org.apache.flink.${name}`, '--configDir', folder, ...more]
    const args = [...javaOptions, ...tuning, '-cp', classPath, ...main]
    const child = track(
      spawn(javaCommand, args, {
        env: { ...process.env, ...env },
        stdio: ['ignore', output, output],
      }),
    )
    fs.closeSync(output)
    return { child, log }
  }
}
