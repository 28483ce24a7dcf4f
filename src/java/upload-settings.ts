import type { ConfigOption, Configuration } from '../core/configuration.js'
import { CLAIM_MODE, IGNORE_UNCLAIMED_STATE, SAVEPOINT_PATH, SCHEDULER } from '../graph/options.js'
import type { JobType, Plan } from '../graph/plan.js'
import type { JavaObject, JavaValue } from './java-value.js'
import { field, textOf, textOptionsOf } from './values.js'

/** These say how the client ran, and nothing of the job. */
const CLIENT_KEYS = /^(__|execution\.(target|attached)$|initialClientHeartbeatTimeout$)/
/** What code sets through `env.getConfig()`. */
const EXECUTION_KEYS = /^(parallelism\.default$|pipeline\.(object-reuse$|global-job-parameters))/

/** A job's options, into which the fields of its graph are written back. */
export class JobOptions {
  readonly #options = new Map<string, string>()
  #configuration: Configuration | undefined

  constructor(root: JavaObject, executionConfig: JavaValue) {
    for (const [key, value] of textOptionsOf(root.get('jobConfiguration')))
      if (!CLIENT_KEYS.test(key)) this.set(key, value)
    this.copy(field(executionConfig, 'configuration'), EXECUTION_KEYS)
  }

  get configuration(): Configuration {
    this.#configuration ??= Object.fromEntries(this.#options)
    return this.#configuration
  }

  copy(configuration: JavaValue, keys: RegExp): void {
    for (const [key, value] of textOptionsOf(configuration))
      if (keys.test(key)) this.set(key, value)
  }

  set(key: string, value: string): void {
    this.#options.set(key, value)
    this.#configuration = undefined
  }

  remove(keys: readonly string[]): void {
    for (const key of keys) if (this.#options.delete(key)) this.#configuration = undefined
  }

  /** Writes the option only if it would otherwise read as something else. */
  settle<T>(option: ConfigOption<T>, value: T | undefined): void {
    if (value !== undefined && option.get(this.configuration) !== value)
      this.set(option.key, String(value))
  }
}

export function jobTypeOf(root: JavaObject): JobType {
  return textOf(root.get('jobType')) === 'BATCH' ? 'BATCH' : 'STREAMING'
}

export function settleScheduler(options: JobOptions, root: JavaObject): void {
  const dynamic = root.get('dynamic') === true
  const readsAsDynamic = SCHEDULER.get(options.configuration).toLowerCase() === 'adaptivebatch'
  if (jobTypeOf(root) === 'BATCH' && dynamic !== readsAsDynamic)
    options.set(SCHEDULER.key, dynamic ? 'AdaptiveBatch' : 'Default')
}

/** Moves the savepoint from the options to the plan's own fields, which an export leaves out. */
export function takeSavepoint(
  options: JobOptions,
  root: JavaObject,
): Pick<Plan, 'savepointPath' | 'allowNonRestoredState'> {
  const settings = root.get('savepointRestoreSettings')
  const savepointPath = textOf(field(settings, 'restorePath'))
  options.remove(SAVEPOINT_PATH.keys)
  if (!savepointPath) return {}
  options.remove(IGNORE_UNCLAIMED_STATE.keys)
  const claimMode = field(settings, 'recoveryClaimMode') ?? field(settings, 'restoreMode')
  options.settle<string>(CLAIM_MODE, textOf(claimMode))
  return { savepointPath, allowNonRestoredState: field(settings, 'allowNonRestoredState') === true }
}
