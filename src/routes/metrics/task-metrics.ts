import { javaDouble, javaLong } from '../../core/java-numbers.js'
import type { AccessExecution } from '../../scheduler/access-execution-graph.js'
import type { ShapeOperator, VertexShape } from '../../taskmanager/simulated/vertex-shape.js'
import type { IoMetrics, Meter, TaskReading } from '../../taskmanager/task-reading.js'
import type { MetricGroup } from './metric-group.js'

interface TaskMetric {
  /** Without the operator's name. */
  readonly name: string
  readonly operator?: ShapeOperator
  /** Undefined where this kind of task does not measure it. */
  read(reading: TaskReading): string | undefined
}

/** By the name that Flink's routes use. */
type TaskMetricTable = ReadonlyMap<string, TaskMetric>

type MeterOf = (reading: TaskReading) => Meter | undefined

const MAX_OPERATOR_NAME = 80
const OFFSET = /^KafkaSourceReader\.topic\.simulated\.partition\.(0|[1-9]\d*)\.currentOffset$/

function meter(name: string, of: MeterOf): TaskMetric[] {
  const read = (part: keyof Meter, format: typeof javaLong): TaskMetric['read'] => {
    return (reading) => {
      const value = of(reading)?.[part]
      return value === undefined ? undefined : format(value)
    }
  }
  return [
    { name, read: read('count', javaLong) },
    { name: `${name}PerSecond`, read: read('perSecond', javaDouble) },
  ]
}

function ioMeter(name: string, field: keyof IoMetrics): TaskMetric[] {
  return meter(name, ({ io, perSecond }) => ({ count: io[field], perSecond: perSecond[field] }))
}

const watermark = (name: string): TaskMetric => ({ name, read: (r) => javaLong(r.watermark) })

const OF_EVERY_TASK: readonly TaskMetric[] = [
  ...ioMeter('numRecordsIn', 'readRecords'),
  ...ioMeter('numRecordsOut', 'writeRecords'),
  ...ioMeter('numBytesIn', 'readBytes'),
  ...ioMeter('numBytesOut', 'writeBytes'),
  { name: 'busyTimeMsPerSecond', read: (r) => javaDouble(r.perSecond.busyMs) },
  { name: 'idleTimeMsPerSecond', read: (r) => javaLong(r.perSecond.idleMs) },
  { name: 'backPressuredTimeMsPerSecond', read: (r) => javaLong(r.perSecond.backPressuredMs) },
  // A task waits between records, which Flink calls soft, and never inside one.
  { name: 'softBackPressuredTimeMsPerSecond', read: (r) => javaLong(r.perSecond.backPressuredMs) },
  { name: 'hardBackPressuredTimeMsPerSecond', read: () => '0' },
  { name: 'isBackPressured', read: (r) => String(r.perSecond.backPressuredMs > 0) },
  { name: 'accumulateBusyTimeMs', read: (r) => javaDouble(Math.trunc(r.io.busyMs)) },
  { name: 'accumulateIdleTimeMs', read: (r) => javaLong(r.io.idleMs) },
  { name: 'accumulateBackPressuredTimeMs', read: (r) => javaLong(r.io.backPressuredMs) },
]

/** Flink's API puts `Source: ` before every source's name, and its autoscaler looks for that. */
export function operatorName({ node: { type }, source }: ShapeOperator): string {
  const name = source && !type.startsWith('Source: ') ? `Source: ${type}` : type
  return name.slice(0, MAX_OPERATOR_NAME)
}

const scopeOf = (operator: ShapeOperator): string =>
  `${operatorName(operator).replace(/[ .:,]/g, '_')}.`

/** The model knows a chain as a whole: its records pass every operator, and change at the last. */
function operatorMetrics(shape: VertexShape, operator: ShapeOperator): TaskMetric[] {
  const isLast = operator === shape.operators.at(-1)
  if (operator.source) {
    return [
      ...meter('numRecordsIn', (r) => r.source),
      ...meter('numRecordsOut', (r) => (isLast && r.chain ? r.chain.output : r.source)),
      {
        name: 'pendingRecords',
        read: (r) => (r.pendingRecords === undefined ? undefined : javaLong(r.pendingRecords)),
      },
      watermark('currentOutputWatermark'),
    ]
  }
  const modelledWatermark = (name: string): TaskMetric => ({
    name,
    read: (r) => r.chain && javaLong(r.watermark),
  })
  return [
    ...meter('numRecordsIn', (r) => r.chain?.input),
    ...meter('numRecordsOut', (r) => (isLast ? r.chain?.output : r.chain?.input)).map((metric) =>
      // Flink lists this count of a sink's writer under another name, and its rate under this one.
      metric.name === 'numRecordsOut' && operator.node.type.endsWith(': Writer')
        ? { ...metric, name: 'numRecordsSend' }
        : metric,
    ),
    modelledWatermark('currentInputWatermark'),
    modelledWatermark('currentOutputWatermark'),
    {
      name: 'numLateRecordsDropped',
      read: (r) => (operator === shape.operators[0] ? r.lateRecords?.toString() : undefined),
    },
  ]
}

const tables = new WeakMap<VertexShape, TaskMetricTable>()

/** Made once for a vertex, since it is asked for with each of its subtasks. */
function tableOf(shape: VertexShape): TaskMetricTable {
  const known = tables.get(shape)
  if (known) return known
  const own = [...OF_EVERY_TASK]
  if (shape.inputs.length > 0) own.push(watermark('currentInputWatermark'))
  const table = new Map(own.map((metric) => [metric.name, metric]))
  // Sources that share a chain are measured as one, under the first one's name.
  const firstSource = shape.operators.find(({ source }) => source)
  for (const operator of shape.operators) {
    if (operator.source && operator !== firstSource) continue
    for (const metric of operatorMetrics(shape, operator))
      table.set(scopeOf(operator) + metric.name, { ...metric, operator })
  }
  tables.set(shape, table)
  return table
}

/** One attempt's metrics at one instant. Each is put into words only when it is asked for. */
export class SubtaskMetrics implements MetricGroup {
  readonly execution: AccessExecution
  readonly reading: TaskReading
  readonly #shape: VertexShape
  #offsets: ReadonlyMap<number, number> | undefined

  constructor(shape: VertexShape, execution: AccessExecution, reading: TaskReading) {
    this.#shape = shape
    this.execution = execution
    this.reading = reading
  }

  /** All but the offsets of partitions. */
  get table(): TaskMetricTable {
    return tableOf(this.#shape)
  }

  *keys(): Iterable<string> {
    for (const [name, metric] of this.table) if (metric.read(this.reading) !== undefined) yield name
    // The autoscaler counts these names to learn how far a source can be scaled.
    const scope = this.#partitionScope()
    for (const partition of this.#offsets?.keys() ?? [])
      yield `${scope}KafkaSourceReader.topic.simulated.partition.${partition}.currentOffset`
  }

  get(name: string): string | undefined {
    const metric = this.table.get(name)
    if (metric) return metric.read(this.reading)
    const scope = this.#partitionScope()
    const match = scope && name.startsWith(scope) && OFFSET.exec(name.slice(scope.length))
    return match ? this.#offsets?.get(Number(match[1]))?.toString() : undefined
  }

  #partitionScope(): string | undefined {
    this.#offsets ??= this.reading.offsets?.()
    const source = this.#offsets && this.#shape.operators.find(({ source }) => source)
    return source && scopeOf(source)
  }
}
