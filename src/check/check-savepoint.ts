import { InvalidInputError } from '../core/errors.js'
import { type FlinkVersion, versionOfUpload } from '../core/flink-version.js'
import { IGNORE_UNCLAIMED_STATE } from '../graph/options.js'
import { openJobFile } from '../packaging/loading/job-file.js'
import { checkJob } from './check-job.js'
import type { JavaSettings } from './java/settings.js'
import { openJob } from './open-job.js'
import type { CheckReport } from './report.js'
import { withSnapshot } from './snapshot/open-snapshot.js'

export interface CheckOptions extends JavaSettings {
  /** A savepoint or a retained checkpoint: its folder or `_metadata`, here or at a URI. */
  readonly savepoint: string
  /** A jar, a job module, a JSON plan or a graph serialized by Flink. */
  readonly job: string
  /** A jar's or a module's own. */
  readonly args?: readonly string[] | undefined
  /** Default: the one in the jar's manifest. */
  readonly entryClass?: string | undefined
  /** URLs of further jars and folders, as for `flink run -C`. */
  readonly classpaths?: readonly string[] | undefined
  readonly parallelism?: number | undefined
  /** Default: the job's own setting. */
  readonly allowNonRestoredState?: boolean | undefined
  /** The release that restores. Default: the one that made the graph, else 2.2. */
  readonly flinkVersion?: FlinkVersion | undefined
  /** A Flinklet server's, in which `s3://` and the like are then found. */
  readonly dataDir?: string | undefined
}

export async function checkSavepoint(options: CheckOptions): Promise<CheckReport> {
  for (const name of ['savepoint', 'job'] as const)
    if (typeof options?.[name] !== 'string')
      throw new InvalidInputError(`checkSavepoint needs the option "${name}", a path.`)
  return withSnapshot(options.savepoint, options, async (source) => {
    const job = await openJob(openJobFile(options.job), source, options)
    try {
      const { jobGraph, executed, uids } = job
      const allowNonRestoredState =
        options.allowNonRestoredState ??
        jobGraph.savepoint?.allowNonRestoredState ??
        jobGraph.plan.allowNonRestoredState ??
        IGNORE_UNCLAIMED_STATE.get(jobGraph.configuration)
      const flinkVersion = options.flinkVersion ?? versionOfUpload(jobGraph.uploadedAs)
      const { found } = source
      return await checkJob(
        { jobGraph, found, allowNonRestoredState, flinkVersion, executed, uids },
        job,
      )
    } finally {
      await job.end?.()
    }
  })
}
