/** A reading that takes longer is given up, so that the next can try. Actions may be held for good. */
const READ_TIMEOUT_MS = 15_000

/** Flink's errors are stack traces, of which a person wants the last cause's words. */
export function gist(trace: string): string {
  const [, cause = trace] = /.*\nCaused by: (.*)/s.exec(trace) ?? []
  return cause.replace(/^(\w+\.)+\w*(Exception|Error): /, '').replace(/\n(\tat |End of ).*/s, '')
}

/** `path` is relative, so that the page also works behind a proxy's prefix. */
export async function call<T>(method: string, path: string, body?: unknown): Promise<T> {
  const response = await fetch(path, {
    method,
    cache: 'no-store',
    headers: body === undefined ? {} : { 'content-type': 'application/json' },
    body: JSON.stringify(body),
    signal: method === 'GET' ? AbortSignal.timeout(READ_TIMEOUT_MS) : undefined,
  }).catch(() => {
    throw new Error('The server does not answer.')
  })
  const answer = await response.json().catch(() => undefined)
  if (response.ok && answer !== undefined) return answer
  throw new Error(gist(answer?.errors?.at(-1) ?? `The server answered ${response.status}.`))
}

export function get<T>(path: string, query: Record<string, string | number> = {}): Promise<T> {
  const search = new URLSearchParams(Object.entries(query).map(([key, value]) => [key, `${value}`]))
  return call('GET', search.size > 0 ? `${path}?${search}` : path)
}

/**
 * Gives the same Flink id for the same request. A browser repeats a request whose connection broke,
 * and so does a person, and under one id it takes effect once.
 */
export function idKeeper(): (request: unknown) => string {
  const ids = new Map<string, string>()
  return (request) => {
    const key = JSON.stringify(request)
    const bytes = crypto.getRandomValues(new Uint8Array(16))
    const id = ids.get(key) ?? Array.from(bytes, (n) => n.toString(16).padStart(2, '0')).join('')
    ids.set(key, id)
    return id
  }
}
