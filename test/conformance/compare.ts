/** One way in which an answer is not Flink's. `at` is a path such as `.vertices[].name`. */
export interface Difference {
  readonly at: string
  readonly kind: 'value' | 'type' | 'missing' | 'extra' | 'length' | 'order' | 'duration'
  readonly flink: any
  readonly ours: any
}

/** Lists whose items are paired by what they are, and not by their place. */
const IDENTITY: readonly [RegExp, (item: any) => unknown][] = [
  [/^$/, (item) => item.id ?? item.key],
  [/^\.history$/, (item) => `${item.status} ${item.checkpoint_type} ${item.savepointFormat}`],
  [/^\.taskmanagers$/, (item) => item['taskmanager-id'] ?? item.id],
  [/^\.files$/, (item) => item.id],
  [/^\.jobs$/, (item) => item.id ?? item.jid],
]

const typeOf = (value: unknown) =>
  value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value

function* compareLists(flink: unknown[], ours: unknown[], at: string): Generator<Difference> {
  const identity = IDENTITY.find(([pattern]) => pattern.test(at))?.[1]
  if (!identity) {
    if (flink.length !== ours.length)
      yield { at, kind: 'length', flink: flink.length, ours: ours.length }
    for (let index = 0; index < Math.min(flink.length, ours.length); index++) {
      yield* compare(flink[index], ours[index], `${at}[]`)
    }
    return
  }
  const unpaired = new Set(ours)
  const twins: unknown[] = []
  for (const item of flink) {
    const twin = [...unpaired].find((other) => identity(other) === identity(item))
    if (unpaired.delete(twin)) {
      twins.push(twin)
      yield* compare(item, twin, `${at}[]`)
    } else yield { at: `${at}[${identity(item)}]`, kind: 'missing', flink: item, ours: undefined }
  }
  for (const item of unpaired)
    yield { at: `${at}[${identity(item)}]`, kind: 'extra', flink: undefined, ours: item }
  const paired = ours.filter((item) => !unpaired.has(item))
  if (paired.some((item, index) => item !== twins[index]))
    yield { at, kind: 'order', flink: twins.map(identity), ours: paired.map(identity) }
}

/** Every difference, however small. What may differ is for known-differences.ts to say. */
export function* compare(flink: any, ours: any, at = ''): Generator<Difference> {
  const type = typeOf(flink)
  if (type !== typeOf(ours)) {
    const kind = ours === undefined ? 'missing' : flink === undefined ? 'extra' : 'type'
    yield { at, kind, flink, ours }
  } else if (type === 'array') {
    yield* compareLists(flink, ours, at)
  } else if (type === 'object') {
    for (const key of new Set([...Object.keys(flink), ...Object.keys(ours)])) {
      yield* compare(flink[key], ours[key], `${at}.${key}`)
    }
  } else if (flink !== ours) {
    yield { at, kind: 'value', flink, ours }
  }
}
