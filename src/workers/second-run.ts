import { JobHandle } from '../client/cluster-client.js'
import { InvalidInputError } from '../core/errors.js'
import type { EnvironmentJob } from '../environments/environments.js'
import type { BundleCode, JobModule } from '../packaging/code-format.js'
import { decodeValue } from '../streaming/data/decoder.js'
import type { JobClient, JobSubmission } from '../streaming/job-client.js'
import type { JobProgram, NodeProgram } from '../streaming/program.js'
import { builtInOf, type EarlierJob, type FirstRun, outlineOf } from './first-run.js'
import { loadModule } from './load-module.js'
import { suppressSideEffects } from './side-effects.js'

const never = <T>(): Promise<T> => new Promise(() => {})

/** Answers as the job did in the first run, as far as that had come. */
function replay({ jobId, result, failure, chunks, collectedAll }: EarlierJob): EnvironmentJob {
  if (jobId === undefined) throw new Error(failure)
  const unsupported = Object.getOwnPropertyNames(JobHandle.prototype).map((name) => [
    name,
    () => {
      throw new InvalidInputError(
        `The module calls ${name}() on one job before it submits the next, which a server cannot repeat. Put the jobs in separate modules.`,
      )
    },
  ])
  const job: JobClient = {
    jobId,
    result: async () => result ?? (failure ? Promise.reject(new Error(failure)) : never()),
    cancel: async () => {},
    async *collected() {
      yield* chunks
      if (!collectedAll) await never()
    },
  }
  return { ...Object.fromEntries(unsupported), ...job }
}

/**
 * Runs the module until it submits the job after `earlierJobs`. That call never returns. The module
 * changes no file until `allowSideEffects` is called.
 */
export function runUntilJob(
  module: JobModule,
  earlierJobs: readonly EarlierJob[] = [],
): Promise<{ submission: JobSubmission; allowSideEffects(): Promise<void> }> {
  const { skipped, end } = suppressSideEffects()
  let count = 0
  return new Promise((resolve, reject) => {
    const submit = async (submission: JobSubmission): Promise<EnvironmentJob> => {
      const earlier = earlierJobs[count++]
      if (!earlier) resolve({ submission, allowSideEffects: end })
      const unanswered = earlier?.jobId === undefined && earlier?.failure === undefined
      return earlier && !unanswered ? replay(earlier) : never()
    }
    loadModule(module, { submit, deploy: submit }).catch((error: unknown) => {
      if (skipped.size > 0 && error instanceof Error && Reflect.get(error, 'code') === 'ENOENT') {
        error.message += `. This run of the module changes no files, and has left out ${[...skipped].join(', ')}. Make the file before the command, and leave it there.`
      }
      reject(error)
    })
  })
}

function differenceBetween(
  first: FirstRun['graph'],
  second: FirstRun['graph'],
): string | undefined {
  if (first.length !== second.length) {
    return `it has ${second.length} operators instead of ${first.length}`
  }
  const changed = first.find(([, digest], index) => digest !== second[index]?.[1])
  return changed && `the operator "${changed[0]}" differs`
}

function withOptions(node: NodeProgram, options: object | undefined): NodeProgram {
  const connector = builtInOf(node.operator)
  if (!connector || !options) return node
  const role = 'source' in node.operator ? 'source' : 'sink'
  const merged = { ...connector, options: { ...(connector.options as object), ...options } }
  return { ...node, operator: { ...node.operator, [role]: merged } }
}

/** The functions of the job that was submitted, from a second run of its module. */
export async function programOfBundle({ content }: BundleCode): Promise<JobProgram> {
  const firstRun = decodeValue(Buffer.from(content.firstRun, 'base64')) as FirstRun
  const { submission, allowSideEffects } = await runUntilJob(content, firstRun.earlierJobs)
  const difference = differenceBetween(firstRun.graph, outlineOf(submission))
  if (difference) {
    throw new InvalidInputError(
      `${content.file} built a different graph when the server ran it again: ${difference}. ` +
        "A job's graph may depend on its arguments, but not on the time, chance or environment variables.",
      'java.lang.IllegalStateException',
    )
  }
  await allowSideEffects()
  const nodes = Object.entries(submission.program.nodes).map(([id, node]) => [
    id,
    withOptions(node, firstRun.connectorOptions.get(id)),
  ])
  return { ...submission.program, nodes: Object.fromEntries(nodes) }
}
