import type { JobId } from '../core/ids.js'
import { OPTION_LEVELS } from '../core/option-levels.js'
import { fileBlob, newForm } from './jars.js'
import type { RestClient } from './rest-client.js'
import {
  changesJob,
  chooseJobId,
  refusingBadInput,
  type SubmitOptions,
  submit,
  submitPlan,
} from './submission.js'

export interface SubmitJobOptions extends SubmitOptions {
  /** Paths of the jars that hold a serialized graph's classes. Apache Flink needs them. */
  readonly jars?: readonly string[]
}

const GRAPH_FILE = 'graph.bin'
const FLINK_TAKES_GRAPHS_WHOLE =
  'a serialized graph goes to it only as it is. To change the parallelism, options or savepoint, run the jar.'

/** Submits a StreamGraph or JobGraph that Flink's client serialized. */
export async function submitGraph(
  rest: RestClient,
  graph: Uint8Array,
  options: SubmitJobOptions,
): Promise<JobId> {
  const id = await chooseJobId(options)
  if (changesJob(options)) {
    // Only Java can write the changes into its bytes, but Flinklet takes the same job as a plan.
    const { readUpload } = await import('../java/read-upload.js')
    const jobGraph = await refusingBadInput(async () => readUpload(graph).getJobGraph())
    const configuration = { [OPTION_LEVELS.key]: 'flink', ...options.configuration }
    return submitPlan(
      rest,
      jobGraph,
      { ...options, jobId: id.jobId, configuration },
      { onFlink: FLINK_TAKES_GRAPHS_WHOLE },
    )
  }
  const { replaceJobId } = await import('../java/replace-job-id.js')
  const bytes = await refusingBadInput(async () => replaceJobId(graph, id.jobId))
  const jars = await Promise.all((options.jars ?? []).map(fileBlob))
  // Flink matches parts by file name, which two jars from different folders may share.
  const jobJarFileNames = jars.map((_, index) => `job-${index}.jar`)
  const form = await newForm()
  const request = { jobGraphFileName: GRAPH_FILE, jobJarFileNames, jobArtifactFileNames: [] }
  form.append('request', JSON.stringify(request))
  form.append('file_0', new Blob([bytes]), GRAPH_FILE)
  for (const [index, jar] of jars.entries()) {
    form.append(`file_${index + 1}`, jar, jobJarFileNames[index])
  }
  return submit(rest, id, { method: 'POST', path: '/jobs', form, signal: options.signal })
}
