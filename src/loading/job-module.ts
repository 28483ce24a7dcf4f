import { realpathSync } from 'node:fs'
import { DEFAULT_PARALLELISM } from '../graph/options.js'
import { bundleModule } from '../packaging/bundler.js'
import type { JobModule } from '../runtime/code/code-format.js'
import type { LoadOptions } from './load-job-graph.js'

/** Bundles the module at `path`, for a run with these arguments and options. */
export async function prepareModule(
  path: string,
  { args = [], parallelism, configuration }: LoadOptions,
): Promise<JobModule> {
  const file = realpathSync(path)
  return {
    file,
    bundle: await bundleModule(file),
    args,
    cwd: process.cwd(),
    configuration: {
      ...configuration,
      ...(parallelism !== undefined && { [DEFAULT_PARALLELISM.key]: String(parallelism) }),
    },
  }
}
