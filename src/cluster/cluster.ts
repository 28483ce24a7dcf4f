import { once } from 'node:events'
import type { AddressInfo } from 'node:net'
import { InvalidInputError } from '../core/errors.js'
import { JarBindings } from '../jars/jar-bindings.js'
import { loadJarBindings } from '../jars/parse-jar-binding.js'
import type { Api, RouteModule } from '../routes/api.js'
import { ROUTE_MODULES } from '../routes/modules.js'
import { buildServer } from '../routes/server.js'
import type { CompiledScenario } from '../simulation/compile-scenario.js'
import { writeToken } from '../storage/token-file.js'
import type { LocalJob } from '../taskmanager/executed/local-host.js'
import { type ClusterOptions, type ClusterSettings, clusterSettings } from './cluster-options.js'
import { ControlPlane } from './control-plane.js'
import { playScenario } from './play-scenario.js'

export type { ClusterOptions }

export interface Cluster {
  /** Such as `http://127.0.0.1:8081`. */
  readonly url: string
  readonly host: string
  readonly port: number
  /** What a caller must show to run code. */
  readonly token: string
  /** Settles once the cluster has stopped, by `close` or by `DELETE /cluster`. */
  readonly closed: Promise<void>
  close(): Promise<void>
}

/** What sets a session, an embedded and an application cluster apart. */
interface ClusterMode {
  readonly routes: readonly RouteModule[]
  /** The one job whose functions an embedded cluster runs in this process. */
  readonly localJob?: LocalJob
  /** Runs before jobs are recovered. */
  prepare?(plane: ControlPlane): void
}

/** What a caller has seen is synced, so that neither a kill nor a power cut can take it back. */
const storeBeforeAnswers: RouteModule = (api, context) => {
  api.addHook('onSend', ({ params }, _reply, _payload, done) => {
    const { jobid } = (params ?? {}) as { jobid?: string }
    context.whenShown(jobid?.toLowerCase(), () => done())
  })
}

const LISTEN_FAULTS: Readonly<Record<string, string>> = {
  EADDRINUSE: 'the port is in use',
  EACCES: 'this user may not use the port',
  EADDRNOTAVAIL: 'this machine has no such address',
  ENOTFOUND: 'the host name is unknown',
  EAI_AGAIN: 'the host name could not be looked up',
}

/** `begin` runs before the first request. For `localhost`, Fastify's promise settles later than that. */
async function listen(
  api: Api,
  { host, port }: ClusterSettings,
  begin: (port: number) => void,
): Promise<number> {
  const begun = once(api.server, 'listening').then(() => {
    const bound = (api.server.address() as AddressInfo).port
    begin(bound)
    return bound
  })
  // It also rejects when listening fails, which is reported below.
  begun.catch(() => {})
  try {
    await api.listen({ host, port })
  } catch (error) {
    const fault = LISTEN_FAULTS[(error as NodeJS.ErrnoException).code ?? '']
    throw fault ? new InvalidInputError(`Cannot listen on ${host}:${port}: ${fault}.`) : error
  }
  return begun
}

function urlOf(host: string, port: number): string {
  const reachable = host === '0.0.0.0' ? '127.0.0.1' : host === '::' ? '::1' : host
  return `http://${reachable.includes(':') ? `[${reachable}]` : reachable}:${port}`
}

async function resolve(
  options: ClusterOptions,
): Promise<{ settings: ClusterSettings; scenario: CompiledScenario }> {
  if (options.scenario !== undefined)
    return (await import('./load-scenario.js')).loadScenario(options)
  const scenario = { taskManagers: [], jarBindings: [], jobs: [], faults: [] }
  return { settings: clusterSettings(options), scenario }
}

/** Starts a cluster in this process. Bad options are refused with `InvalidInputError`. */
export async function startCluster(
  options: ClusterOptions = {},
  localJob?: LocalJob,
): Promise<Cluster> {
  return (await openCluster(options, { routes: ROUTE_MODULES, localJob })).cluster
}

export async function openCluster(
  options: ClusterOptions,
  mode: ClusterMode,
): Promise<{ cluster: Cluster; plane: ControlPlane }> {
  const { settings, scenario } = await resolve(options)
  const bindings = await loadJarBindings(options.jarBindings ?? [], settings.flinkVersion)
  const jarBindings = new JarBindings([...scenario.jarBindings, ...bindings])
  const plane = new ControlPlane(settings, jarBindings, mode.localJob)
  const { host, token } = plane
  let api: Api | undefined
  let dropTaskManagers: (() => void) | undefined
  let removeToken: (() => void) | undefined
  let closing: Promise<void> | undefined
  let markClosed = (): void => {}
  const closed = new Promise<void>((resolve) => (markClosed = resolve))
  const stop = async (): Promise<void> => {
    removeToken?.()
    await api?.close()
    dropTaskManagers?.()
    await Promise.all([plane.close(), plane.uploadedJars.close()])
  }
  const close = (): Promise<void> => (closing ??= stop().finally(markClosed))
  plane.onShutDown = () => void close()
  plane.onReset = (wanted) =>
    playScenario(plane, wanted.scenario ? scenario : { ...scenario, jobs: [], faults: [] })
  try {
    api = buildServer(plane, [...mode.routes, storeBeforeAnswers])
    if (options.acceptTaskManagers)
      dropTaskManagers = await (await import('./task-manager-port.js')).acceptTaskManagers(plane)
    const port = await listen(api, settings, (bound) => {
      if (!options.token) removeToken = writeToken(bound, token)
      // Last, so that a server which cannot start has touched no job.
      mode.prepare?.(plane)
      plane.recoverJobs()
      playScenario(plane, scenario)
    })
    plane.uploadedJars.warmUp()
    return { cluster: { url: urlOf(host, port), host, port, token, closed, close }, plane }
  } catch (error) {
    await close()
    throw error
  }
}
