import type { Clock } from '../../core/clock.js'
import { InvalidInputError } from '../../core/errors.js'
import { type BundleCode, parseCode, type SourceCode } from '../../packaging/code-format.js'
import type { FlowSeries } from '../flow-series.js'
import type { TaskExecutorContext, UserCode } from '../gateway.js'
import { ExecutedTasks, type ExecutedTasksOptions } from './executed-tasks.js'
import { JobOutput, type JobOutputs } from './job-outputs.js'
import { type LocalJob, startLocalHost } from './local-host.js'
import { ProcessHost } from './process-host.js'

interface ExecutionServices {
  readonly clock: Clock
  readonly rateWindowMs: number
  readonly outputs: JobOutputs
  readonly series: FlowSeries
  /** The server's, to keep it from the job's process. */
  readonly token: string | undefined
  readonly localJob: LocalJob | undefined
}

/** Throws `InvalidInputError` unless this process can run the code. */
export function runnableCode(
  code: UserCode | undefined,
  localJob: LocalJob | undefined,
): SourceCode | BundleCode | LocalJob {
  const parsed = parseCode(code)
  if (parsed.kind !== 'local') return parsed
  if (localJob) return localJob
  throw new InvalidInputError(
    "The job's functions are those of a local environment in another process.",
  )
}

export function createExecutedTasks(
  context: TaskExecutorContext,
  { clock, rateWindowMs, outputs, series, token, localJob }: ExecutionServices,
): ExecutedTasks {
  const { jobGraph, configuration, checkpointing } = context
  const job = { jobGraph, configuration, checkpointing }
  const code = runnableCode(context.code, localJob)
  const output = 'program' in code ? code.output : new JobOutput({ lossy: true })
  const startHost: ExecutedTasksOptions['startHost'] = (listener) =>
    'program' in code
      ? startLocalHost({ ...job, program: code.program }, listener)
      : new ProcessHost({ type: 'start', ...job, code }, token, listener)
  outputs.open(jobGraph.jobId, output)
  return new ExecutedTasks(context, {
    clock,
    rateWindowMs,
    output,
    series,
    startHost,
    onClosed(status) {
      // The next server takes a suspended job up again, and its readers go on there.
      if (status === 'SUSPENDED') outputs.drop(jobGraph.jobId, output)
      else outputs.end(jobGraph.jobId, output)
    },
  })
}
