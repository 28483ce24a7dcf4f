import {
  AUTO_PARALLELISM,
  BATCH_SHUFFLE_MODE,
  DESCRIPTION_MODE,
  NAME_INDEX_PREFIX,
  PIPELINE_MAX_PARALLELISM,
} from '../graph/options.js'
import type { ChainingStrategy, Plan, PlanNode } from '../graph/plan.js'
import type { JavaObject, JavaValue } from './java-value.js'
import { hooksOfOperator } from './master-hooks.js'
import type { NestedStreams } from './nested-streams.js'
import {
  assignsTimestamps,
  collectAccumulatorOf,
  emitsOnlyAtEnd,
  isBoundedSource,
  isLegacySource,
  isYielding,
  keyTraits,
} from './operator-traits.js'
import { planEdgeOf } from './stream-edges.js'
import { JobOptions, jobTypeOf, settleScheduler, takeSavepoint } from './upload-settings.js'
import {
  entriesOf,
  field,
  itemsOf,
  numberOf,
  requireNumber,
  requireObject,
  textOf,
} from './values.js'

/** An edge costs about as much to convert as this many values to read. */
const EDGE_COST = 20

const SHUFFLE_MODES = new Map([
  ['ALL_EDGES_BLOCKING', 'ALL_EXCHANGES_BLOCKING'],
  ['ALL_EDGES_PIPELINED', 'ALL_EXCHANGES_PIPELINED'],
  ['ALL_EDGES_HYBRID_FULL', 'ALL_EXCHANGES_HYBRID_FULL'],
  ['ALL_EDGES_HYBRID_SELECTIVE', 'ALL_EXCHANGES_HYBRID_SELECTIVE'],
])

interface Context {
  readonly streams: NestedStreams
  readonly dynamic: boolean
  readonly streaming: boolean
  readonly sinks: ReadonlySet<number | undefined>
  readonly factories: ReadonlyMap<number | undefined, JavaValue>
  readonly defaultMaxParallelism: number
  /** Filled as the operators are read. */
  readonly hooks: Set<string>
}

/** The plan in the `StreamGraph` that a 2.x client uploads. Its values are not yet checked. */
export function planOfStreamGraph(root: JavaObject, streams: NestedStreams): Plan {
  const holder = root.get('userDefinedObjectsHolder')
  const options = readOptions(root, streams.skim(field(holder, 'serializedExecutionConfig')))
  const savepoint = takeSavepoint(options, root)
  const { configuration } = options
  const factories = itemsOf(field(holder, 'streamNodeToSerializedOperatorFactories'))
  const context: Context = {
    streams,
    dynamic: root.get('dynamic') === true,
    streaming: jobTypeOf(root) === 'STREAMING',
    sinks: new Set(itemsOf(root.get('sinks')).map(numberOf)),
    factories: new Map(factories.map((pair) => [numberOf(field(pair, 'f0')), field(pair, 'f1')])),
    defaultMaxParallelism: PIPELINE_MAX_PARALLELISM.get(configuration),
    hooks: new Set(),
  }
  const nodes = entriesOf(streams.read(field(holder, 'serializedStreamNodes')))
    .map(([, node]) => planNodeOf(requireObject(node, 'StreamNode'), context))
    .sort((a, b) => a.id - b.id)
  const masterHooks = context.hooks.size > 0 ? [...context.hooks] : undefined
  return { configuration, nodes, masterHooks, ...savepoint }
}

function readOptions(root: JavaObject, executionConfig: JavaValue): JobOptions {
  const options = new JobOptions(root, executionConfig)
  options.copy(field(root, 'checkpointConfig', 'configuration'), /^execution\.checkpointing\./)
  options.settle<string>(DESCRIPTION_MODE, textOf(root.get('descriptionMode')))
  options.settle(NAME_INDEX_PREFIX, root.get('vertexNameIncludeIndexPrefix') === true)
  settleScheduler(options, root)
  if (jobTypeOf(root) === 'BATCH') {
    const exchangeMode = textOf(root.get('globalExchangeMode')) ?? ''
    options.settle<string>(BATCH_SHUFFLE_MODE, SHUFFLE_MODES.get(exchangeMode))
    options.settle(AUTO_PARALLELISM, root.get('autoParallelismEnabled') === true)
  }
  return options
}

function edgesOf(node: JavaObject, side: string, { streams }: Context): JavaObject[] {
  const edges = itemsOf(node.get(side))
  streams.spend(EDGE_COST * edges.length)
  return edges.map((edge) => requireObject(edge, 'StreamEdge'))
}

/** What is at its default is undefined, and is dropped when the plan is checked. */
function planNodeOf(node: JavaObject, context: Context): PlanNode {
  const id = requireNumber(node, 'id')
  const factory = context.streams.skim(context.factories.get(id) ?? null)
  for (const hook of hooksOfOperator(factory)) context.hooks.add(hook)
  const predecessors = edgesOf(node, 'inEdges', context).map(planEdgeOf)
  const outputs = edgesOf(node, 'outEdges', context).map((edge) => requireNumber(edge, 'targetId'))
  const isSource = predecessors.length === 0
  const blocks = field(node, 'attribute', 'isNoOutputUntilEndOfInput') === true
  const strategy = textOf(field(factory, 'chainingStrategy')) as ChainingStrategy | undefined
  return {
    id,
    type: textOf(node.get('operatorName')) ?? '',
    pact: isSource ? 'Data Source' : context.sinks.has(id) ? 'Data Sink' : 'Operator',
    contents: textOf(node.get('operatorDescription')),
    parallelism: requireNumber(node, 'parallelism'),
    predecessors: isSource ? undefined : predecessors,
    uid: textOf(node.get('transformationUID')),
    uidHash: textOf(node.get('userHash')),
    maxParallelism: unless(context.defaultMaxParallelism, requireNumber(node, 'maxParallelism')),
    chainingStrategy: unless('ALWAYS', strategy),
    slotSharingGroup: unless('default', textOf(node.get('slotSharingGroup'))),
    coLocationGroup: textOf(node.get('coLocationGroup')),
    legacySource: isLegacySource(factory) || undefined,
    yielding: isYielding(factory) || undefined,
    blockingOutput: blocks || emitsOnlyAtEnd(factory) || undefined,
    autoParallelism: (context.dynamic && node.get('parallelismConfigured') === false) || undefined,
    parallelismFrom: parallelismOrigin(node, factory),
    outputOrder: isAscending(outputs) ? undefined : outputs,
    bounded: (context.streaming && isSource && isBoundedSource(factory)) || undefined,
    collectAccumulator: collectAccumulatorOf(factory),
    ...keyTraits(node.get('stateKeySerializer')),
  }
}

function parallelismOrigin(node: JavaObject, factory: JavaValue): PlanNode['parallelismFrom'] {
  if (node.get('parallelismConfigured') === true) return 'code'
  return assignsTimestamps(factory) ? 'input' : undefined
}

function unless<T>(usual: T, value: T): T | undefined {
  return value === usual ? undefined : value
}

function isAscending(ids: readonly number[]): boolean {
  return ids.every((id, index) => id >= (ids[index - 1] ?? id))
}
