import { type Configuration, JAVA_INT_MAX } from '../core/configuration.js'
import { parseId } from '../core/ids.js'
import {
  choice,
  described,
  field,
  flag,
  invalid,
  isObject,
  isWhole,
  type JsonSchema,
  list,
  record,
  string,
  whole,
} from './fields.js'
import { MAX_PARALLELISM } from './limits.js'
import { nodeLabel, type Plan, type PlanEdge, type PlanNode } from './plan.js'

export const NODE_ID = whole(-JAVA_INT_MAX - 1, JAVA_INT_MAX)

const hexId = field({ type: 'string', pattern: '^[0-9a-fA-F]{32}$' }, '32 hex digits', (value) =>
  typeof value === 'string' ? parseId(value) : undefined,
)

const parallelism = field(
  { type: 'integer', minimum: -1, maximum: MAX_PARALLELISM },
  `a whole number from 1 to ${MAX_PARALLELISM} (or -1 for not set)`,
  (value) => (value === -1 || isWhole(value, 1, MAX_PARALLELISM) ? value : undefined),
)

const SHIP_STRATEGIES = 'FORWARD, REBALANCE, RESCALE, HASH, BROADCAST, SHUFFLE, GLOBAL, CUSTOM'
const KNOWN_STRATEGY = new RegExp(`^(${SHIP_STRATEGIES.replaceAll(', ', '|')})(\\[.*\\])?$`, 'is')

const shipStrategy = field(
  { type: 'string', description: `${SHIP_STRATEGIES} or HASH[fields].` },
  `one of ${SHIP_STRATEGIES} or HASH[fields]`,
  (value) => {
    const match = typeof value === 'string' ? KNOWN_STRATEGY.exec(value.trim()) : null
    return match ? `${match[1]?.toUpperCase()}${match[2] ?? ''}` : undefined
  },
)

const configuration = field<Configuration>(
  { type: 'object', additionalProperties: { type: 'string' } },
  'an object of option keys and values',
  (value, where) => {
    if (!isObject(value)) return undefined
    const entries = Object.entries(value).filter(([, item]) => item !== null && item !== undefined)
    const nested = entries.find(([, item]) => typeof item === 'object')
    if (nested)
      throw invalid(() => `${where()}["${nested[0]}"]`, 'must be a string, a number or a boolean')
    return Object.fromEntries(entries.map(([key, item]) => [key, String(item)]))
  },
)

export const EDGE = record<PlanEdge>({
  required: ['id', 'ship_strategy'],
  fields: {
    id: described('The producing node.', NODE_ID),
    ship_strategy: shipStrategy,
    side: described('Written by Flink, and not read.', string),
    input: described(
      '1, 2, ... if there are several. Equal numbers form a union.',
      whole(0, 65_535),
    ),
    outputTag: described('The id of a side output.', string),
    exchangeMode: choice('PIPELINED', 'BATCH'),
    ifUnchained: described('What this FORWARD edge becomes unless it is chained.', shipStrategy),
    explicit: described('The program asks for this FORWARD or REBALANCE by name.', flag),
  },
})

export const NODE = record<PlanNode>({
  required: ['id', 'type', 'parallelism'],
  path(where, key, { id, type }) {
    if (typeof id !== 'number') return `${where()}.${key}`
    const label = typeof type === 'string' ? nodeLabel({ id, type }) : `node ${id}`
    return `${label} at ${where()}.${key}`
  },
  fields: {
    id: NODE_ID,
    type: described("The operator's name.", string),
    pact: described('Written by Flink: Data Source, Operator or Data Sink.', string),
    contents: described("The operator's description. Default: its name.", string),
    parallelism,
    predecessors: described('The incoming edges. Their order affects generated ids.', list(EDGE)),
    uid: described('Fixes the operator id.', string),
    uidHash: described('A second id, tried first when state is restored.', hexId),
    maxParallelism: parallelism,
    chainingStrategy: choice('ALWAYS', 'NEVER', 'HEAD', 'HEAD_WITH_SOURCES'),
    slotSharingGroup: described('Not inherited from inputs. Default: "default".', string),
    coLocationGroup: described('Subtasks of equal index share a slot.', string),
    legacySource: described('A SourceFunction.', flag),
    yielding: described('Async I/O, a Sink V2 writer or the like.', flag),
    blockingOutput: described('Emits only at the end of its input.', flag),
    autoParallelism: described("The parallelism is merely the BATCH job's default.", flag),
    parallelismFrom: described(
      "What decides the parallelism, if not the job's default.",
      choice('code', 'input', 'unknown'),
    ),
    outputOrder: described('The target of each outgoing edge. Default: ascending.', list(NODE_ID)),
    keyed: described('Has keyed state.', flag),
    iteration: choice('head', 'tail'),
    stateful: described('Default: true for sources and keyed nodes.', flag),
    bounded: described('On a source. Default: true only in BATCH.', flag),
    operatorId: described('Fixes the operator id where only the hash of a uid is known.', hexId),
    keySerializer: described("The Java class of the key's serializer.", string),
    collectAccumulator: described(
      "On a sink that a Java client reads: its accumulator's name.",
      string,
    ),
  },
})

export const PLAN = record<Plan>({
  required: ['nodes'],
  path: (_, key) => key,
  fields: {
    jobName: string,
    jobType: choice('STREAMING', 'BATCH'),
    configuration: described("The job's own Flink options, and sim.job.* ones.", configuration),
    nodes: list(NODE),
    jobId: described('Default: a random id.', hexId),
    savepointPath: described('A savepoint or checkpoint to restore from.', string),
    allowNonRestoredState: described('Skips state that no operator claims.', flag),
    masterHooks: described(
      "The ids of the job's checkpoint hooks. * stands for any text.",
      list(string),
    ),
    load: described(
      'Load for simulated tasks, by vertex name or id.',
      field({ type: 'object', additionalProperties: true }, 'an object', (value) =>
        isObject(value) ? value : undefined,
      ),
    ),
  },
})

/** For documentation. `parsePlan` does the checking, and also takes other spellings. */
export const PLAN_SCHEMA: JsonSchema = {
  description:
    "A StreamGraph: the output of Flink's getExecutionPlan(), plus what that leaves out.",
  ...PLAN.schema,
}
