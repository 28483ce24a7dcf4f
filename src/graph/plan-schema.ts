import { JAVA_INT_MAX } from '../core/configuration.js'
import {
  choice,
  described,
  expecting,
  flag,
  Id,
  mapOf,
  named,
  parsing,
  Scalar,
  Type,
  tidying,
  whole,
  withoutNulls,
} from '../core/schema.js'
import { MAX_PARALLELISM } from './limits.js'
import { looseRecord } from './loose-record.js'

export const NODE_ID = whole(-JAVA_INT_MAX - 1, JAVA_INT_MAX)

const string = Type.String()
const hexId = expecting('32 hex digits', Id)

const parallelism = expecting(
  `a whole number from 1 to ${MAX_PARALLELISM} (or -1 for not set)`,
  Type.Integer({ minimum: -1, maximum: MAX_PARALLELISM, not: { const: 0 } }),
)

const SHIP_STRATEGIES = 'FORWARD, REBALANCE, RESCALE, HASH, BROADCAST, SHUFFLE, GLOBAL, CUSTOM'
const STRATEGY_PATTERN = `^(${SHIP_STRATEGIES.replaceAll(', ', '|')})(\\[[\\s\\S]*\\])?$`
const ANY_CASE_STRATEGY = new RegExp(STRATEGY_PATTERN, 'i')

const shipStrategy = parsing(
  `one of ${SHIP_STRATEGIES} or HASH[fields]`,
  Type.String({ pattern: STRATEGY_PATTERN }),
  (text) => {
    const [, name, fields = ''] = ANY_CASE_STRATEGY.exec(text) ?? []
    return name && name.toUpperCase() + fields
  },
)

export const EDGE = looseRecord(
  {
    id: described('The producing node.', NODE_ID),
    ship_strategy: described(`${SHIP_STRATEGIES} or HASH[fields].`, shipStrategy),
    side: described('Written by Flink, and not read.', string),
    input: described(
      '1, 2, ... if there are several. Equal numbers form a union.',
      whole(0, 65_535),
    ),
    outputTag: described('The id of a side output.', string),
    exchangeMode: choice(['PIPELINED', 'BATCH']),
    ifUnchained: described('What this FORWARD edge becomes unless it is chained.', shipStrategy),
    explicit: described('The program asks for this FORWARD or REBALANCE by name.', flag),
  },
  ['id', 'ship_strategy'],
)

export const NODE = looseRecord(
  {
    id: NODE_ID,
    type: described("The operator's name.", string),
    pact: described('Written by Flink: Data Source, Operator or Data Sink.', string),
    contents: described("The operator's description. Default: its name.", string),
    parallelism,
    predecessors: described(
      'The incoming edges. Their order affects generated ids.',
      Type.Array(EDGE),
    ),
    uid: described('Fixes the operator id.', string),
    uidHash: described('A second id, tried first when state is restored.', hexId),
    maxParallelism: parallelism,
    chainingStrategy: choice(['ALWAYS', 'NEVER', 'HEAD', 'HEAD_WITH_SOURCES']),
    slotSharingGroup: described('Not inherited from inputs. Default: "default".', string),
    coLocationGroup: described('Subtasks of equal index share a slot.', string),
    legacySource: described('A SourceFunction.', flag),
    yielding: described('Async I/O, a Sink V2 writer or the like.', flag),
    blockingOutput: described('Emits only at the end of its input.', flag),
    autoParallelism: described("The parallelism is merely the BATCH job's default.", flag),
    parallelismFrom: described(
      "What decides the parallelism, if not the job's default.",
      choice(['code', 'input', 'unknown']),
    ),
    outputOrder: described(
      'The target of each outgoing edge. Default: ascending.',
      Type.Array(NODE_ID),
    ),
    keyed: described('Has keyed state.', flag),
    iteration: choice(['head', 'tail']),
    stateful: described('Default: true for sources and keyed nodes.', flag),
    bounded: described('On a source. Default: true only in BATCH.', flag),
    operatorId: described('Fixes the operator id where only the hash of a uid is known.', hexId),
    keySerializer: described("The Java class of the key's serializer.", string),
    collectAccumulator: described(
      "On a sink that a Java client reads: its accumulator's name.",
      string,
    ),
  },
  ['id', 'type', 'parallelism'],
)

const configuration = tidying(mapOf(Scalar), withoutNulls)

const PLAN_FIELDS = {
  jobName: string,
  jobType: choice(['STREAMING', 'BATCH']),
  configuration: described("The job's own Flink options, and sim.job.* ones.", configuration),
  nodes: Type.Array(NODE),
  jobId: described('Default: a random id.', hexId),
  savepointPath: described('A savepoint or checkpoint to restore from.', string),
  allowNonRestoredState: described('Skips state that no operator claims.', flag),
  masterHooks: described(
    "The ids of the job's checkpoint hooks. * stands for any text. Default: not checked.",
    Type.Array(string),
  ),
  load: described('Load for simulated tasks, by vertex name or id.', mapOf(Type.Unknown())),
}

export const PLAN_SCHEMA = described(
  "A StreamGraph: the output of Flink's getExecutionPlan(), plus what that leaves out.",
  named('Plan', looseRecord(PLAN_FIELDS, ['nodes'])),
)
