// The entry of a worker on Apache Flink. `flinklet package` bundles it into the job's jar.
import { Worker } from 'node:worker_threads'
import { InvalidInputError, type SerializedThrowable, toThrowable } from '../../core/errors.js'
import { WORKER_SCRIPT } from '../../packaging/flink-graph.js'
import { UnrecoverableError } from '../../runtime/unrecoverable.js'
import { FlinkTask } from './flink-task.js'
import { Line } from './line.js'
import { loadJob, planJob } from './packaged-job.js'
import type { PlanCommand, StartCommand } from './protocol.js'

/** On a thread of its own, since a function that never returns would not see the line end. */
const WATCHDOG = `setInterval(() => process.ppid === ${process.ppid} || process.kill(process.pid, 'SIGKILL'), 200)`

const line = new Line()
const exit = process.exit.bind(process)
let task: FlinkTask | undefined
let ending = false

/** Without the frames of Node and of this worker. */
function traceOf({ className, message, frames = [], cause }: SerializedThrowable): string {
  const own = frames.filter(
    (at) => !/(^|[ (])node:|<anonymous>\)$/.test(at) && !at.includes(WORKER_SCRIPT),
  )
  const trace = [`${className}: ${message}`, ...own].join('\n    at ')
  return cause ? `${trace}\n  because of ${traceOf(cause)}` : trace
}

function report(error: unknown): void {
  const isInput = error instanceof InvalidInputError
  const recoverable = !isInput && !(error instanceof UnrecoverableError)
  try {
    line.fail(isInput ? error.message : traceOf(toThrowable(error)), recoverable)
  } catch {
    // The task is gone, and has its own reason.
  }
}

async function end(...failure: [error: unknown] | []): Promise<void> {
  if (ending) return
  ending = true
  if (failure.length > 0) report(failure[0])
  await task?.abandon().catch(() => {})
  exit(failure.length)
}

async function start(command: PlanCommand | StartCommand): Promise<unknown> {
  if (command.type === 'plan') return JSON.stringify(await planJob(command))
  task = new FlinkTask(line, await loadJob(command), command)
  await task.open()
  return null
}

async function serve(): Promise<void> {
  for (let frame = await line.nextCommand(); frame && !ending; frame = await line.nextCommand()) {
    line.done(await (task?.handle(frame) ?? start(frame.value() as PlanCommand | StartCommand)))
  }
}

new Worker(WATCHDOG, { eval: true, execArgv: [] }).unref()
process.on('SIGTERM', () => end())
process.on('uncaughtException', (error) => end(error))
process.on('beforeExit', () =>
  end(
    task
      ? new Error('A function of the job waits for a promise that nothing will settle.')
      : new InvalidInputError('The module ended without calling execute().'),
  ),
)
process.on('exit', (code) => ending || report(new Error(`The job called process.exit(${code}).`)))
serve().then(() => end(), end)
