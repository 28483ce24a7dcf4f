import { realpathSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import * as check from '../check/index.js'
import * as client from '../client/index.js'
import { importModule } from '../core/module-scope.js'
import * as environments from '../environments/index.js'
import { DEFAULT_PARALLELISM } from '../graph/options.js'
import { bundleModule } from '../packaging/bundler.js'
import { API_KEY, type JobModule, type ModuleOptions } from '../packaging/code-format.js'
import { mapStackTraces } from '../packaging/stack-maps.js'
import * as streaming from '../streaming/index.js'
import { environmentsFor, type ModuleHost } from './module-environments.js'

/** What a job's module imports as `flinklet`, before it is given environments of its own. */
export const MODULE_API: object = { ...check, ...client, ...environments, ...streaming }

/** Bundles the module at `path`, for a run with these arguments and options. */
export async function prepareModule(
  path: string,
  { args = [], parallelism, configuration }: ModuleOptions,
): Promise<JobModule> {
  const file = realpathSync(path)
  return {
    file,
    bundle: await bundleModule(file, Object.keys(MODULE_API)),
    args,
    cwd: process.cwd(),
    configuration: {
      ...configuration,
      ...(parallelism !== undefined && { [DEFAULT_PARALLELISM.key]: String(parallelism) }),
    },
  }
}

/** Runs the module as this process's main one. It settles as the module's top level does. */
export async function loadModule(module: JobModule, host: ModuleHost): Promise<void> {
  const { file, bundle, args, configuration } = module
  const api = { ...MODULE_API, ...environmentsFor(host, configuration) }
  Reflect.set(globalThis, Symbol.for(API_KEY), api)
  process.argv = [process.execPath, file, ...args]
  const url = pathToFileURL(`${file}.bundle`).href
  mapStackTraces(url, () => {
    const encoded = bundle.slice(bundle.lastIndexOf('base64,') + 'base64,'.length)
    return JSON.parse(Buffer.from(encoded, 'base64').toString())
  })
  const text = Buffer.from(`${bundle}\n//# sourceURL=${url}\n`).toString('base64')
  await importModule(`data:text/javascript;base64,${text}`)
}
