import { InvalidInputError } from '../core/errors.js'
import { versionOfUpload } from '../core/flink-version.js'
import { IGNORE_UNCLAIMED_STATE } from '../graph/options.js'
import { openJobFile } from '../packaging/loading/job-file.js'
import { checkJob } from './check-job.js'
import type { CheckOptions } from './check-options.js'
import { openJob } from './open-job.js'
import type { CheckReport } from './report.js'
import { withSnapshot } from './snapshot/open-snapshot.js'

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
