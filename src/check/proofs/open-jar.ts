import { InvalidInputError } from '../../core/errors.js'
import { readUpload } from '../../java/read-upload.js'
import { flinkForJar, jarProgram } from '../../jvm/jar-program.js'
import type { JobFile } from '../../packaging/loading/job-file.js'
import type { OpenedJob } from '../check-job.js'
import type { CheckOptions } from '../check-options.js'
import type { Finding } from '../findings.js'
import { type Denial, Rehearsal } from '../java/rehearsal.js'
import type { SnapshotSource } from '../snapshot/open-snapshot.js'
import { describeDenials, rehearse } from './in-java.js'
import { withPackagedGraph } from './packaged-job.js'
import { startEmpty } from './start-empty.js'

/** Runs the jar's `main` in the JVM that will then restore its operators. */
export async function openJar(
  file: JobFile,
  { found, remote }: SnapshotSource,
  options: CheckOptions,
): Promise<OpenedJob> {
  const flink = flinkForJar(options.flinkHome)
  if (options.flinkVersion && options.flinkVersion !== flink.version)
    throw new InvalidInputError(
      `The restore is to be on Flink ${options.flinkVersion}, and FLINK_HOME holds ${flink.release}. Set it to the release that will run the job.`,
    )
  const rehearsal = new Rehearsal({ ...options, flink, found, guarded: true })
  try {
    const program = jarProgram(flink, file.path, options)
    const { upload, uids } = await withPackagedGraph(program, options, (given) =>
      rehearsal.main(given),
    )
    const jobGraph = readUpload(upload).getJobGraph()
    rehearsal.stage({ program, upload, copies: await remote.places(found) })
    return {
      jobGraph,
      executed: false,
      uids,
      flink: (operator, check) => rehearse(operator, { ...check, rehearsal, remote }),
      start: (operator, check) => startEmpty(operator, { ...check, rehearsal, remote }),
      doubts: () => hinderedMain(rehearsal.denialsOf('main')),
      end: () => rehearsal.end(),
    }
  } catch (error) {
    await rehearsal.end()
    if (!(error instanceof InvalidInputError)) throw error
    const denials = rehearsal.denialsOf('main')
    const { tried, flag } = describeDenials(denials)
    const hint = `\nIt ${tried}, which a check denies. If that is harmless here, permit it with ${flag}.`
    throw new InvalidInputError(`${file.name}: ${error.message}${denials.length > 0 ? hint : ''}`)
  }
}

function hinderedMain(denials: readonly Denial[]): Finding[] {
  if (denials.length === 0) return []
  const { tried, flag } = describeDenials(denials)
  return [
    {
      kind: 'denied',
      operatorIds: [],
      message: `The jar's main ${tried}, which a check denies. It may build another job where that works.`,
      fix: `If that is harmless here, permit it with ${flag}.`,
    },
  ]
}
