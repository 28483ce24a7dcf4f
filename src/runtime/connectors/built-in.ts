import { type FlinkConnector, onlyOnFlink } from '../../streaming/flink-connectors.js'
import type { AnySink, AnySource } from '../../streaming/program.js'
import type { MaybePromise, Source } from '../../streaming/source.js'
import { UnrecoverableError } from '../unrecoverable.js'
import { collectionSource, generatorSource, sequenceSource } from './ranges.js'
import type { ResolvedSink } from './resolved-sink.js'

/** Each takes the `options` of its descriptor. */
type Factories<Connector> = ReadonlyMap<string, (options: never) => MaybePromise<Connector>>

const SOURCES: Factories<Source<unknown>> = new Map(
  Object.entries({
    collection: collectionSource,
    sequence: sequenceSource,
    generator: generatorSource,
    text: async (options: never) => (await import('./files/line-sources.js')).textSource(options),
    jsonLines: async (options: never) =>
      (await import('./files/line-sources.js')).jsonLinesSource(options),
    csv: async (options: never) => (await import('./files/csv-source.js')).csvSource(options),
  }),
)

const SINKS: Factories<ResolvedSink> = new Map(
  Object.entries({
    files: async (options: never) => (await import('./files/file-sink.js')).fileSink(options),
  }),
)

export function resolveSource(source: AnySource): MaybePromise<Source<unknown>> {
  return 'builtIn' in source ? create(SOURCES, source) : source
}

export function resolveSink(sink: AnySink): MaybePromise<ResolvedSink> {
  return 'builtIn' in sink ? create(SINKS, sink) : sink
}

function create<Connector>(
  factories: Factories<Connector>,
  { builtIn, options }: { readonly builtIn: string; readonly options: unknown },
): MaybePromise<Connector> {
  if (builtIn === 'flink') throw new UnrecoverableError(onlyOnFlink(options as FlinkConnector))
  const factory = factories.get(builtIn)
  if (!factory) throw new Error(`This release of flinklet has no connector called ${builtIn}.`)
  return factory(options as never)
}
