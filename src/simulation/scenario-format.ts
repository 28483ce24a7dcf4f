import type { Configuration } from '../core/configuration.js'
import { FLINK_VERSIONS, type FlinkVersion } from '../core/flink-version.js'
import { isObject, isWhole } from '../graph/fields.js'
import { MAX_PARALLELISM } from '../graph/limits.js'
import { MAX_JAR_BINDINGS } from '../jars/jar-bindings.js'
import type { JarBindingOptions } from '../jars/parse-jar-binding.js'
import { MAX_SLOTS_PER_TASK_MANAGER, MAX_TASK_MANAGERS } from '../taskmanager/resource-manager.js'
import type { Duration, FaultRule, ParsedRule } from './fault-rule.js'
import { MAX_RULES } from './fault-rules.js'
import {
  choice,
  described,
  duration,
  type Field,
  type FieldPath,
  field,
  flag,
  id,
  list,
  record,
  refuse,
  text,
  whole,
} from './fields.js'
import { RULE } from './parse-rule.js'

export const MAX_SCENARIO_JOBS = 10_000

type Options = Readonly<Record<string, string | number | boolean>>

export interface TaskManagerGroup<Time = Duration> {
  /** Default: 1. */
  readonly count?: number
  readonly slots?: number
  readonly after?: Time
}

/** It has one of `plan` and `file`. */
export interface ScenarioJob<Time = Duration, Settings = Options> {
  readonly plan?: object
  /** A JSON plan, or a graph that Flink's client serialized. Relative to the scenario's file. */
  readonly file?: string
  readonly name?: string
  readonly jobId?: string
  readonly parallelism?: number
  readonly configuration?: Settings
  readonly savepointPath?: string
  readonly allowNonRestoredState?: boolean
  readonly load?: Readonly<Record<string, unknown>>
  readonly after?: Time
}

/** What a cluster starts with, and what happens to it. Times count from its start. */
export interface Scenario<Time = Duration, Settings = Options, Rule = FaultRule> {
  readonly $schema?: string
  readonly version?: number
  readonly flinkVersion?: FlinkVersion
  readonly clock?: 'real' | 'manual'
  readonly seed?: number
  readonly taskManagers?: number | readonly TaskManagerGroup<Time>[]
  readonly slots?: number
  readonly configuration?: Settings
  readonly jarBindings?: readonly JarBindingOptions[]
  readonly jobs?: readonly ScenarioJob<Time, Settings>[]
  /** The names or ids of jobs that clients will submit, for `faults` to name. */
  readonly expectedJobs?: readonly string[]
  readonly faults?: readonly Rule[]
}

export type ParsedJob = ScenarioJob<number, Configuration>
export type ParsedScenario = Scenario<number, Configuration, ParsedRule>

/** Has a reader of its own, which comes later. `definition` names its schema. */
function later(definition: string): Field<Record<string, unknown>> {
  return field({ $ref: `#/definitions/${definition}` }, 'an object', (value) =>
    isObject(value) ? value : undefined,
  )
}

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

const options = field<Configuration>({ type: 'object' }, 'an object of options', (value, path) =>
  isObject(value) ? Object.fromEntries(flattened(value, path, [])) : undefined,
)

const slots = whole(1, MAX_SLOTS_PER_TASK_MANAGER)
const after = described('How long after the start. Default: at once.', duration())
const count = whole(0, MAX_TASK_MANAGERS)

const groups = list(record<TaskManagerGroup<number>>({ count, slots, after }), MAX_TASK_MANAGERS)

const taskManagers = field<NonNullable<ParsedScenario['taskManagers']>>(
  { description: 'How many, or groups of them.', anyOf: [count.schema, groups.schema] },
  `a whole number from 0 to ${MAX_TASK_MANAGERS}, or a list`,
  (value, path) => {
    if (!Array.isArray(value)) return isWhole(value, 0, MAX_TASK_MANAGERS) ? value : undefined
    const read = groups.read(value, path)
    if (read.reduce((sum, { count = 1 }) => sum + count, 0) <= MAX_TASK_MANAGERS) return read
    return refuse(path, `are more than ${MAX_TASK_MANAGERS}, the limit`)
  },
)

const job = record<ParsedJob>({
  plan: later('Plan'),
  file: described("A plan, or a graph from Flink's client. Relative to this file.", text()),
  name: text(),
  jobId: id,
  parallelism: described("The job's default parallelism.", whole(1, MAX_PARALLELISM)),
  configuration: described("Over the job's own options.", options),
  savepointPath: text(),
  allowNonRestoredState: flag,
  load: later('Load'),
  after,
})

const version = field(
  { type: 'integer', const: 1 },
  '1, the only one that this Flinklet reads',
  (v) => (v === 1 ? v : undefined),
)

export const SCENARIO: Field<ParsedScenario> = record<ParsedScenario>({
  $schema: described('For editors. Not read.', text()),
  version: described('Of this format.', version),
  flinkVersion: {
    ...choice(FLINK_VERSIONS),
    schema: { enum: [...FLINK_VERSIONS, ...FLINK_VERSIONS.map(Number)] },
  },
  clock: choice(['real', 'manual']),
  seed: whole(Number.MIN_SAFE_INTEGER),
  taskManagers,
  slots: described('For each TaskManager.', slots),
  configuration: described("Flink's options, and Flinklet's under sim.", options),
  jarBindings: list(later('JarBinding'), MAX_JAR_BINDINGS),
  jobs: list(job, MAX_SCENARIO_JOBS),
  expectedJobs: described(
    'The names or ids of jobs that clients will submit, for faults to name.',
    list(text(), MAX_SCENARIO_JOBS),
  ),
  faults: list(RULE, MAX_RULES),
})
