import { SourceMap, type SourceMapPayload, type SourceMapping } from 'node:module'
import { fileURLToPath } from 'node:url'

const FRAME = /(?<=at |\()(file:\/\/\S+):(\d+):(\d+)(?=\)?$)/gm

/** By the URL of a script. A map is parsed only when a stack trace needs it. */
const maps = new Map<string, () => SourceMap>()

function original(frame: string, url: string, line: string, column: string): string {
  const entry: Partial<SourceMapping> | undefined = maps
    .get(url)?.()
    .findEntry(Number(line) - 1, Number(column) - 1)
  const { originalSource, originalLine = 0, originalColumn = 0 } = entry ?? {}
  if (originalSource === undefined || !URL.canParse(originalSource, url)) return frame
  const source = new URL(originalSource, url)
  const file = source.protocol === 'file:' ? fileURLToPath(source) : originalSource
  return `${file}:${originalLine + 1}:${originalColumn + 1}`
}

/**
 * Makes stack traces show the sources of the script at `url`. Node's own support would read the map
 * of every module that is loaded later, at a cost to the start of each job.
 */
export function mapStackTraces(url: string, payload: () => SourceMapPayload): void {
  if (maps.size === 0) {
    const format =
      Error.prepareStackTrace ?? ((error, sites) => [error, ...sites].join('\n    at '))
    Error.prepareStackTrace = (error, sites): unknown => {
      const stack: unknown = format(error, sites)
      return typeof stack === 'string' ? stack.replace(FRAME, original) : stack
    }
  }
  let map: SourceMap | undefined
  maps.set(url, () => (map ??= new SourceMap(payload())))
}
