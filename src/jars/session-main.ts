import type { Configuration } from '../core/configuration.js'
import { completionException, FlinkError, type SerializedThrowable } from '../core/errors.js'
import { type JobLauncher, ProgramError } from '../dispatcher/job-launcher.js'
import {
  CLAIM_MODE,
  DEFAULT_PARALLELISM,
  FIXED_JOB_ID,
  IGNORE_UNCLAIMED_STATE,
  SAVEPOINT_PATH,
} from '../graph/options.js'
import type { PlanView } from '../graph/plan-view.js'
import type { JarRunOptions } from './apply-run.js'
import type { JarBinding } from './jar-bindings.js'
import { answerCalls } from './main-calls.js'
import { flinkOptions, type MainJvmOptions, type MainRequest, UnloadableError } from './main-jvm.js'
import { WarmJvms } from './warm-jvms.js'

export interface MainRun extends JarRunOptions {
  readonly file: string
  /** Stands for `file` in what the caller is told. */
  readonly shownFile: string
  readonly entryClass: string | undefined
  readonly args: readonly string[]
  readonly binding: JarBinding | undefined
}

/** Runs uploaded jars' `main` as the handlers of Flink's session cluster do. */
export class SessionMain {
  readonly #configuration: Configuration
  readonly #jvms: WarmJvms

  constructor(options: Omit<MainJvmOptions, 'signal'>) {
    this.#configuration = flinkOptions(options.configuration)
    this.#jvms = new WarmJvms(options)
    this.#jvms.warmUp()
  }

  async run(run: MainRun, launcher: JobLauncher, trusted: boolean): Promise<void> {
    const answer = answerCalls(launcher, { ...run, trusted })
    await this.#jvms
      .invoke({ request: this.#request('run', run), answer }, launcher.signal)
      .catch((error: unknown) => rethrow(error, run))
  }

  async plan(run: MainRun, signal: AbortSignal): Promise<PlanView> {
    const json = await this.#jvms
      .invoke({ request: this.#request('plan', run) }, signal)
      .catch((error: unknown) => rethrow(error, run))
    return { ...JSON.parse(json), ...(run.jobId && { jid: run.jobId }) }
  }

  close(): Promise<void> {
    return this.#jvms.close()
  }

  /** A request's fields win over its options, and those over the cluster's. */
  #request(mode: 'run' | 'plan', run: MainRun): MainRequest {
    const fields = {
      [FIXED_JOB_ID.key]: run.jobId,
      // Flink does not look at the cluster's.
      [DEFAULT_PARALLELISM.key]: run.parallelism ?? run.configuration[DEFAULT_PARALLELISM.key] ?? 1,
      [SAVEPOINT_PATH.key]: run.path || undefined,
      [IGNORE_UNCLAIMED_STATE.key]: run.allowNonRestoredState,
      [CLAIM_MODE.key]: run.claimMode,
    }
    const given = Object.entries(fields).filter(([, value]) => value !== undefined)
    const configuration = {
      ...this.#configuration,
      ...(mode === 'run' && { 'execution.attached': 'false', 'execution.target': 'embedded' }),
      ...run.configuration,
      ...Object.fromEntries(given.map(([key, value]) => [key, String(value)])),
    }
    return { mode, jar: run.file, entryClass: run.entryClass, args: run.args, configuration }
  }
}

function rethrow(error: unknown, { file, shownFile }: MainRun): never {
  if (!(error instanceof ProgramError || error instanceof UnloadableError)) throw error
  const shown = ({ message, cause, ...rest }: SerializedThrowable): SerializedThrowable => ({
    ...rest,
    message: message.replaceAll(file, () => shownFile),
    ...(cause && { cause: shown(cause) }),
  })
  const failure = shown(error.throwable)
  throw error instanceof ProgramError
    ? new ProgramError(failure)
    : new FlinkError(completionException(failure))
}
