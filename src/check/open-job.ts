import { InvalidInputError } from '../core/errors.js'
import { withOverrides } from '../graph/overrides.js'
import { type UncertainVertex, uncertainVertices } from '../graph/uncertain-ids.js'
import type { JobFile } from '../packaging/loading/job-file.js'
import { loadJobGraph } from '../packaging/loading/load-job-graph.js'
import type { OpenedJob } from './check-job.js'
import type { CheckOptions } from './check-options.js'
import type { Finding } from './findings.js'
import type { SnapshotSource } from './snapshot/open-snapshot.js'

export async function openJob(
  file: JobFile,
  source: SnapshotSource,
  options: CheckOptions,
): Promise<OpenedJob> {
  if (file.kind === 'jar')
    return (await import('./proofs/open-jar.js')).openJar(file, source, options)
  if (options.entryClass !== undefined || options.classpaths?.length)
    throw new InvalidInputError('-c and -C apply only to a jar.')
  if (file.kind === 'module')
    return (await import('./proofs/open-module.js')).openModule(file, options)
  const given = await loadJobGraph(file, { flinkVersion: options.flinkVersion })
  const { parallelism, configuration } = options
  const overrides = { parallelism, configuration }
  const doubts = (): Finding[] => uncertainVertices(given, overrides).map(uncertainChain)
  return { jobGraph: withOverrides(given, overrides), executed: false, doubts }
}

function uncertainChain({ vertex, reason }: UncertainVertex): Finding {
  return {
    kind: 'chain-uncertain',
    operatorIds: vertex.operators.map(({ id }) => id),
    message: `At the new parallelism Flink may chain "${vertex.name}" otherwise and give it other ids, because ${reason}.`,
    fix: "Check the job's jar or module, or a graph that was built at that parallelism.",
  }
}
