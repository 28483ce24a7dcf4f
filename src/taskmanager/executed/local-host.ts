import { InvalidInputError, toThrowable } from '../../core/errors.js'
import type { BundleCode, SourceCode } from '../../packaging/code-format.js'
import { parseCode } from '../../packaging/parse-code.js'
import type { JobRuntimeOptions, Runtime, RuntimeCommand } from '../../runtime/protocol.js'
import type { JobProgram } from '../../streaming/program.js'
import type { UserCode } from '../gateway.js'
import type { JobOutput } from './job-outputs.js'
import type { HostListener, RuntimeHost } from './runtime-host.js'

/** A program of this process, and the output that its owner reads without asking the cluster. */
export interface LocalJob {
  readonly program: JobProgram
  readonly output: JobOutput
}

export type RunnableCode = SourceCode | BundleCode | LocalJob

/** Throws `InvalidInputError` unless this process can run the code. */
export function runnableCode(code: UserCode | undefined, localJob?: LocalJob): RunnableCode {
  const parsed = parseCode(code)
  if (parsed.kind !== 'local') return parsed
  if (localJob) return localJob
  throw new InvalidInputError(
    "The job's functions are those of a local environment in another process.",
  )
}

/** Runs the functions on this thread, where closures and debuggers work. */
export function startLocalHost(
  options: Omit<JobRuntimeOptions, 'emit'>,
  listener: HostListener,
): RuntimeHost {
  const early: RuntimeCommand[] = []
  let runtime: Runtime | undefined
  const send = (command: RuntimeCommand): void => {
    try {
      if (runtime) runtime.handle(command)
      else early.push(command)
    } catch (error) {
      void runtime?.close()
      queueMicrotask(() => listener.lost(toThrowable(error)))
    }
  }
  const started = import('../../runtime/job-runtime.js')
    .then(({ JobRuntime }) => {
      runtime = new JobRuntime({ ...options, emit: (event) => listener.event(event) })
      for (const command of early.splice(0)) send(command)
      listener.ready()
    })
    .catch((error: unknown) => listener.lost(toThrowable(error)))
  return {
    send,
    setPaused: (stream, paused) => send({ type: 'pauseOutput', stream, paused }),
    close: () => started.then(() => runtime?.close()),
  }
}
