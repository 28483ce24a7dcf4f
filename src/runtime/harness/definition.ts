import { refuse } from '../../core/arguments.js'
import { InvalidInputError } from '../../core/errors.js'
import { DataStream } from '../../streaming/data-stream.js'
import { StreamExecutionEnvironment } from '../../streaming/environment.js'
import type { JobClient, JobSubmission } from '../../streaming/job-client.js'
import { layOut, type NodeLayout } from '../layout.js'

/** Applies the function under test to its input, or to two. */
export type Define<A, B, R> = (input: DataStream<A>, second: DataStream<B>) => DataStream<R>

/** Each before those it feeds. */
export interface Definition {
  readonly nodes: readonly NodeLayout[]
  readonly inputs: readonly (NodeLayout | undefined)[]
  readonly output: NodeLayout
}

const INPUT_UIDS = ['harness input 1', 'harness input 2']
const OUTPUT_UID = 'harness output'

class DefiningEnvironment extends StreamExecutionEnvironment {
  submission: JobSubmission | undefined

  protected async submit(job: JobSubmission): Promise<JobClient> {
    this.submission = job
    return {} as JobClient
  }
}

/** Plans the calls as a job's are planned, so that they mean the same. */
export async function defineOperators<A, B, R>(define: Define<A, B, R>): Promise<Definition> {
  const env = new DefiningEnvironment()
  const [first, second] = INPUT_UIDS.map((uid) =>
    env.fromSource({ bounded: false, createSplits: () => [], read: () => [] }).uid(uid),
  ) as DataStream<unknown>[]
  const result = define(first as never, second as never)
  if (!(result instanceof DataStream))
    refuse("What a harness's function returns", 'a stream', result)
  result.addSink(() => {}).uid(OUTPUT_UID)
  await env.executeAsync()
  const { streamGraph, program } = env.submission as JobSubmission
  const laidOut = layOut(streamGraph.getJobGraph(), program).flat()
  const nodes = streamGraph.plan.nodes.flatMap(({ id }) =>
    laidOut.filter(({ plan }) => plan.id === id),
  )
  const byUid = (uid: string): NodeLayout | undefined => nodes.find(({ plan }) => plan.uid === uid)
  const inputs = INPUT_UIDS.map(byUid)
  const output = byUid(OUTPUT_UID) as NodeLayout
  const foreign = nodes.find(
    (node) =>
      node !== output &&
      !inputs.includes(node) &&
      (node.plan.pact !== 'Operator' || node.operator.kind === 'writer'),
  )
  if (!foreign) return { nodes, inputs, output }
  throw new InvalidInputError(
    `A test harness runs no source, sink or loop, such as "${foreign.plan.type}". Run the whole job in a local environment.`,
  )
}
