import type { JobExecutionResult } from '../api/job-result.js'
import { knownOptions, someText, wholeNumber } from '../core/arguments.js'
import { type Configuration, layered } from '../core/configuration.js'
import { InvalidInputError } from '../core/errors.js'
import { MAX_PARALLELISM } from '../graph/limits.js'
import { DEFAULT_PARALLELISM, JOB_NAME, RUNTIME_MODE } from '../graph/options.js'
import { StreamGraph } from '../graph/stream-graph.js'
import { withWaitingMethods } from './arguments.js'
import {
  collectionSource,
  type GeneratorLimits,
  generatorSource,
  sequenceSource,
} from './built-in-sources.js'
import { type Pipeline, SingleOutputStreamOperator } from './data-stream.js'
import {
  type CsvOptions,
  type CsvRow,
  fileSource,
  type JsonLinesOptions,
  type TextFileOptions,
} from './file-connectors.js'
import type { JobClient, JobSubmission } from './job-client.js'
import {
  type CheckpointingOptions,
  checkpointingConfiguration,
  type RestartStrategy,
  type RuntimeExecutionMode,
  restartConfiguration,
} from './job-settings.js'
import { generatePlan } from './plan-generator.js'
import type { AnySource, WatermarkStrategy } from './program.js'
import type { Replacement } from './replacements.js'
import type { BuiltInSource, Source } from './source.js'
import { addOperator, type Transformation } from './transformation.js'
import { checkedWatermarks } from './watermarks.js'

export interface SourceOptions<T> {
  readonly name?: string
  /** Given here, watermarks are made for each split, so that a fast split makes no other late. */
  readonly watermarks?: WatermarkStrategy<T>
}

const SOURCE_OPTIONS = ['name', 'watermarks']

export interface SavepointSettings {
  readonly path: string
  readonly allowNonRestoredState?: boolean
}

/** Collects DataStream calls into jobs. A subclass says where they run. */
export abstract class StreamExecutionEnvironment<Job extends JobClient = JobClient> {
  #configuration: Configuration = {}
  #savepoint: SavepointSettings | undefined
  #transformations: Transformation[] = []
  #replacements = new Map<string, Replacement>()
  #lastId = 0
  readonly #pipeline: Pipeline = {
    nextId: () => ++this.#lastId,
    defaultParallelism: () => this.getParallelism(),
    add: (transformation) => this.#transformations.push(transformation),
    transform: (spec) =>
      new SingleOutputStreamOperator(this.#pipeline, addOperator(this.#pipeline, spec)),
    executeAsync: (jobName) => this.executeAsync(jobName),
  }

  constructor(configuration: Configuration = {}) {
    this.configure(configuration)
  }

  protected abstract submit(job: JobSubmission): Promise<Job>

  /** Sets options by Flink's keys. */
  configure(options: Readonly<Record<string, string | number | boolean>>): this {
    const texts = Object.entries(options).map(([key, value]) => [key, String(value)])
    this.#configuration = layered(this.#configuration, Object.fromEntries(texts))
    return this
  }

