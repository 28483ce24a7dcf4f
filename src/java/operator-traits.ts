import { JavaObject, type JavaValue } from './java-value.js'
import { field, isA, numberOf, textOf } from './values.js'

// Streams name superclasses and never interfaces, so Flink's own classes are known by name.

const YIELDING_FACTORIES = [
  'SinkWriterOperatorFactory',
  'AsyncWaitOperatorFactory',
  'ContinuousFileReaderOperatorFactory',
  'StreamingDeltaJoinOperatorFactory',
  'TableKeyedAsyncWaitOperatorFactory',
]

const BLOCKING_OPERATORS = [
  'PartitionReduceOperator',
  'PartitionAggregateOperator',
  'MapPartitionOperator',
  'SortPartitionOperator',
  'KeyedSortPartitionOperator',
  'StreamSortOperator',
]

/** `Integer.MAX_VALUE` and `Long.MAX_VALUE` are how jobs ask a generator never to end. */
const ENDLESS_COUNT = 2_000_000_000

export function isYielding(factory: JavaValue): boolean {
  return isA(factory, ...YIELDING_FACTORIES)
}

export function isLegacySource(factory: JavaValue): boolean {
  return isA(factory, 'SimpleOperatorFactory') && isA(field(factory, 'operator'), 'StreamSource')
}

export function assignsTimestamps(factory: JavaValue): boolean {
  return isA(factory, 'TimestampsAndWatermarksOperatorFactory')
}

export function emitsOnlyAtEnd(factory: JavaValue): boolean {
  const operator = field(factory, 'operator') ?? factory
  return (
    isA(field(operator, 'trigger'), 'GlobalWindows$EndOfStreamTrigger') ||
    isA(operator, ...BLOCKING_OPERATORS)
  )
}

/** Whether the factory is that of a source which is known to end. */
export function isBoundedSource(factory: JavaValue): boolean {
  const source = field(factory, 'source') ?? field(factory, 'operator', 'userFunction')
  if (!(source instanceof JavaObject)) return false
  const few = (count: number | undefined): boolean => count !== undefined && count < ENDLESS_COUNT
  const sequence = source.get('numberSource') ?? source
  if (isA(sequence, 'NumberSequenceSource')) return few(span(sequence, 'from', 'to'))
  if (source.isA('StatefulSequenceSource')) return few(span(source, 'start', 'end'))
  if (source.isA('DataGeneratorSource')) return few(numberOf(source.get('numberOfRows')))
  if (source.isA('AbstractFileSource')) return source.get('continuousEnumerationSettings') === null
  if (source.isA('ContinuousFileMonitoringFunction'))
    return textOf(source.get('watchType')) === 'PROCESS_ONCE'
  if (source.isA('FromElementsFunction', 'InputFormatSourceFunction')) return true
  // Kafka's source and many like it keep the answer in a field.
  return textOf(source.get('boundedness')) === 'BOUNDED'
}

function span(source: JavaValue, first: string, last: string): number | undefined {
  const [from, to] = [field(source, first), field(source, last)]
  return typeof from === 'bigint' && typeof to === 'bigint' ? Number(to - from) : undefined
}

/** The fields that a plan's node has if its operator is keyed. */
export function keyTraits(serializer: JavaValue): { keyed?: true; keySerializer?: string } {
  return serializer instanceof JavaObject
    ? { keyed: true, keySerializer: serializer.type.name }
    : {}
}

/** Of the sink behind `executeAndCollect` and SQL's `collect`. */
export function collectAccumulatorOf(factory: JavaValue): string | undefined {
  if (!isA(factory, 'CollectSinkOperatorFactory')) return undefined
  return textOf(field(factory, 'operator', 'userFunction', 'accumulatorName'))
}
