import { InvalidInputError } from '../../core/errors.js'
import type { FlinkVersion } from '../../core/flink-version.js'
import type { JobGraph } from '../../graph/job-graph.js'
import { withOverrides } from '../../graph/overrides.js'
import { decodePlan } from '../../graph/parse-plan.js'
import { StreamGraph } from '../../graph/stream-graph.js'
import type { ModuleOptions } from '../code-format.js'
import { type JobFile, openJobFile } from './job-file.js'
import { type PlannedModule, planModule } from './plan-module.js'

/** A jar takes its arguments as a module does. */
interface LoadOptions extends ModuleOptions {
  /** The release that compiles a plan or a module. */
  readonly flinkVersion?: FlinkVersion | undefined
  /** Default: the one in the jar's manifest. */
  readonly entryClass?: string | undefined
  /** Runs a module, for a caller that has more to ask of it. Default: one that is ended at once. */
  readonly planned?: PlannedModule
}

/** The job in FILE, for `plan`, `run` and `check`. Bad input throws an error that names the file. */
export async function loadJobGraph(
  file: string | JobFile,
  options: LoadOptions = {},
): Promise<JobGraph> {
  const opened = typeof file === 'string' ? openJobFile(file) : file
  if (options.entryClass !== undefined && opened.kind !== 'jar')
    throw new InvalidInputError('-c applies only to a jar.')
  const jobGraph = await compile(opened, options).catch((error: unknown) => {
    if (!(error instanceof InvalidInputError)) throw error
    throw new InvalidInputError(`${opened.name}: ${error.message}`, error.throwable.className)
  })
  // A program's environment has applied them already.
  return opened.kind === 'module' || opened.kind === 'jar'
    ? jobGraph
    : withOverrides(jobGraph, options)
}

async function compile(file: JobFile, options: LoadOptions): Promise<JobGraph> {
  switch (file.kind) {
    case 'plan':
      return new StreamGraph(decodePlan(file.bytes), options.flinkVersion).getJobGraph()
    case 'graph':
      return (await import('../../java/read-upload.js')).readUpload(file.bytes).getJobGraph()
    case 'module': {
      const plan = await (options.planned?.plan(file.path, options) ??
        planModule(file.path, options))
      return new StreamGraph(plan, options.flinkVersion).getJobGraph()
    }
    case 'jar': {
      const { captureJar } = await import('../../jvm/jar-program.js')
      const upload = await captureJar(file.path, options)
      return (await import('../../java/read-upload.js')).readUpload(upload).getJobGraph()
    }
  }
}
