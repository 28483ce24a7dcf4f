import { at } from '../core/errors.js'
import {
  type FieldFault,
  type FieldPath,
  fieldName,
  isObject,
  refuse,
} from '../core/field-error.js'
import {
  described,
  duration,
  expecting,
  later,
  mapOf,
  named,
  number,
  type Parsed,
  parsing,
  partial,
  record,
  Type,
  tidying,
  whole,
} from '../core/schema.js'
import { checked, read, reworded } from '../core/validate.js'

export const DAY_MS = 86_400_000

interface RateStep {
  /** Milliseconds after the load was set. */
  readonly after: number
  readonly rate: number
}

export interface DailyCurve {
  readonly min: number
  readonly max: number
  /** Milliseconds after midnight, UTC. */
  readonly peakAt: number
}

/** In records a second. Steps are in order of time; before the first, nothing arrives. */
export type Rate = number | { readonly steps: readonly RateStep[] } | { readonly daily: DailyCurve }

export const MAX_AMOUNT = 1e12
export const MAX_PARTITIONS = 100_000
const MAX_STEPS = 100_000

const amount = number(0, MAX_AMOUNT)
const bytes = number(0, 2 ** 31)
const millis = tidying(duration(), (value) =>
  typeof value === 'number' ? Math.round(value) : value,
)

const timeOfDay = parsing(
  'a time of day in UTC such as "14:30"',
  Type.Union([Type.Number({ minimum: 0, exclusiveMaximum: DAY_MS }), Type.String()]),
  (text) => {
    const match = /^([01]?\d|2[0-3]):([0-5]\d)$/.exec(text)
    return match ? (Number(match[1]) * 60 + Number(match[2])) * 60_000 : undefined
  },
)

const step = record(
  {
    after: described(
      'Since the load was set: milliseconds, or a duration such as "5 min".',
      millis,
    ),
    rate: described('Records a second.', amount),
  },
  ['rate'],
)

const daily = record(
  {
    min: described('Records a second, twelve hours from the peak.', amount),
    max: described('Records a second at the peak.', amount),
    peakAt: described('In UTC: "14:30", or milliseconds after midnight. Default: noon.', timeOfDay),
  },
  ['min', 'max'],
)

const changingRate = expecting('an object with one of steps and daily', {
  ...record({ steps: Type.Array(step, { minItems: 1, maxItems: MAX_STEPS }), daily }),
  minProperties: 1,
  maxProperties: 1,
})
const RATE = Type.Union([amount, changingRate])

function completeRate(given: Parsed<typeof RATE>, path: FieldPath): Rate {
  if (typeof given === 'number') return given
  if (given.daily) {
    const { min, max, peakAt = DAY_MS / 2 } = given.daily
    if (max < min) refuse([...path, 'daily', 'max'], `must be a number from ${min}, not ${max}`)
    return { daily: { min, max, peakAt } }
  }
  const steps = (given.steps ?? []).map(({ after = 0, rate }) => ({ after, rate }))
  const early = steps.findIndex(({ after }, index) => index && after <= at(steps, index - 1).after)
  if (early < 0) return { steps }
  return refuse([...path, 'steps', early, 'after'], 'must be later than the step before it')
}

const VERTEX_FIELDS = partial({
  rate: described(
    'Sources: records a second that arrive for all subtasks together.',
    checked(RATE, completeRate),
  ),
  partitions: described(
    'Sources. Default: every subtask reads an equal part.',
    whole(1, MAX_PARTITIONS),
  ),
  backlog: described('Sources: the records that wait now.', amount),
  watermarkDelay: described('Sources: how far watermarks trail the records read.', millis),
  capacity: described('Records a second that one subtask can take in.', number(0.001, MAX_AMOUNT)),
  selectivity: described('Records out for each record in.', number(0, 1_000_000)),
  skew: described('The share of one hot subtask.', number(0, 1)),
  recordBytes: described('The size of a record that it emits.', bytes),
  keys: described('How many keys its keyed state grows to.', number(1, MAX_AMOUNT)),
  bytesPerKey: described('The size of the state of one key.', bytes),
})

/** A null puts a default back, and is read as a field that is present but undefined. */
export const VERTEX_LOAD = tidying(
  named('VertexLoad', { ...VERTEX_FIELDS, additionalProperties: false }),
  (value) =>
    isObject(value)
      ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, item ?? undefined]))
      : value,
)
export type LoadChange = Parsed<typeof VERTEX_LOAD>

const vertices = described(
  "By a vertex's id or name, or the name or uid of one of its operators.",
  mapOf(VERTEX_LOAD),
)
export const JOB_LOAD = record({ vertices }, ['vertices'])

/** A load within another document. */
export const LOAD = later<Record<string, unknown>>(named('Load', Type.Union([JOB_LOAD, vertices])))

function loadFault({ path, problem, known }: FieldFault): string {
  const nameOf = ([top = 'the load', vertex, ...rest]: FieldPath): string =>
    fieldName(vertex === undefined ? [top] : [`'${vertex}'`, ...rest])
  if (!known) return `Invalid load: ${nameOf(path)} ${problem}.`
  return `Invalid load: ${nameOf(path.slice(0, -1))} has no field '${path.at(-1)}'. Its fields are ${known.join(', ')}.`
}

/** Checks a load as far as that can be done without a graph. `vertices` may be left out. */
export function parseLoad(json: unknown): [name: string, change: LoadChange][] {
  const wrapped = isObject(json) && !('vertices' in json) ? { vertices: json } : json
  return Object.entries(reworded(loadFault, () => read(JOB_LOAD, wrapped)).vertices)
}
