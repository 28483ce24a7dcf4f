import { type ChildProcess, fork } from 'node:child_process'
import type { OperatorFacts } from '../../checkpoint/rehearsal-facts.js'
import {
  headline,
  InvalidInputError,
  invariant,
  type SerializedThrowable,
} from '../../core/errors.js'
import { packageFile } from '../../core/package-file.js'
import { userFrames } from '../../core/user-frames.js'
import type { Plan } from '../../graph/plan.js'
import type { RehearsalRequest } from '../../runtime/rehearse.js'
import type { ModuleOptions } from '../code-format.js'
import { type FromJobProcess, JOB_PROCESS_ENTRY, type ToJobProcess } from '../process-messages.js'

function explain(failure: SerializedThrowable): string {
  return failure.frames ? headline(failure) + userFrames(failure) : failure.message
}

/**
 * A module that has run up to its first job. It runs in a process of its own, so that what it opens
 * or prints does not disturb the caller; its output goes to stderr. Call `end()` when done.
 */
export class PlannedModule {
  readonly #child: ChildProcess
  readonly #closed: Promise<unknown[]>
  readonly #signal: AbortSignal | undefined

  constructor(signal?: AbortSignal) {
    this.#signal = signal
    this.#child = fork(packageFile(JOB_PROCESS_ENTRY), [String(process.pid)], {
      execArgv: [],
      env: { ...process.env, FLINKLET_TOKEN: undefined },
      serialization: 'advanced',
      stdio: ['inherit', 2, 2, 'ipc'],
      killSignal: 'SIGKILL',
      signal,
    }).on('error', () => {})
    this.#closed = new Promise((resolve) => this.#child.once('close', (...how) => resolve(how)))
  }

  async plan(path: string, { args, parallelism, configuration }: ModuleOptions): Promise<Plan> {
    const options = { args, parallelism, configuration }
    return (await this.#ask({ type: 'plan', path, options }, 'planned', 'before calling execute()'))
      .plan
  }

  async rehearse(request: RehearsalRequest): Promise<OperatorFacts> {
    const when = `while the state of "${request.operatorName}" was read`
    return (await this.#ask({ type: 'rehearse', ...request }, 'rehearsed', when)).facts
  }

  async end(): Promise<void> {
    this.#child.send({ type: 'close' } satisfies ToJobProcess, () => {})
    await this.#closed
  }

  async #ask<Type extends FromJobProcess['type']>(
    message: ToJobProcess,
    type: Type,
    when: string,
  ): Promise<Extract<FromJobProcess, { type: Type }>> {
    const answered = new Promise<FromJobProcess>((resolve) => this.#child.once('message', resolve))
    this.#child.send(message, () => {})
    const answer = await Promise.race([answered, this.#closed])
    this.#signal?.throwIfAborted()
    if (Array.isArray(answer))
      throw new InvalidInputError(`The module ended with ${answer[1] ?? answer[0]} ${when}.`)
    if (answer.type === 'fatal') throw new InvalidInputError(explain(answer.failure))
    invariant(answer.type === type, `the job's process answered with ${answer.type}`)
    return answer as Extract<FromJobProcess, { type: Type }>
  }
}

/** The plan of a module's first job. */
export async function planModule(path: string, options: ModuleOptions): Promise<Plan> {
  const planned = new PlannedModule()
  return planned.plan(path, options).finally(() => planned.end())
}
