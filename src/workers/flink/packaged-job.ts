import { InvalidInputError } from '../../core/errors.js'
import { StreamGraph } from '../../graph/stream-graph.js'
import type { JobModule } from '../../packaging/code-format.js'
import { describeGraph, type FlinkGraph, type GraphCode } from '../../packaging/flink-graph.js'
import type { PackagedModule } from '../../packaging/flink-jar.js'
import { unpackSource } from '../../packaging/source-text/unpack-source.js'
import { layOut, type NodeLayout } from '../../runtime/layout.js'
import type { JobProgram } from '../../streaming/program.js'
import { builtInOf, bundleCodeOf } from '../first-run.js'
import { programOfBundle, runUntilJob } from '../second-run.js'
import type { PlanCommand, StartCommand } from './protocol.js'

/** Runs the module up to its first job. */
export async function planJob({ module, args, defaults }: PlanCommand): Promise<FlinkGraph> {
  const packaged: PackagedModule = JSON.parse(module)
  const configuration = { ...defaults, ...packaged.configuration }
  const run: JobModule = { ...packaged, args, configuration, cwd: process.cwd() }
  const { submission } = await runUntilJob(run)
  const { plan } = submission.streamGraph
  if (Object.values(submission.program.nodes).some(({ operator }) => operator.kind === 'collect')) {
    throw new InvalidInputError(
      'executeAndCollect() has nobody to return its records to in a jar for Apache Flink. Write them to a sink, or start the job with flinklet run -m.',
    )
  }
  // Refuses a job that is invalid, in the words of a local run.
  submission.streamGraph.getJobGraph()
  return describeGraph({ plan, program: submission.program }, bundleCodeOf(run, submission, []))
}

/** The job's operators with their functions, in the order of its plan. */
export async function loadJob(command: StartCommand): Promise<NodeLayout[]> {
  const graph: FlinkGraph | null = JSON.parse(command.graph ?? 'null')
  const code: GraphCode = JSON.parse(command.code ?? graph?.code ?? '')
  try {
    process.chdir(code.code.content.cwd)
  } catch {
    // The job was planned on another machine, so the TaskManager's directory has to do.
  }
  const program = await programOf(code, graph, command)
  // The graph may be the jar's own, which many runs share.
  for (const { operator } of Object.values(program.nodes)) {
    const options = Object(builtInOf(operator)?.options)
    if ('runId' in options) options.runId = command.runId
  }
  const layout = layOut(new StreamGraph(code.plan).getJobGraph(), program).flat()
  const byId = new Map(layout.map((node) => [node.plan.id, node]))
  return code.plan.nodes.map(({ id }) => byId.get(id) as NodeLayout)
}

async function programOf(
  { code }: GraphCode,
  graph: FlinkGraph | null,
  { module, args }: StartCommand,
): Promise<JobProgram> {
  if (code.kind === 'source') return unpackSource(code)
  const { bundle }: PackagedModule = JSON.parse(module ?? '')
  const content = { ...code.content, bundle }
  if (JSON.stringify(args) === JSON.stringify(content.args))
    return programOfBundle({ ...code, content })
  const { submission, allowSideEffects } = await runUntilJob({ ...content, args })
  const { program, streamGraph } = submission
  const again = describeGraph({ plan: streamGraph.plan, program }, code)
  if (JSON.stringify({ ...again, code: '' }) !== JSON.stringify({ ...graph, code: '' })) {
    throw new InvalidInputError(
      "The jar's main ran where there is no Node, so it used the graph that was made with the jar, and these arguments give another. Package the job with them, after --, or install Node where main runs.",
    )
  }
  await allowSideEffects()
  return program
}
