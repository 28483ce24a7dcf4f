import type { ParsedRule } from '../api/fault-rule.js'
import { ManualClock } from '../core/clock.js'
import type { Configuration } from '../core/configuration.js'
import { InvalidInputError } from '../core/errors.js'
import { FieldError, type FieldPath, isObject, refuse, shown } from '../core/field-error.js'
import type { FlinkVersion } from '../core/flink-version.js'
import { matchesName } from '../core/matches-name.js'
import { Random } from '../core/random.js'
import type { JobGraph } from '../graph/job-graph.js'
import { JOB_NAME } from '../graph/options.js'
import { withOverrides } from '../graph/overrides.js'
import type { JarBinding } from '../jars/jar-bindings.js'
import { type BindingContext, graphOf, parseJarBinding } from '../jars/parse-jar-binding.js'
import { TaskExecutors } from '../taskmanager/task-executors.js'
import { targetJob } from './faults.js'
import type { ParsedJob, ParsedScenario, TaskManagerGroup } from './scenario-format.js'
import {
  checkJobs,
  checkPathVertex,
  checkRoute,
  matchesJob,
  someOf,
  type TargetJob,
} from './targets.js'

/** A scenario that is known to fit its cluster. It can be played any number of times. */
export interface CompiledScenario {
  readonly taskManagers: readonly TaskManagerGroup[]
  readonly jarBindings: readonly JarBinding[]
  readonly jobs: readonly CompiledJob[]
  readonly faults: readonly ParsedRule[]
}

interface CompiledJob {
  /** It gets its id when it is submitted, unless its plan has one. */
  readonly jobGraph: JobGraph
  readonly after: number | undefined
}

interface ScenarioContext extends BindingContext {
  readonly flinkVersion: FlinkVersion
  readonly configuration: Configuration
  /** Flink's, each such as `GET /jobs/:jobid`. */
  readonly routes: readonly string[]
}

const MAX_SEARCHED_DEPTH = 6

/** Where in `value` the thing is that another reader's message speaks of, as far as that shows. */
function placeIn(value: unknown, message: string, depth = 0): FieldPath {
  if (!isObject(value) || depth > MAX_SEARCHED_DEPTH) return []
  const [inPlan] = /\bnodes\[\d+\](?:\.\w+|\[\d+\])*/.exec(message) ?? []
  if (inPlan && 'nodes' in value) return inPlan.split(/\W+/).filter(Boolean)
  const quoted = (key: string): boolean => message.includes(`'${key}'`)
  const asField = (key: string): boolean =>
    message.includes(`.${key} `) || message.includes(`field ${key}`)
  for (const [key, member] of Object.entries(value)) {
    const below = quoted(key) || isContainer(key) ? placeIn(member, message, depth + 1) : []
    if (below.length > 0 || quoted(key) || asField(key)) return [key, ...below]
  }
  return []
}

function isContainer(key: string): boolean {
  return ['plan', 'load', 'vertices', 'configuration'].includes(key)
}

/** Runs another reader on the `value` at `path`, and gives its refusal a place. */
export function within<T>(path: FieldPath, value: unknown, read: () => T): T {
  try {
    return read()
  } catch (error) {
    if (!(error instanceof InvalidInputError) || error instanceof FieldError) throw error
    const subject = path.length > 1 ? `${path[0]}[${path[1]}]: ` : ''
    const fault = { path: [...path, ...placeIn(value, error.message)], problem: error.message }
    throw new FieldError(fault, subject + error.message)
  }
}

function compileJob(job: ParsedJob, context: ScenarioContext): JobGraph {
  const { plan, file, name, load, savepointPath: path, allowNonRestoredState } = job
  const graph = plan && file ? undefined : graphOf({ plan, file }, context)
  if (!graph) throw new InvalidInputError('A job needs exactly one of plan and file.')
  if (allowNonRestoredState !== undefined && !path)
    throw new InvalidInputError('The field allowNonRestoredState needs a savepointPath.')
  const changed = withOverrides(graph, {
    jobId: job.jobId,
    parallelism: job.parallelism,
    configuration: { ...job.configuration, ...(name && { [JOB_NAME.key]: name }) },
    savepoint: path ? { path, allowNonRestoredState } : undefined,
  })
  return load ? { ...changed, plan: { ...changed.plan, load } } : changed
}

