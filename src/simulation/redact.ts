import { SENSITIVE_KEY } from '../core/configuration.js'

const HIDDEN = '******'
const VALUE = String.raw`("[^"]*"|'[^']*'|[^\s,&]+)`

/** Each has two groups: what introduces a secret, and the secret. */
export function secretsInText(names: RegExp): RegExp[] {
  const name = `(?:${names.source})[\\w.-]{0,64}`
  return [
    new RegExp(`(${name}["']? {0,3}[=:] {0,3})${VALUE}`, 'gi'),
    new RegExp(
      String.raw`((?<![\w.-])-[\w.-]{0,64}?${name}(?:&programArg=|[\s,]{1,8}))${VALUE}`,
      'gi',
    ),
    /(:\/\/[^\s/:@]{0,256}:)([^\s/]{1,256})(?=@)/g,
  ]
}

const FLINKS_SECRETS = secretsInText(SENSITIVE_KEY)

/** Shorter values are too likely to be part of something else. */
const MIN_TRACED_LENGTH = 4
const MAX_TRACED = 32
const MAX_DEPTH = 32

/**
 * Hides secrets in one request and its answer: values under the keys that Flink hides, the same in
 * program arguments and URLs, and any later echo of either.
 */
export class Redactor {
  readonly #secrets: string[]
  readonly #patterns: readonly RegExp[]

  constructor(token: string, patterns: readonly RegExp[] = FLINKS_SECRETS) {
    this.#patterns = patterns
    this.#secrets = token ? [token] : []
  }

  text(text: string): string {
    let clean = text
    for (const secret of this.#secrets) clean = clean.replaceAll(secret, HIDDEN)
    for (const pattern of this.#patterns)
      clean = clean.replace(
        pattern,
        (_, before: string, secret: string) => before + this.#hide(secret),
      )
    return clean
  }

  /** A clean copy. */
  json(value: unknown, depth = 0): unknown {
    if (typeof value === 'string') return this.text(value)
    if (typeof value !== 'object' || value === null) return value
    if (depth >= MAX_DEPTH) return '...'
    if (Array.isArray(value)) {
      return value.map((item, index) =>
        isSecretFlag(value[index - 1]) ? this.#hide(item) : this.json(item, depth + 1),
      )
    }
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [
        this.text(key),
        SENSITIVE_KEY.test(key) ? this.#hide(item) : this.json(item, depth + 1),
      ]),
    )
  }

  #hide(secret: unknown): string {
    const text = typeof secret === 'string' ? secret.replace(/^["']|["']$/g, '') : ''
    if (text.length >= MIN_TRACED_LENGTH && this.#secrets.length < MAX_TRACED)
      this.#secrets.push(text)
    return HIDDEN
  }
}

function isSecretFlag(item: unknown): boolean {
  return typeof item === 'string' && /^-[\w.-]+$/.test(item) && SENSITIVE_KEY.test(item)
}
