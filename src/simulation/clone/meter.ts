import { ask, type Get, METRICS, type MetricAnswer } from './answers.js'

/** What a vertex's subtasks do together in a second. A figure that Flink lacks is NaN. */
export interface Measurement {
  readonly recordsIn: number
  readonly recordsOut: number
  readonly bytesOut: number
  /** What the source operators in it emit. */
  readonly recordsRead: number
  /** The part of the work that falls to the busiest subtask. */
  readonly largestShare: number
  readonly busySeconds: number
  readonly backPressuredSeconds: number
  /** Of the subtask that is idle least. */
  readonly leastIdleSeconds: number
  readonly pending: number
  readonly pendingGrowth: number
  /** 0 unless it reads Kafka. */
  readonly partitions: number
}

/** Counters, each with the gauge that gives its recent growth in a second. */
const GAUGES: Readonly<Record<string, string>> = {
  numRecordsIn: 'numRecordsInPerSecond',
  numRecordsOut: 'numRecordsOutPerSecond',
  numBytesOut: 'numBytesOutPerSecond',
  accumulateBusyTimeMs: 'busyTimeMsPerSecond',
  accumulateIdleTimeMs: 'idleTimeMsPerSecond',
  accumulateBackPressuredTimeMs: 'backPressuredTimeMsPerSecond',
}
const TIMES = Object.keys(GAUGES).filter((name) => name.startsWith('accumulate'))

const SOURCE_OUTPUT = /^Source_[^.]*\.numRecordsOut$/
const PENDING = /^[^.]*\.pendingRecords$/
const PARTITION = /\.KafkaSourceReader\.topic\..*\.partition\.\d+\.currentOffset$/
/** With more of each, the request line would pass Flink's limit. */
const MAX_SOURCES = 6

type Reading = ReadonlyMap<string, MetricAnswer>
type Aggregate = 'sum' | 'min' | 'max'

const amount = (reading: Reading | undefined, name: string, of: Aggregate = 'sum'): number =>
  Number(reading?.get(name)?.[of] ?? Number.NaN)

const total = (values: readonly number[]): number =>
  values.length > 0 ? values.reduce((sum, value) => sum + value) : Number.NaN

/**
 * Reads one vertex's counters twice. Flink serves metrics that are up to 10 s old, so the time
 * between two readings is taken from the readings too: a task is always busy, idle or held back.
 */
export class VertexMeter {
  readonly #get: Get
  readonly #path: string
  readonly #parallelism: number
  #names: readonly string[] = []
  #first: Reading | undefined
  #last: Reading | undefined

  constructor(get: Get, vertexPath: string, parallelism: number) {
    this.#get = get
    this.#path = `${vertexPath}/subtasks/metrics`
    this.#parallelism = parallelism
  }

  get hasStarted(): boolean {
    return this.#first !== undefined
  }

  /** Between the two readings. Not above 0 after a restart, and NaN for a `SourceFunction`. */
  get seconds(): number {
    const growth = TIMES.map((name) => amount(this.#last, name) - amount(this.#first, name))
    return total(growth) / this.#parallelism / 1000
  }

  /** Does nothing while Flink has no metrics of the vertex. */
  async start(): Promise<void> {
    this.#names = (await ask(this.#get, this.#path, METRICS)).map(({ id }) => id)
    if (this.#names.some((name) => name.startsWith('numRecords'))) this.#first = await this.#read()
  }

  async stop(): Promise<void> {
    this.#last = await this.#read()
  }

  /** Where the counters have not moved on, it goes by Flink's gauges, which lag by up to a minute. */
  measurement(): Measurement {
    const { seconds } = this
    const [first, last] = [this.#first, this.#last]
    const grown = (name: string, of?: Aggregate): number =>
      amount(last, name, of) - amount(first, name, of)
    const rate = (name: string, of?: Aggregate): number =>
      seconds > 0 && grown(name, of) >= 0
        ? grown(name, of) / seconds
        : amount(last, GAUGES[name] ?? `${name}PerSecond`, of)
    const work = rate('numRecordsIn') > 0 ? 'numRecordsIn' : 'numRecordsOut'
    const pending = this.#named(PENDING)
    return {
      recordsIn: rate('numRecordsIn'),
      recordsOut: rate('numRecordsOut'),
      bytesOut: rate('numBytesOut'),
      recordsRead: total(this.#named(SOURCE_OUTPUT).map((name) => rate(name))),
      largestShare: rate(work, 'max') / rate(work),
      busySeconds: rate('accumulateBusyTimeMs') / 1000,
      backPressuredSeconds: rate('accumulateBackPressuredTimeMs') / 1000,
      leastIdleSeconds: rate('accumulateIdleTimeMs', 'min') / 1000,
      pending: total(pending.map((name) => amount(last, name))),
      pendingGrowth: seconds > 0 ? total(pending.map((name) => grown(name))) / seconds : Number.NaN,
      partitions: this.#names.filter((name) => PARTITION.test(name)).length,
    }
  }

  #named(pattern: RegExp): string[] {
    return this.#names.filter((name) => pattern.test(name)).slice(0, MAX_SOURCES)
  }

  async #read(): Promise<Reading> {
    const ofSources = this.#named(SOURCE_OUTPUT).flatMap((name) => [name, `${name}PerSecond`])
    const names = [...Object.entries(GAUGES).flat(), ...ofSources, ...this.#named(PENDING)]
    const query = `get=${names.map(encodeURIComponent).join(',')}&agg=min,max,sum`
    const metrics = await ask(this.#get, `${this.#path}?${query}`, METRICS)
    return new Map(metrics.map((metric) => [metric.id, metric]))
  }
}
