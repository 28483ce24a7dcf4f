import { readRecording } from '../support/recordings.js'
import type { RestCluster } from '../support/rest.js'
import { jarOf, postForm } from '../support/uploads.js'
import { isVariant, mainFailure, recordedPlan } from './recorded-jobs.js'
import type { Release, Step } from './steps.js'

// The recordings describe uploads and keep none of their bytes. This makes requests that mean the same.

export const JOBS_JAR = jarOf('Jobs')

/** The program's arguments, if the step runs or plans it. */
export function programArguments({ path, request, command }: Step): string[] | undefined {
  const query = new URL(path, 'http://flink').searchParams
  const args = path.startsWith('/jars/')
    ? (request?.programArgsList ?? [
        request?.programArgs ?? query.get('programArg') ?? query.get('program-args'),
      ])
    : [command?.split(' ').findLast(isVariant)]
  return args[0] ? args : undefined
}

/** What Flink's client built in Java goes as a plan. */
function submitAsPlan(rest: RestCluster, step: Step, plan: object) {
  const words = step.command!.split(' ')
  return rest.call('POST', step.path, {
    ...plan,
    jobId: step.response.jobUrl.slice('/jobs/'.length),
    ...(words.includes('-s') && { savepointPath: words[words.indexOf('-s') + 1] }),
    ...(words.includes('-n') && { allowNonRestoredState: true }),
  })
}

/** A graph that Flink's client serialized, changed to have the id of a job that already exists. */
async function duplicateGraph(rest: RestCluster, release: Release) {
  const bytes = readRecording(`graphs/${release}/uploads/word-count.bin.gz`)
  const cases = readRecording(`graphs/${release}/named.jsonl.gz`).toString().trim().split('\n')
  const { expected } = cases
    .map((line) => JSON.parse(line))
    .find(({ name }) => name === 'word-count')
  const [existing] = (await rest.get('/jobs')).jobs
  bytes.write(existing.id, bytes.indexOf(expected.job.id, 0, 'hex'), 'hex')
  return bytes
}

async function sendForm(rest: RestCluster, release: Release, { path, request, note = '' }: Step) {
  const madeBy = /graph made by (.*)/.exec(note)?.[1] as Release | undefined
  const graph =
    path.endsWith('/jobs') &&
    !note.includes('not Java') &&
    (await duplicateGraph(rest, madeBy ?? release))
  const content = (filename: string) => (filename === 'jobs.jar' ? JOBS_JAR : graph || 'junk')
  const parts = request.multipart.map(({ name, value, filename }: any) =>
    filename ? [name, content(filename), filename] : [name, JSON.stringify(value)],
  )
  return postForm(rest, path, parts)
}

/** Says what `main` does with the arguments that the step means. Whether they reach it is for the cluster. */
async function bindMain(rest: RestCluster, args: string[] | undefined, durationMs: number) {
  const bind = (binding: object) =>
    rest.succeed('POST', '/sim/jar-bindings', { jar: 'jobs.jar', entryClass: 'Jobs', ...binding })
  await bind({ throws: mainFailure() })
  if (!args) return
  if (isVariant(args[0])) await bind({ args, plan: recordedPlan(args, durationMs) })
  else await bind({ args, throws: mainFailure(args[0]) })
}

/** `durationMs` is for a bounded job, if the step submits one. */
export async function send(rest: RestCluster, release: Release, step: Step, durationMs: number) {
  const { method, path, request, command } = step
  const args = programArguments(step)
  if (args && command) return submitAsPlan(rest, step, recordedPlan(args, durationMs))
  if (request?.multipart) return sendForm(rest, release, step)
  if (path.startsWith('/jars/')) await bindMain(rest, args, durationMs)
  return rest.call(method, path, request ?? undefined)
}
