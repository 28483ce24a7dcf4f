import { type FlinkConnector, onlyOnFlink } from '../../streaming/flink-connectors.js'
import type { AnySink, AnySource } from '../../streaming/program.js'
import type { Source } from '../../streaming/source.js'
import { UnrecoverableError } from '../unrecoverable.js'
import { collectionSource, generatorSource, sequenceSource } from './ranges.js'
import type { ResolvedSink } from './resolved-sink.js'

export async function resolveSource(source: AnySource): Promise<Source<unknown>> {
  if (!('builtIn' in source)) return source
  const { builtIn } = source
  // Its name tells their type.
  const options = source.options as never
  if (builtIn === 'collection') return collectionSource(options)
  if (builtIn === 'sequence') return sequenceSource(options)
  if (builtIn === 'generator') return generatorSource(options)
  if (builtIn === 'text') return (await import('./files/line-sources.js')).textSource(options)
  if (builtIn === 'jsonLines')
    return (await import('./files/line-sources.js')).jsonLinesSource(options)
  if (builtIn === 'csv') return (await import('./files/csv-source.js')).csvSource(options)
  throw unavailable(source)
}

export async function resolveSink(sink: AnySink): Promise<ResolvedSink> {
  if (!('builtIn' in sink)) return sink
  if (sink.builtIn !== 'files') throw unavailable(sink)
  return (await import('./files/file-sink.js')).fileSink(sink.options as never)
}

function unavailable({ builtIn, options }: { builtIn: string; options: unknown }): Error {
  if (builtIn === 'flink') return new UnrecoverableError(onlyOnFlink(options as FlinkConnector))
  return new Error(`This release of flinklet has no connector called ${builtIn}.`)
}
