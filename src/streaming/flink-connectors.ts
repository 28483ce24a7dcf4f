import { knownOptions, refuse, someText, wholeNumber } from '../core/arguments.js'
import { InvalidInputError } from '../core/errors.js'
import type { OperatorDescriptor } from './program.js'
import type { BuiltInSink } from './sink.js'
import type { BuiltInSource } from './source.js'

/** Each column's type in Flink SQL, such as `'BIGINT NOT NULL'`. An object is a nested row. */
export interface RowSchema {
  readonly [column: string]: string | RowSchema
}

type Named<Name extends string> = Name | `${Name}(${string})`
type NumberType = 'TINYINT' | 'SMALLINT' | 'INT' | 'INTEGER' | 'FLOAT' | 'DOUBLE'
type TextType = Named<'STRING' | 'CHAR' | 'VARCHAR' | 'DECIMAL' | 'NUMERIC' | 'DATE' | 'TIME'>

type Value<Type, Long> = Type extends NumberType
  ? number
  : Type extends 'BIGINT'
    ? Long
    : Type extends TextType
      ? string
      : Type extends `TIMESTAMP${string}`
        ? Date
        : Type extends 'BOOLEAN'
          ? boolean
          : Type extends Named<'BYTES' | 'BINARY' | 'VARBINARY'>
            ? Uint8Array
            : Type extends `ARRAY<${infer Item}>`
              ? Column<Item, Long>[]
              : Type extends `MAP<${infer Key}, ${infer Item}>`
                ? Map<Column<Key, Long>, Column<Item, Long>>
                : unknown

type Column<Type, Long> = Type extends RowSchema
  ? RowOf<Type, Long> | null
  : Type extends `${infer Plain} METADATA${string}`
    ? Column<Plain, Long>
    : Type extends `${infer Plain} NOT NULL`
      ? Value<Plain, Long>
      : Value<Type, Long> | null

/** The record that stands for a row. `Long` is what a BIGINT is. */
export type RowOf<Schema, Long = bigint> = {
  -readonly [Name in keyof Schema]: Column<Schema[Name], Long>
}

interface ConnectorOptions<Schema> {
  /** Its name in Flink SQL, such as `kafka`, `jdbc`, `filesystem` or `datagen`. */
  readonly connector: string
  readonly options?: Readonly<Record<string, string | number | boolean>>
  readonly schema: Schema
  readonly primaryKey?: readonly (keyof Schema & string)[]
  readonly partitionBy?: readonly (keyof Schema & string)[]
}

/** Flink makes the watermarks, for each partition where the connector can. */
export interface EventTime<Column = string> {
  /** One of a TIMESTAMP type. */
  readonly column: Column
  readonly maxOutOfOrdernessMs?: number
}

interface ConnectorSourceOptions<Schema> extends ConnectorOptions<Schema> {
  /** Whether it ends, which BATCH needs. Default: false. */
  readonly bounded?: boolean
  readonly eventTime?: EventTime<keyof Schema & string>
}

/** The `options` of such a source or sink. */
export interface FlinkConnector {
  readonly connector: string
  /** What follows the name in CREATE TABLE. */
  readonly table: string
  readonly eventTime?: EventTime
}

const BUILT_IN = 'flink'
/** Flink takes an interval of at most three digits of days. */
const MAX_LAG_MS = 999 * 86_400_000
const COMMON_OPTIONS = ['connector', 'options', 'schema', 'primaryKey', 'partitionBy']
const WITHOUT_RECORDS = /(?:^|[<,])\s*(RAW|MULTISET|INTERVAL|VARIANT|STRUCTURED)\b/i

/** A source of Apache Flink's. It runs only there; a test gives `replaceSource` its records. */
export function flinkSource<const Schema extends RowSchema>(
  source: ConnectorSourceOptions<Schema>,
): BuiltInSource<RowOf<Schema>, FlinkConnector> {
  knownOptions('flinkSource', source, [...COMMON_OPTIONS, 'bounded', 'eventTime'])
  const { connector, bounded = false, eventTime } = source
  const options = { connector, table: tableOf(source), ...(eventTime && { eventTime }) }
  return { builtIn: BUILT_IN, name: connector, bounded, options }
}

