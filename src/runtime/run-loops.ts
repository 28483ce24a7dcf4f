import type { Run } from './operators/behaviour.js'
import type { Operator } from './operators/operator.js'
import { generate, type Specialised } from './shapes.js'
import type { KeyId } from './state/keys.js'

// V8 inlines a call only where it has seen one callee. In a loop that all operators share it sees
// them all, so a busy operator gets a copy, made from the loop's text. These loops must therefore
// use nothing but their arguments.

const BUSY_AFTER_RECORDS = 4096

type Apply<Context> = (record: unknown, context: Context) => unknown

/** Replaces each record with a copy of what `map` makes of it. */
export function mapLoop<Context>(
  operator: Operator,
  { values, keys }: Run,
  map: Apply<Context>,
  context: Context,
): void {
  const { outputs } = operator
  const copy = outputs.copier.special
  for (let index = 0; index < values.length; index++) {
    operator.key = keys?.[index]
    const made = map(values[index], context)
    const copied = typeof made === 'object' && made !== null ? copy(made) : undefined
    values[index] = copied ?? outputs.isolate(made)
  }
}

/** Copies of the records that `predicate` keeps. */
export function filterLoop<Context>(
  operator: Operator,
  { values, keys }: Run,
  predicate: Apply<Context>,
  context: Context,
  check: (verdict: unknown) => void,
): unknown[] {
  const kept: unknown[] = []
  for (let index = 0; index < values.length; index++) {
    operator.key = keys?.[index]
    const verdict = predicate(values[index], context)
    if (!verdict) continue
    if (verdict !== true) check(verdict)
    kept.push(operator.outputs.isolate(values[index]))
  }
  return kept
}

export function sizeLoop(values: readonly unknown[], sizer: Specialised<number>): number {
  const size = sizer.special
  let bytes = 0
  for (let index = 0; index < values.length; index++) {
    const value = values[index]
    const known = typeof value === 'object' && value !== null ? size(value) : undefined
    bytes += known ?? sizer.apply(value)
  }
  return bytes
}

export function keyLoop(
  values: readonly unknown[],
  select: (record: unknown) => unknown,
  idOf: (key: unknown, owner: string) => KeyId,
  owner: string,
): KeyId[] {
  const keys = new Array<KeyId>(values.length)
  for (let index = 0; index < values.length; index++) {
    keys[index] = idOf(select(values[index]), owner)
  }
  return keys
}

/**
 * Gives the loop for a run of so many records.
 * @param site V8 compiles equal texts once, so the subtasks of one site share their copy.
 */
export function loopAt<Loop>(site: string, loop: Loop): (records: number) => Loop {
  let seen = 0
  let own: Loop | undefined
  return (records) => {
    if (own) return own
    seen += records
    if (seen >= BUSY_AFTER_RECORDS)
      own = generate<Loop>({}, `${JSON.stringify(site)}; return ${loop}`) ?? loop
    return loop
  }
}