  getConfiguration(): Configuration {
    return { ...this.#configuration }
  }

  /** For the operators that are added from now on. */
  setParallelism(parallelism: number): this {
    wholeNumber('The parallelism', parallelism, 1, MAX_PARALLELISM)
    return this.configure({ [DEFAULT_PARALLELISM.key]: parallelism })
  }

  getParallelism(): number {
    return Math.max(1, DEFAULT_PARALLELISM.get(this.#configuration))
  }

  setMaxParallelism(maxParallelism: number): this {
    wholeNumber('The maximum parallelism', maxParallelism, 1, MAX_PARALLELISM)
    return this.configure({ 'pipeline.max-parallelism': maxParallelism })
  }

  disableOperatorChaining(): this {
    return this.configure({ 'pipeline.operator-chaining.enabled': false })
  }

  /** AUTOMATIC is BATCH if every source is bounded. */
  setRuntimeMode(mode: RuntimeExecutionMode): this {
    return this.configure({ [RUNTIME_MODE.key]: RUNTIME_MODE.get({ [RUNTIME_MODE.key]: mode }) })
  }

  /** `true` is short for `{ force: true }`. */
  enableCheckpointing(intervalMs: number, options: CheckpointingOptions | boolean = {}): this {
    const named = typeof options === 'boolean' ? { force: options } : options
    return this.configure(checkpointingConfiguration(intervalMs, named))
  }

  setRestartStrategy(strategy: RestartStrategy): this {
    return this.configure(restartConfiguration(strategy))
  }

  setSavepointRestoreSettings(settings: SavepointSettings): this {
    someText("The savepoint's path", settings?.path)
    knownOptions('setSavepointRestoreSettings', settings, ['path', 'allowNonRestoredState'])
    this.#savepoint = { ...settings }
    return this
  }

  /** In order, at parallelism 1 unless that is set on the result. */
  fromCollection<T>(records: Iterable<T>): SingleOutputStreamOperator<T> {
    return this.fromSource(collectionSource(records)).setParallelism(1)
  }

  fromData<T>(...records: T[]): SingleOutputStreamOperator<T> {
    return this.fromCollection(records)
  }

  /** Flink's older name for `fromData`. */
  fromElements<T>(...records: T[]): SingleOutputStreamOperator<T> {
    return this.fromCollection(records)
  }

  /** Both ends are included. */
  fromSequence(from: number, to: number): SingleOutputStreamOperator<number> {
    return this.fromSource(sequenceSource(from, to))
  }

  /** Calls `generate` with 0, 1, 2, ... After a restore it is called again for the same indexes. */
  fromGenerator<T>(
    generate: (index: number) => T,
    options: GeneratorLimits & SourceOptions<NoInfer<T>> = {},
  ): SingleOutputStreamOperator<T> {
    knownOptions('fromGenerator', options, ['count', 'recordsPerSecond', ...SOURCE_OPTIONS])
    return this.#addSource(generatorSource(generate, options), options)
  }

  /** The lines of a file, or of all the files in a folder, without their line breaks. */
  readTextFile(
    path: string | URL,
    options: TextFileOptions & SourceOptions<string> = {},
  ): SingleOutputStreamOperator<string> {
    knownOptions('readTextFile', options, ['encoding', ...SOURCE_OPTIONS])
    return this.#addSource(fileSource<string>('text', path, options), options)
  }

  /** One record for each line that is not blank. Only `parse` can check that it is a `T`. */
  readJsonLines<T = unknown>(
    path: string | URL,
    options: JsonLinesOptions<T> & SourceOptions<NoInfer<T>> = {},
  ): SingleOutputStreamOperator<T> {
    knownOptions('readJsonLines', options, ['encoding', 'parse', ...SOURCE_OPTIONS])
    return this.#addSource(fileSource<T>('jsonLines', path, options), options)
  }

  /** One record for each row that is not blank: its texts by column name, or what `parse` makes. */
  readCsvFile<T = CsvRow>(
    path: string | URL,
    options: CsvOptions<T> & SourceOptions<NoInfer<T>> = {},
  ): SingleOutputStreamOperator<T> {
    const own = ['encoding', 'parse', 'delimiter', 'columns', 'skipRows']
    knownOptions('readCsvFile', options, [...own, ...SOURCE_OPTIONS])
    return this.#addSource(fileSource<T>('csv', path, options), options)
  }

  fromSource<T, Split>(
    source: Source<T, Split> | BuiltInSource<T>,
    options: SourceOptions<NoInfer<T>> = {},
  ): SingleOutputStreamOperator<T> {
    knownOptions('fromSource', options, SOURCE_OPTIONS)
    return this.#addSource(source, options)
  }

  /** For a test: in the next job, the source with this uid gives these records. */
  replaceSource<T>(uid: string, records: Iterable<T>): this {
    this.#replacements.set(someText('The uid', uid), { source: collectionSource(records) })
    return this
  }

  /** For a test: in the next job, what the sink with this uid is given is added to the result. */
  replaceSink<T = unknown>(uid: string): T[] {
    const written: T[] = []
    this.#replacements.set(someText('The uid', uid), { written })
    return written
  }

  #addSource<T, Split>(
    source: Source<T, Split> | BuiltInSource<T>,
    { name, watermarks }: SourceOptions<T>,
  ): SingleOutputStreamOperator<T> {
    const methods = 'builtIn' in Object(source) ? [] : ['createSplits', 'read']
    const checked = withWaitingMethods<AnySource>('The source', source, ...methods)
    if (typeof checked.bounded !== 'boolean') {
      throw new InvalidInputError('The source must say whether it is bounded: true or false.')
    }
    const defaultName = 'builtIn' in checked ? checked.name : 'Custom Source'
    return this.#pipeline.transform({
      name: someText("The source's name", name ?? defaultName),
      operator: {
        kind: 'source',
        source: checked,
        ...(watermarks && { watermarks: checkedWatermarks(watermarks) }),
      },
      inputs: [],
    })
  }

  /** As in Flink, this starts a new job unless `clearTransformations` is false. */
  getStreamGraph(clearTransformations = true): StreamGraph {
    return this.#generate(undefined, clearTransformations).streamGraph
  }

  /** The plan as JSON, which `flinklet plan` and `POST /jobs` take. */
  getExecutionPlan(): string {
    return JSON.stringify(this.getStreamGraph(false).plan, null, 2)
  }

  /** Runs what was defined since the last job, and waits for its end. */
  async execute(jobName?: string): Promise<JobExecutionResult> {
    return (await this.executeAsync(jobName)).result()
  }

  async executeAsync(jobName?: string): Promise<Job> {
    if (jobName === null) {
      throw new InvalidInputError(
        'Streaming Job name should not be null.',
        'java.lang.NullPointerException',
      )
    }
    if (jobName !== undefined) someText("The job's name", jobName)
    return this.submit(this.#generate(jobName, true))
  }

  #generate(jobName: string | undefined, clear: boolean): JobSubmission {
    const configuration = this.getConfiguration()
    const { plan, program } = generatePlan({
      transformations: this.#transformations,
      configuration,
      replacements: this.#replacements,
      lastId: this.#lastId,
    })
    const streamGraph = new StreamGraph({
      jobName: jobName ?? JOB_NAME.get(configuration) ?? 'Flink Streaming Job',
      ...plan,
      ...(this.#savepoint && {
        savepointPath: this.#savepoint.path,
        allowNonRestoredState: this.#savepoint.allowNonRestoredState ?? false,
      }),
    })
    if (clear) {
      this.#transformations = []
      this.#replacements = new Map()
    }
    return { streamGraph, program }
  }
}
