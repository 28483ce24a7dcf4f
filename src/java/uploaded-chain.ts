import type { PlanEdge, PlanNode } from '../graph/plan.js'
import { contentsInTree } from './chain-contents.js'
import type { JavaObject, JavaValue } from './java-value.js'
import type { NestedStreams } from './nested-streams.js'
import {
  collectAccumulatorOf,
  isBoundedSource,
  isLegacySource,
  keyTraits,
} from './operator-traits.js'
import { edgeEnds } from './stream-edges.js'
import {
  entriesOf,
  field,
  idOf,
  isA,
  itemsOf,
  malformed,
  numberOf,
  optionsOf,
  requireNumber,
  requireObject,
  textOf,
} from './values.js'

export type DraftNode = { -readonly [Key in keyof PlanNode]: PlanNode[Key] } & {
  predecessors: PlanEdge[]
  outputOrder: number[]
}

/** The operators of one vertex of a 1.20 upload, joined to each other but to no other vertex. */
export interface UploadedChain {
  readonly head: DraftNode
  readonly nodes: readonly DraftNode[]
  /** The `StreamEdge` behind each of the vertex's inputs. */
  readonly inEdges: readonly JavaValue[]
}

type StreamConfig = ReadonlyMap<JavaValue, JavaValue>

/** The classes of a factory and of its operator are named this early in their bytes. */
const CLASS_NAMES_BYTES = 800

interface Link {
  readonly id: number
  readonly config: StreamConfig
  readonly node: DraftNode
  readonly next: Link[]
}

/** `spareId` numbers a vertex that has no StreamConfig, as those of the DataSet API have none. */
export function readChain(
  vertex: JavaObject,
  spareId: number,
  streams: NestedStreams,
): UploadedChain {
  const headConfig = configOf(vertex.get('configuration'), streams)
  const head = linkOf(headConfig, vertex, spareId, streams)
  const chained = entriesOf(streams.read(headConfig.get('chainedTaskConfig_') ?? null)).map(
    ([, config]) => linkOf(configOf(field(config, 'config'), streams), vertex, spareId, streams),
  )
  const links = new Map([...chained, head].map((link) => [link.id, link]))
  const sources = joinLinks(head, links, streams)
  describe(head, sources, links, textOf(vertex.get('operatorPrettyName')) ?? '')
  const pairs = itemsOf(vertex.get('operatorIDs'))
  streams.spend(pairs.length)
  const uidHashes = new Map(
    pairs.map((pair) => [
      idOf(field(pair, 'generatedOperatorID')),
      idOf(field(pair, 'userDefinedOperatorID')),
    ]),
  )
  for (const { node } of links.values()) node.uidHash = uidHashes.get(node.operatorId)
  return {
    head: head.node,
    nodes: [...links.values()].map(({ node }) => node),
    inEdges: itemsOf(streams.read(headConfig.get('inStreamEdges') ?? null)),
  }
}

function configOf(configuration: JavaValue, streams: NestedStreams): StreamConfig {
  streams.spend(1 + itemsOf(field(configuration, 'confData')).length)
  return optionsOf(configuration)
}

function linkOf(
  config: StreamConfig,
  vertex: JavaObject,
  spareId: number,
  streams: NestedStreams,
): Link {
  const get = (key: string): JavaValue => config.get(key) ?? null
  const id = numberOf(get('vertexID')) ?? spareId
  const operatorId = get('operatorID')
  const isFed = config.has('inputs') && itemsOf(streams.skim(get('inputs'))).length > 0
  const code = get('serializedUDF')
  // Reading an operator's code is dear, and only that of a source or a collect sink tells anything.
  const opensWith = (className: string): boolean =>
    Buffer.isBuffer(code) && code.subarray(0, CLASS_NAMES_BYTES).includes(className)
  const factory = isFed && !opensWith('CollectSinkOperatorFactory') ? null : streams.skim(code)
  const node: DraftNode = {
    id,
    type: textOf(get('operatorName')) ?? textOf(vertex.get('name')) ?? '',
    parallelism: requireNumber(vertex, 'parallelism'),
    predecessors: [],
    outputOrder: [],
    // Only the hash of a uid reaches the JobManager, so every id is stated.
    operatorId: Buffer.isBuffer(operatorId)
      ? operatorId.toString('hex', 0, 17)
      : idOf(vertex.get('id')),
    parallelismFrom: opensWith('TimestampsAndWatermarksOperator') ? 'input' : undefined,
    legacySource: isLegacySource(factory) || undefined,
    bounded: isBoundedSource(factory) || undefined,
    collectAccumulator: collectAccumulatorOf(factory),
    ...keyTraits(streams.skim(get('statekeyser'))),
  }
  return { id, config, node, next: [] }
}

/** Adds the edges inside the chain, and returns its chained sources. */
function joinLinks(head: Link, links: ReadonlyMap<number, Link>, streams: NestedStreams): Link[] {
  const join = (value: JavaValue): [from: Link, to: Link] => {
    const edge = requireObject(value, 'StreamEdge')
    const [from, to] = ['sourceId', 'targetId'].map((end) => links.get(requireNumber(edge, end)))
    if (!from || !to) throw malformed('A chained edge ends outside its vertex.')
    from.node.outputOrder.push(to.id)
    to.node.predecessors.push({ ...edgeEnds(edge), ship_strategy: 'FORWARD' })
    return [from, to]
  }
  const sources = itemsOf(streams.read(head.config.get('inputs') ?? null))
    .filter((input) => isA(input, 'StreamConfig$SourceInputConfig'))
    .map((input) => join(field(input, 'inputEdge'))[0])
  const reached = new Set([head])
  for (const link of reached) {
    for (const edge of itemsOf(streams.read(link.config.get('chainedOutputs') ?? null))) {
      const [, to] = join(edge)
      if (reached.has(to)) throw malformed('An operator is in its chain twice.')
      reached.add(to)
      link.next.push(to)
    }
  }
  if (sources.length > 0) head.node.chainingStrategy = 'HEAD_WITH_SOURCES'
  return sources
}

function describe(
  head: Link,
  sources: readonly Link[],
  links: ReadonlyMap<number, Link>,
  tree: string,
): void {
  const contents = contentsInTree(tree, head)
  for (const [id, { node }] of links) node.contents = contents.get(id)
  if (sources.length === 0) return
  // The head's line ends with its sources, whose own descriptions cannot be told apart there.
  const sourcesStart = head.node.contents?.lastIndexOf(' [Source: ') ?? -1
  head.node.contents = sourcesStart < 0 ? undefined : head.node.contents?.slice(0, sourcesStart)
}
