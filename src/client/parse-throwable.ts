import { causeChain, type SerializedThrowable, throwable } from '../core/errors.js'
import { REST_CLIENT_EXCEPTION } from './errors.js'

const HEADLINE = /^([\w$]+(?:\.[\w$]+)+|[\w$]*(?:Error|Exception))(?:: (.*))?$/s

/** Reads a stack trace as Java prints it. Text that names no class becomes a message. */
export function parseStackTrace(trace: string): SerializedThrowable {
  const [outermost = '', ...causes] = trace.trim().split(/\r?\nCaused by: /)
  const cause = causes.reduceRight<SerializedThrowable | undefined>(
    (inner, text) => parseLink(text, inner),
    undefined,
  )
  return parseLink(outermost, cause)
}

function parseLink(text: string, cause: SerializedThrowable | undefined): SerializedThrowable {
  const [head = '', ...rest] = text.split(/\r?\n\t(?=at |\.\.\. \d|Suppressed: )/)
  const [, className, message = ''] = HEADLINE.exec(head) ?? []
  const frames = rest.flatMap((line) => /^at (.*)/.exec(line)?.[1] ?? [])
  const link = throwable(className ?? REST_CLIENT_EXCEPTION, className ? message : head, cause)
  return frames.length > 0 ? { ...link, frames } : link
}

/** The failure in an error's body: Flink's `errors`, or whatever a proxy said. */
export function parseErrorBody(body: string): SerializedThrowable {
  const last = lastErrorOf(body)
  if (last === undefined) {
    // Of a proxy's page, the words.
    const words = body.slice(0, 4096).replace(/<head>.*<\/head>|<[^<>]*>/gis, ' ')
    const excerpt = words.replace(/\s+/g, ' ').trim().slice(0, 200)
    return throwable(REST_CLIENT_EXCEPTION, excerpt || 'no reason was given')
  }
  return parseStackTrace(
    last
      .replace(/^<Exception on server side:/, '')
      .replace(/End of exception on server side>$/, ''),
  )
}

function lastErrorOf(body: string): string | undefined {
  try {
    const last: unknown = (JSON.parse(body) as { errors: unknown[] }).errors.at(-1)
    return typeof last === 'string' ? last : undefined
  } catch {
    return undefined
  }
}

/** Also finds a class that a wrapper names only at the start of its message. */
export function hasCause(failure: SerializedThrowable, simpleName: string): boolean {
  const named = new RegExp(`^(?:[\\w$.]+: )*[\\w$.]+\\.${simpleName}: `)
  return causeChain(failure).some((link) => named.test(`${link.className}: ${link.message}`))
}
