import type {
  FlagKind,
  JournalEntry,
  JournalFlag,
  JournalPage,
  JournalQuery,
} from '../api/journal.js'
import { isObject } from '../core/field-error.js'
import { JobHistory } from './job-history.js'
import { Redactor } from './redact.js'

/** Of a body or an answer, in characters of JSON. */
export const MAX_KEPT_LENGTH = 8192
const MAX_KEPT_FIELDS = 32
const MAX_FIELD_LENGTH = 256

/** An entry as it is kept. All work on it waits until somebody reads the journal. */
export interface Exchange
  extends Pick<JournalEntry, 'time' | 'method' | 'path' | 'files' | 'bodyText'> {
  sequence: number
  /** Both as JSON. */
  readonly body: string | undefined
  response: string | undefined
  status: number | null
  fault: JournalEntry['fault']
  flags: readonly JournalFlag[]
}

/** A job's code is left out: it may hold anything. */
export function keptBody(body: unknown, sentBytes: number): string | undefined {
  if (body === undefined) return undefined
  const kept = isObject(body) && 'code' in body ? { ...body, code: '...' } : body
  // Bodies are often sent with much white space.
  const json = sentBytes > 8 * MAX_KEPT_LENGTH ? undefined : JSON.stringify(kept)
  if (json !== undefined && json.length <= MAX_KEPT_LENGTH) return json
  if (!isObject(kept)) return '"..."'
  const isShort = (value: unknown): boolean =>
    typeof value !== 'object' && String(value).length <= MAX_FIELD_LENGTH
  const fields = Object.entries(kept).slice(0, MAX_KEPT_FIELDS)
  const short = fields.filter(([key]) => isShort(key))
  return JSON.stringify(Object.fromEntries(short.map(([k, v]) => [k, isShort(v) ? v : '...'])))
}

/** A job's code is left out here too, and so are bytes that could hide a secret from the redactor. */
export function keptText(bytes: Buffer | undefined): string | undefined {
  if (!bytes?.length) return undefined
  const start = bytes.subarray(0, MAX_KEPT_LENGTH)
  if (start.includes(0)) return `(${bytes.length} bytes that are no UTF-8 text)`
  const text = start.toString().replace(/(["']code["']\s*:).*/s, '$1 ...')
  return start.length < bytes.length ? `${text} ...` : text
}

function parsed(json: string | undefined): unknown {
  try {
    return json === undefined ? undefined : JSON.parse(json)
  } catch {
    return undefined
  }
}

/** Secrets are also looked for behind percent signs. The path changes only if it has one. */
function cleanPath(path: string, redactor: Redactor): string {
  const plain = path.replaceAll('+', ' ').replace(/%([0-7][0-9a-f])/gi, decodeURIComponent)
  const clean = redactor.text(plain)
  return clean === plain ? redactor.text(path) : clean
}

function entryOf(exchange: Exchange, token: string): JournalEntry {
  const { sequence, time, method, status, fault } = exchange
  const redactor = new Redactor(token)
  const path = cleanPath(exchange.path, redactor)
  const body = redactor.json(parsed(exchange.body))
  const files = exchange.files?.map(({ name, size }) => ({ name: redactor.text(name), size }))
  const response = redactor.json(parsed(exchange.response))
  const bodyText = exchange.bodyText && redactor.text(exchange.bodyText)
  const answered = response === undefined ? exchange.response : undefined
  const texts = { bodyText, responseText: answered ? redactor.text(answered) : undefined }
  const flags = exchange.flags.map(({ kind, message }) => ({
    kind,
    message: redactor.text(message),
  }))
  return { sequence, time, method, path, body, files, status, response, fault, flags, ...texts }
}

function hasStatus({ status }: Exchange, wanted: string): boolean {
  if (status === null) return wanted === 'none'
  return wanted === `${status}` || wanted === `${Math.floor(status / 100)}xx`
}

/** It searches what is shown, so that it cannot be used to guess a secret. */
function mentions(entry: JournalEntry, search: string): boolean {
  const { method, path, status, body, bodyText, files, response, responseText, fault } = entry
  const texts = [`${method} ${path}`, status, body, bodyText, files, response, responseText, fault]
  return [...texts, ...entry.flags.flatMap(({ kind, message }) => [kind, message])].some((part) =>
    (typeof part === 'string' ? part : JSON.stringify(part ?? '')).toLowerCase().includes(search),
  )
}

class Ring {
  readonly #size: number
  readonly #items: Exchange[] = []
  #count = 0

  constructor(size: number) {
    this.#size = size
  }

  get dropped(): number {
    return this.#count - this.#items.length
  }

  add(item: Exchange): void {
    if (this.#size > 0) this.#items[this.#count % this.#size] = item
    this.#count++
  }

  oldestFirst(): Exchange[] {
    const oldest = this.dropped > 0 ? this.#count % this.#size : 0
    return [...this.#items.slice(oldest), ...this.#items.slice(0, oldest)]
  }
}

/** The latest requests to Flink's routes, with their answers. */
export class Journal {
  readonly history = new JobHistory()
  readonly #all: Ring
  readonly #flagged: Ring
  /** Of every flag since the start, whether or not its entry is still kept. */
  readonly #counts = new Map<FlagKind, number>()
  #lastSequence = 0

  constructor(size: number) {
    this.#all = new Ring(size)
    this.#flagged = new Ring(size)
  }

  add(exchange: Exchange): void {
    exchange.sequence = ++this.#lastSequence
    this.#all.add(exchange)
  }

  flag(exchange: Exchange, flags: readonly JournalFlag[]): void {
    if (flags.length === 0) return
    if (exchange.flags.length === 0) this.#flagged.add(exchange)
    exchange.flags = [...exchange.flags, ...flags]
    for (const { kind } of flags) this.#counts.set(kind, (this.#counts.get(kind) ?? 0) + 1)
  }

  /** A line for each flag that is not of an allowed kind. Empty only if there never was one. */
  complaints(allowed: readonly string[], token: string): string[] {
    const unlisted = new Map([...this.#counts].filter(([kind]) => !allowed.includes(kind)))
    const lines: string[] = []
    for (const { method, path, flags } of this.read({ flagged: true }, token).entries) {
      for (const { kind, message } of flags) {
        const count = unlisted.get(kind)
        if (count === undefined) continue
        unlisted.set(kind, count - 1)
        lines.push(`${kind} at ${method} ${path.split('?', 1)[0]}: ${message}`)
      }
    }
    for (const [kind, count] of unlisted)
      if (count > 0) lines.push(`${kind}: ${count} in entries that the journal no longer has.`)
    return lines
  }

  read(query: JournalQuery, token: string): JournalPage {
    const { after = 0, flagged = false, status, limit = Number.POSITIVE_INFINITY } = query
    const search = query.search?.trim().toLowerCase()
    const ring = flagged ? this.#flagged : this.#all
    const wanted = ring
      .oldestFirst()
      .filter((each) => each.sequence > after && (!status || hasStatus(each, status)))
    // Some requests are flagged only once they are answered.
    wanted.sort((a, b) => b.sequence - a.sequence)
    const entries: JournalEntry[] = []
    for (const exchange of wanted) {
      if (entries.length >= limit) break
      const entry = entryOf(exchange, token)
      if (!search || mentions(entry, search)) entries.push(entry)
    }
    entries.reverse()
    return { entries, dropped: ring.dropped }
  }
}