/** Only a job that the scenario has, or says that it expects, can be named. */
function checkTargets(
  rule: ParsedRule,
  known: { readonly jobs: readonly TargetJob[]; readonly expected: readonly string[] },
  path: FieldPath,
): void {
  const { jobId, jobName, taskManager } = rule
  if (taskManager !== undefined)
    refuse([...path, 'taskManager'], 'cannot be known before the start. Name a job that uses it')
  const jobWith = (id: string): JobGraph | undefined =>
    known.jobs.find(({ jobGraph }) => jobGraph.plan.jobId === id)?.jobGraph
  checkPathVertex(rule, jobWith, path)
  const isExpected = known.expected.some((entry) =>
    jobId ? entry.toLowerCase() === jobId : matchesName(jobName ?? '*', entry),
  )
  if (isExpected) return
  const jobs = known.jobs.filter(({ jobGraph: { plan, name } }) =>
    matchesJob(rule, { jobId: plan.jobId ?? '', name }),
  )
  const namesJob = jobId !== undefined || jobName !== undefined
  if (namesJob && jobs.length === 0) {
    const names = [...known.jobs.map(({ jobGraph }) => jobGraph.name), ...known.expected]
    refuse(
      [...path, jobId ? 'jobId' : 'jobName'],
      `${shown(jobId ?? jobName)} is no job of this scenario, which has ${someOf(names) || 'none'}. List a job that a client will submit under expectedJobs`,
    )
  }
  const namesTask = rule.vertex !== undefined || rule.subtask !== undefined
  if (jobs.length > 0 && (namesJob || namesTask)) checkJobs(rule, jobs, path)
}

/** Throws `FieldError` for all that the cluster would refuse later, and for faults that miss. */
export function compileScenario(
  scenario: ParsedScenario,
  context: ScenarioContext,
): CompiledScenario {
  const { configuration, routes } = context
  const { faults = [], expectedJobs: expected = [], taskManagers } = scenario
  const unused = { clock: new ManualClock(), random: new Random(0) }
  const executors = new TaskExecutors({ ...unused, configuration })
  const targets: TargetJob[] = []
  const jobs: CompiledJob[] = []
  const ids = new Set<string>()
  for (const [index, job] of (scenario.jobs ?? []).entries()) {
    within(['jobs', index], job, () => {
      const jobGraph = compileJob(job, context)
      const { jobId } = jobGraph.plan
      if (jobId && ids.has(jobId)) refuse(['jobs', index, 'jobId'], `${jobId} is given twice`)
      if (jobId) ids.add(jobId)
      executors.validate(jobGraph, undefined)
      targets.push(targetJob(jobGraph, configuration))
      jobs.push({ jobGraph, after: job.after })
    })
  }
  const jarBindings: JarBinding[] = []
  for (const [index, json] of (scenario.jarBindings ?? []).entries()) {
    const binding = within(['jarBindings', index], json, () => parseJarBinding(json, context))
    jarBindings.push(binding)
    // A run may ask for any parallelism.
    const { jobGraph } = binding
    if (jobGraph) targets.push({ jobGraph, widest: () => Number.POSITIVE_INFINITY })
  }
  for (const [index, rule] of faults.entries()) {
    checkRoute(rule, routes, ['faults', index])
    checkTargets(rule, { jobs: targets, expected }, ['faults', index])
    const ofEvent = { effect: 'hold', ...rule.when } as const
    checkTargets(ofEvent, { jobs: targets, expected }, ['faults', index, 'when'])
  }
  return {
    taskManagers: Array.isArray(taskManagers) ? taskManagers : [],
    jarBindings,
    jobs,
    faults,
  }
}
