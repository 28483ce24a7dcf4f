import { createHash } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { MAX_TIMER_MS } from '../../core/arguments.js'
import type {
  CollectionOptions,
  GeneratorOptions,
  SequenceOptions,
} from '../../streaming/built-in-sources.js'
import { encodeValue } from '../../streaming/data/encoder.js'
import type { SourceBatch, SourceContext } from '../../streaming/source.js'
import { UnrecoverableError } from '../unrecoverable.js'
import {
  anotherKind,
  inputOfKind,
  ownInput,
  type ResumableSource,
  type SourceInfo,
  type SourceInput,
  START_OVER,
} from './resumable.js'

/** The numbers `next`, `next + step`, ... up to and including `last`. */
interface Range {
  readonly next: number
  readonly last: number
  readonly step: number
}

/** The shortest pause of a limited generator; at high rates each batch covers this long. */
const PACE_MS = 5
/** After a stall, a limited generator makes up for at most this long. */
const CATCH_UP_MS = 1000

/** Runs of nearly equal length, in order. */
function runs(from: number, to: number, parts: number): Range[] {
  const total = BigInt(to) - BigInt(from) + 1n
  const start = (part: number): bigint => BigInt(from) + (total * BigInt(part)) / BigInt(parts)
  return Array.from({ length: parts }, (_, part) => ({
    next: Number(start(part)),
    last: Number(start(part + 1) - 1n),
    step: 1,
  })).filter(({ next, last }) => next <= last)
}

function take<T>(range: Range, most: number, make: (index: number) => T): SourceBatch<T, Range> {
  const { last, step } = range
  const records = new Array<T>(Math.min(most, Math.floor((last - range.next) / step) + 1))
  let { next } = range
  for (let index = 0; index < records.length; index++, next += step) records[index] = make(next)
  return { records, rest: { next, last, step } }
}

function* readRange<T>(
  range: Range,
  context: SourceContext,
  make: (index: number) => T,
): Generator<SourceBatch<T, Range>> {
  for (let rest = range; rest.next <= rest.last; ) {
    const batch = take(rest, context.batchSize, make)
    rest = batch.rest
    yield batch
  }
}

async function* readPaced<T>(
  range: Range,
  context: SourceContext,
  make: (index: number) => T,
  gapMs: number,
): AsyncGenerator<SourceBatch<T, Range>> {
  let due = performance.now()
  for (let rest = range; rest.next <= rest.last; ) {
    const now = performance.now()
    if (now < due) {
      const pause = Math.min(Math.max(due - now, PACE_MS), MAX_TIMER_MS)
      await sleep(pause, undefined, { signal: context.signal })
      continue
    }
    due = Math.max(due, now - CATCH_UP_MS)
    const batch = take(rest, Math.min(context.batchSize, Math.floor((now - due) / gapMs) + 1), make)
    due += batch.records.length * gapMs
    rest = batch.rest
    yield batch
  }
}

/** Takes the numbers in turn, so that times computed from them advance together. */
function turns(from: number, last: number, step: number): Range[] {
  const length = Math.min(step, last - from + 1)
  return Array.from({ length }, (_, index) => ({ next: from + index, last, step }))
}

interface RangeInput extends SourceInput {
  readonly from: number
  readonly to: number
  readonly sha256: string | undefined
}

interface RangeSourceOptions extends Pick<ResumableSource<Range>, 'bounded' | 'read'> {
  readonly kind: string
  readonly from: number
  readonly to: number
  divide(from: number, to: number, parts: number): Range[]
  /** Of the records up to this one, if they do not follow from their numbers. */
  digest?(to: number): string
}

/** A restored one goes on to today's end, whether that is earlier or later than it was. */
function rangeSource(options: RangeSourceOptions): ResumableSource<Range> {
  const { kind, from, to, divide, digest, bounded, read } = options
  let input: RangeInput | undefined
  const refuse = ({ operatorName }: SourceInfo, how: string): never => {
    throw new UnrecoverableError(
      `The state of "${operatorName}" is of a ${kind} ${how}, so going on would repeat or skip records. ${START_OVER}`,
    )
  }
  return {
    bounded,
    read,
    createSplits: (parallelism) => divide(from, to, parallelism),
    input() {
      input ??= { ...inputOfKind(kind), from, to, sha256: digest?.(to) }
      return input
    },
    resume(stored, task) {
      const before = ownInput<RangeInput>(stored, kind, task)
      if (before && before.from !== from) refuse(task, `that starts at ${before.from}`)
      if (before && before.sha256 !== digest?.(before.to)) refuse(task, 'with other records')
      return {
        added: before && before.to < to ? divide(before.to + 1, to, task.parallelism) : [],
        adopt(split) {
          const parts = [split?.next, split?.last, split?.step]
          if (!parts.every((part) => typeof part === 'number')) throw anotherKind(task)
          if (digest && split.last > to) refuse(task, `with at least ${split.last + 1} records`)
          return { ...split, last: Math.min(split.last, to) }
        },
      }
    },
  }
}

export function sequenceSource({ from, to }: SequenceOptions): ResumableSource<Range> {
  return rangeSource({
    kind: 'sequence',
    from,
    to,
    bounded: true,
    divide: runs,
    read: (range, context) => readRange(range, context, (index) => index),
  })
}

export function collectionSource({ items }: CollectionOptions): ResumableSource<Range> {
  return rangeSource({
    kind: 'collection',
    from: 0,
    to: items.length - 1,
    bounded: true,
    divide: runs,
    digest: (to) =>
      createHash('sha256')
        .update(encodeValue(items.slice(0, to + 1)))
        .digest('base64'),
    read: (range, context) => readRange(range, context, (index) => items[index]),
  })
}

export function generatorSource(options: GeneratorOptions): ResumableSource<Range> {
  const { generate, count = Number.POSITIVE_INFINITY, recordsPerSecond } = options
  return rangeSource({
    kind: 'generator',
    from: 0,
    to: count - 1,
    // Its splits are read side by side even when they end.
    bounded: false,
    divide: turns,
    read: (range, context) =>
      recordsPerSecond === undefined || recordsPerSecond === Number.POSITIVE_INFINITY
        ? readRange(range, context, generate)
        : readPaced(range, context, generate, (1000 * range.step) / recordsPerSecond),
  })
}
