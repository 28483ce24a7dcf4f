import { pathToFileURL } from 'node:url'
import type { ConfigurationValues } from '../client/submission.js'
import type { Configuration } from '../core/configuration.js'
import { importModule } from '../core/module-scope.js'
import {
  type EnvironmentJob,
  type ModuleContext,
  StreamExecutionEnvironment,
  setModuleContext,
} from '../environments/environments.js'
import type { PackCode } from '../environments/job-code.js'
import * as api from '../index.js'
import { mapStackTraces } from '../packaging/stack-maps.js'
import { API_KEY, type JobModule } from '../runtime/code/code-format.js'
import type { JobSubmission } from '../streaming/job-client.js'

export interface ModuleHost extends Pick<ModuleContext, 'submit'> {
  /** Runs a job of `getExecutionEnvironment()`. */
  deploy(submission: JobSubmission, pack: PackCode): Promise<EnvironmentJob>
}

/** As in Flink, the command line gives defaults, and what the job sets itself wins. */
function createEnvironment(
  given: Configuration,
  own: ConfigurationValues,
  host: ModuleHost,
): StreamExecutionEnvironment {
  class ContextEnvironment extends StreamExecutionEnvironment {
    protected override deploy(submission: JobSubmission, pack: PackCode): Promise<EnvironmentJob> {
      return host.deploy(submission, pack)
    }
  }
  return new ContextEnvironment({ ...given, ...own })
}

/** Runs the module as this process's main one. It settles as the module's top level does. */
export async function loadModule(module: JobModule, host: ModuleHost): Promise<void> {
  const { file, bundle, args, configuration } = module
  setModuleContext({
    createEnvironment: (own) => createEnvironment(configuration, own, host),
    submit: host.submit,
  })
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