/** A sink of Apache Flink's. It runs only there; a test gets its records from `replaceSink`. */
export function flinkSink<const Schema extends RowSchema>(
  sink: ConnectorOptions<Schema>,
): BuiltInSink<RowOf<Schema, bigint | number>, FlinkConnector> {
  knownOptions('flinkSink', sink, COMMON_OPTIONS)
  const options = { connector: sink.connector, table: tableOf(sink) }
  return { builtIn: BUILT_IN, commits: false, options }
}

export function flinkConnectorOf(operator: OperatorDescriptor): FlinkConnector | undefined {
  const end = 'source' in operator ? operator.source : 'sink' in operator && operator.sink
  const isFlinks = end && 'builtIn' in end && end.builtIn === BUILT_IN
  return isFlinks ? (end.options as FlinkConnector) : undefined
}

export function onlyOnFlink({ connector }: FlinkConnector): string {
  return `The connector "${connector}" runs only on Apache Flink.`
}

const identifier = (name: string): string => `\`${name.replaceAll('`', '``')}\``
const literal = (value: unknown): string => `'${String(value).replaceAll("'", "''")}'`

function tableOf<Schema extends RowSchema>(given: ConnectorSourceOptions<Schema>): string {
  const { connector, options = {}, schema, primaryKey = [], partitionBy = [], eventTime } = given
  const parts = columnsOf('The schema', schema)
  const named = (what: string, names: readonly string[]): string => {
    const unknown = names.find((name) => !Object.hasOwn(schema, name))
    if (unknown !== undefined) refuse(what, 'a column of the schema', unknown)
    return names.map(identifier).join(', ')
  }
  if (primaryKey.length > 0)
    parts.push(`PRIMARY KEY (${named('primaryKey', primaryKey)}) NOT ENFORCED`)
  if (eventTime) {
    knownOptions('eventTime', eventTime, ['column', 'maxOutOfOrdernessMs'])
    const column = named('eventTime.column', [eventTime.column])
    const lagMs =
      wholeNumber('maxOutOfOrdernessMs', eventTime.maxOutOfOrdernessMs ?? 0, 0, MAX_LAG_MS) + 1
    parts.push(`WATERMARK FOR ${column} AS ${column} - ${intervalOf(lagMs)}`)
  }
  const settings = Object.entries({ ...options, connector: someText('connector', connector) }).map(
    ([key, value]) => {
      if (!['string', 'number', 'boolean'].includes(typeof value))
        refuse(`The option ${key}`, 'text, a number or a boolean', value)
      return `${literal(key)} = ${literal(value)}`
    },
  )
  const partitions =
    partitionBy.length > 0 ? ` PARTITIONED BY (${named('partitionBy', partitionBy)})` : ''
  return `(${parts.join(', ')})${partitions} WITH (${settings.join(', ')})`
}

function columnsOf(what: string, schema: RowSchema): string[] {
  const isObject = typeof schema === 'object' && schema !== null && !Array.isArray(schema)
  if (!isObject || Object.keys(schema).length === 0)
    refuse(what, "an object such as { id: 'BIGINT' }", schema)
  return Object.entries(schema).map(([name, type]) => {
    if (typeof type !== 'string')
      return `${identifier(name)} ROW<${columnsOf(`The column ${name}`, type).join(', ')}>`
    const unsupported = WITHOUT_RECORDS.exec(type)?.[1]
    if (!unsupported) return `${identifier(name)} ${type}`
    throw new InvalidInputError(
      `The column ${name} has the type ${unsupported}, which no record can hold.`,
    )
  })
}

function intervalOf(ms: number): string {
  const time = new Date(ms % 86_400_000).toISOString().slice(11, -1)
  return `INTERVAL '${Math.floor(ms / 86_400_000)} ${time}' DAY(3) TO SECOND(3)`
}
