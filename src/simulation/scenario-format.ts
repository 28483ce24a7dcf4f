import type { FaultRule, ParsedRule } from '../api/fault-rule.js'
import { JAR_BINDING, type JarBindingOptions } from '../api/jar-binding.js'
import { LOAD } from '../api/load-format.js'
import type { Configuration } from '../core/configuration.js'
import { type FieldPath, isObject, refuse } from '../core/field-error.js'
import { FLINK_VERSIONS, type FlinkVersion } from '../core/flink-version.js'
import {
  type Converted,
  choice,
  described,
  duration,
  expecting,
  flag,
  Id,
  later,
  type Parsed,
  record,
  Type,
  text,
  tidying,
  type Written,
  whole,
} from '../core/schema.js'
import { checked } from '../core/validate.js'
import { MAX_PARALLELISM } from '../graph/limits.js'
import { PLAN_SCHEMA } from '../graph/plan-schema.js'
import { MAX_JAR_BINDINGS } from '../jars/jar-bindings.js'
import { MAX_SLOTS_PER_TASK_MANAGER, MAX_TASK_MANAGERS } from '../taskmanager/resource-manager.js'
import { MAX_RULES } from './fault-rules.js'
import { parseRule, RULE } from './parse-rule.js'

const MAX_SCENARIO_JOBS = 10_000
const MAX_KEY_DEPTH = 16

/** Keys may be nested, as in Flink's config.yaml. */
function flattened(options: object, path: FieldPath, keys: readonly string[]): [string, string][] {
  if (keys.length > MAX_KEY_DEPTH) refuse(path, `is nested more than ${MAX_KEY_DEPTH} deep`)
  return Object.entries(options).flatMap(([key, value]): [string, string][] => {
    if (Array.isArray(value)) refuse([...path, ...keys, key], 'must be text, a number or a boolean')
    if (isObject(value)) return flattened(value, path, [...keys, key])
    return value === null || value === undefined ? [] : [[[...keys, key].join('.'), String(value)]]
  })
}

const options = tidying(Type.Object({}), (value, path) =>
  isObject(value) ? Object.fromEntries(flattened(value, path, [])) : value,
) as unknown as Converted<Record<string, string | number | boolean>, Configuration>

const slots = whole(1, MAX_SLOTS_PER_TASK_MANAGER)
const after = described('How long after the start. Default: at once.', duration())
const count = whole(0, MAX_TASK_MANAGERS)
const group = record({ count: described('Default: 1.', count), slots, after })

const taskManagers = checked(
  Type.Union([count, Type.Array(group, { maxItems: MAX_TASK_MANAGERS })]),
  (given, path) => {
    const groups = typeof given === 'number' ? [] : given
    if (groups.reduce((sum, { count = 1 }) => sum + count, 0) <= MAX_TASK_MANAGERS) return given
    return refuse(path, `are more than ${MAX_TASK_MANAGERS}, the limit`)
  },
)

const job = record({
  plan: later(PLAN_SCHEMA),
  file: described("A plan, or a graph from Flink's client. Relative to this file.", text()),
  name: text(),
  jobId: Id,
  parallelism: described("The job's default parallelism.", whole(1, MAX_PARALLELISM)),
  configuration: described("Over the job's own options.", options),
  savepointPath: text(),
  allowNonRestoredState: flag,
  load: LOAD,
  after,
})

/** An editor reads an unquoted 1.20 as a number. */
const flinkVersion = tidying(
  Type.Unsafe<FlinkVersion>({ enum: [...FLINK_VERSIONS, ...FLINK_VERSIONS.map(Number)] }),
  (value) => FLINK_VERSIONS.find((version) => Number(version) === value) ?? value,
)

const version = expecting('1, the only one that this Flinklet reads', whole(1, 1))
const rule = tidying(later(RULE), parseRule) as Converted<FaultRule, ParsedRule>

export const SCENARIO = record({
  $schema: described('For editors. Not read.', text()),
  version: described('Of this format.', version),
  flinkVersion: expecting(`one of ${FLINK_VERSIONS.join(', ')}`, flinkVersion),
  clock: choice(['real', 'manual']),
  seed: whole(Number.MIN_SAFE_INTEGER),
  taskManagers: described('How many, or groups of them.', taskManagers),
  slots: described('For each TaskManager.', slots),
  configuration: described("Flink's options, and Flinklet's under sim.", options),
  jarBindings: Type.Array(later<JarBindingOptions>(JAR_BINDING), { maxItems: MAX_JAR_BINDINGS }),
  jobs: Type.Array(job, { maxItems: MAX_SCENARIO_JOBS }),
  expectedJobs: Type.Array(text(), {
    description: 'The names or ids of jobs that clients will submit, for faults to name.',
    maxItems: MAX_SCENARIO_JOBS,
  }),
  faults: Type.Array(rule, { maxItems: MAX_RULES }),
})

/** What a cluster starts with, and what happens to it. Times count from its start. */
export type Scenario = Written<typeof SCENARIO>
export type ScenarioJob = Written<typeof job>
export type ParsedScenario = Parsed<typeof SCENARIO>
export type ParsedJob = Parsed<typeof job>
export type TaskManagerGroup = Parsed<typeof group>
