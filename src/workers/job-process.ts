// The entry of a job's own process.

import { InvalidInputError, invariant, toThrowable } from '../core/errors.js'
import {
  type FromJobProcess,
  OVER_MEMORY_LIMIT,
  type PlanMessage,
  type RehearseMessage,
  type StartMessage,
  type ToJobProcess,
} from '../packaging/process-messages.js'
import type { OutputStream, Runtime, RuntimeEvent } from '../runtime/protocol.js'
import type { JobProgram } from '../streaming/program.js'
import { OutputValve } from './output-valve.js'
import { startWatchdog } from './watchdog.js'

const FLUSH_TIMEOUT_MS = 500

const [parentPid, memoryLimit = Number.POSITIVE_INFINITY] = process.argv.splice(2).map(Number)
const limit = Float64Array.of(memoryLimit)
startWatchdog({ parentPid, memoryLimit: limit, lastWords: OVER_MEMORY_LIMIT })

// Libraries that find `process.send` take it for their own.
const sendToParent = process.send?.bind(process)
process.send = undefined
const exit = process.exit.bind(process)
let runtime: Runtime | undefined
let planned: JobProgram | undefined
let ending = false

function send(message: FromJobProcess): Promise<unknown> {
  return new Promise((resolve) => sendToParent?.(message, undefined, undefined, resolve))
}

const valveOf = (stream: OutputStream): OutputValve =>
  new OutputValve((paused) => runtime?.handle({ type: 'pauseOutput', stream, paused }))
const valves = { print: valveOf('print'), collect: valveOf('collect') }

function emit(event: RuntimeEvent): void {
  const sent = send(event)
  if (event.type === 'print') void valves.print.pass(event.text.length, sent)
  if (event.type === 'collect') void valves.collect.pass(event.chunk.data.length, sent)
}

async function end(code: number, last?: FromJobProcess): Promise<void> {
  if (ending) return
  ending = true
  setTimeout(() => exit(code), FLUSH_TIMEOUT_MS)
  const flushed = [process.stdout, process.stderr].map(
    (stream) => new Promise((resolve) => stream.write('', resolve)),
  )
  await Promise.all([last && send(last), ...flushed])
  exit(code)
}

function fail(error: unknown): void {
  void end(1, { type: 'fatal', failure: toThrowable(error) })
}

function enter(folder: string): void {
  try {
    process.chdir(folder)
  } catch {
    // The submitter is on another machine, so the server's directory has to do.
  }
}

/** Fails if the module has nothing left to do and has not come to its job. */
async function awaitingJob<T>(file: string, loading: Promise<T>): Promise<T> {
  const ended = (): void => fail(new InvalidInputError(`${file} ended without calling execute().`))
  process.once('beforeExit', ended)
  process.channel?.unref()
  try {
    return await loading
  } finally {
    process.off('beforeExit', ended)
    process.channel?.ref()
  }
}

/** The submitter has already seen what the module prints on its way to the job. */
async function muted<T>(action: () => Promise<T>): Promise<T> {
  let silent = true
  for (const stream of [process.stdout, process.stderr]) {
    const { write } = stream
    stream.write = (...args: unknown[]): boolean =>
      Reflect.apply(write, stream, silent ? ['', ...args.slice(1)] : args)
  }
  return action().finally(() => {
    silent = false
  })
}

async function loadProgram({ code }: StartMessage): Promise<JobProgram> {
  enter(code.content.cwd)
  if (code.kind === 'source')
    return (await import('../packaging/source-text/unpack-source.js')).unpackSource(code)
  const { programOfBundle } = await import('./second-run.js')
  return muted(() => awaitingJob(code.content.file, programOfBundle(code)))
}

async function start(message: StartMessage): Promise<void> {
  const [{ JobRuntime }, program] = await Promise.all([
    import('../runtime/job-runtime.js'),
    loadProgram(message),
  ])
  runtime = new JobRuntime({ ...message, program, emit })
  await send({ type: 'ready' })
}

async function plan({ path, options }: PlanMessage): Promise<void> {
  const module = await (await import('./load-module.js')).prepareModule(path, options)
  const { runUntilJob } = await import('./second-run.js')
  const { submission } = await awaitingJob('The module', runUntilJob(module))
  planned = submission.program
  await send({ type: 'planned', plan: submission.streamGraph.plan })
}

async function rehearse(request: RehearseMessage): Promise<void> {
  const node = planned?.nodes[request.nodeId]
  invariant(node, `node ${request.nodeId} is not in the planned job`)
  const facts = await (await import('../runtime/rehearse.js')).rehearse(node, request)
  await send({ type: 'rehearsed', facts })
}

async function receive(message: ToJobProcess): Promise<void> {
  if (message.type === 'start') return start(message)
  if (message.type === 'plan') return plan(message)
  if (message.type === 'rehearse') return rehearse(message)
  if (message.type === 'pauseOutput') return valves[message.stream].ask(message.paused)
  if (message.type !== 'close') return runtime?.handle(message)
  await runtime?.close()
  return end(0)
}

process.on('message', (message: ToJobProcess) => receive(message).catch(fail))
process.on('uncaughtException', fail)
process.on('exit', (code) => {
  if (ending) return
  const error = new Error(`The job's process ended, because it called process.exit(${code}).`)
  const { frames = [], ...failure } = toThrowable(error)
  const callers = frames.slice(frames.findIndex((frame) => frame.startsWith('process.exit ')) + 1)
  void send({ type: 'fatal', failure: { ...failure, frames: callers } })
})
