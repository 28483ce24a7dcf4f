import fs from 'node:fs'

/**
 * Work on files, written once and run in either of two ways: `runLater` leaves the event loop free,
 * and `runNow` waits in place, for a command, a start-up or a manual clock.
 */
export type Io<T> = Generator<Step, T, Result<unknown>>

export type Result<T> = { readonly value: T } | { readonly error: unknown }

type Step =
  | { readonly call: keyof Returns; readonly args: readonly unknown[] }
  | { readonly sync: readonly SyncTarget[] }
  | { readonly all: readonly Io<unknown>[] }

/**
 * The functions of `node:fs` that work may call. A file that was only read, or has been synced, is
 * closed in place: that needs nothing of the disk, and saves a savepoint's cycle 0.5 ms of 20.
 */
interface Returns {
  open: number
  read: number
  readFile: Buffer
  readdir: string[]
  stat: fs.Stats
  lstat: fs.Stats
  fstat: fs.Stats
  fsync: undefined
  mkdir: undefined
  rename: undefined
  rm: undefined
  rmdir: undefined
  unlink: undefined
  writeFile: undefined
}

interface SyncTarget {
  readonly path: string
  readonly isFolder: boolean
}

/** Bounds the files that are open at once. */
const MAX_AT_ONCE = 32
/** Windows and some network file systems cannot sync a folder, and one above ours may be closed. */
const CANNOT_SYNC_FOLDER = ['EACCES', 'EBADF', 'EINVAL', 'EISDIR', 'ENOTSUP', 'EPERM', 'EROFS']

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code
}

export function isMissing(error: unknown): boolean {
  return errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR'
}

function unwrap<T>(result: Result<unknown>): T {
  if ('error' in result) throw result.error
  return result.value as T
}

export function* call<Name extends keyof Returns>(
  name: Name,
  ...args: unknown[]
): Io<Returns[Name]> {
  return unwrap(yield { call: name, args })
}

/** Returns once the files' content and the folders' entries would survive a power cut. */
export function* sync({
  files = [],
  folders = [],
}: {
  files?: string[]
  folders?: string[]
}): Io<void> {
  const targets = [
    ...files.map((path) => ({ path, isFolder: false })),
    ...folders.map((path) => ({ path, isFolder: true })),
  ]
  unwrap(yield { sync: targets })
}

export function* attempt<T>(work: Io<T>): Io<Result<T>> {
  try {
    return { value: yield* work }
  } catch (error) {
    return { error }
  }
}

/** Undefined if the file is not there. */
export function* unlessMissing<T>(work: Io<T>): Io<T | undefined> {
  const result = yield* attempt(work)
  return 'error' in result && isMissing(result.error) ? undefined : unwrap<T>(result)
}

/**
 * Does independent pieces of work side by side. Each goes as far as its next `sync`; then all that
 * they ask for is synced at once, and a folder that many name is synced once.
 */
export function* together<T>(pieces: readonly Io<T>[]): Io<Result<T>[]> {
  const results: Result<T>[] = []
  let going = pieces.map((piece, index) => ({ work: attempt(piece), index, input: NOTHING }))
  while (going.length > 0) {
    const stops = yield* all(going.map(({ work, input }) => untilSync(work, input)))
    const wanted = stops.flatMap((stop) => (stop.done ? [] : stop.value))
    const targets = [...new Map(wanted.map((target) => [target.path, target])).values()]
    const synced = yield* all(targets.map((target) => attempt(syncOne(target))))
    const outcomes = new Map(targets.map(({ path }, index) => [path, synced[index]]))
    going = going.flatMap((piece, position) => {
      const stop = stops[position] as (typeof stops)[number]
      if (stop.done) results[piece.index] = stop.value
      if (stop.done) return []
      const failed = stop.value.map(({ path }) => outcomes.get(path)).find((r) => r && 'error' in r)
      return { ...piece, input: failed ?? NOTHING }
    })
  }
  return results
}

/** For pieces that do not sync. Once all have ended, it throws the first error. */
export function* sideBySide(pieces: readonly Io<unknown>[]): Io<void> {
  for (const result of yield* all(pieces.map(attempt))) unwrap(result)
}

const NOTHING: Result<unknown> = { value: undefined }

/** For work that neither throws nor syncs. */
function* all<T>(pieces: readonly Io<T>[]): Io<T[]> {
  return unwrap(yield { all: pieces })
}

function* untilSync<T>(
  work: Io<T>,
  input: Result<unknown>,
): Io<IteratorResult<readonly SyncTarget[], T>> {
  for (let next = work.next(input); ; next = work.next(yield next.value)) {
    if (next.done) return next
    if ('sync' in next.value) return { done: false, value: next.value.sync }
  }
}

function* syncOne({ path, isFolder }: SyncTarget): Io<void> {
  try {
    const descriptor = yield* call('open', path, isFolder ? 'r' : 'r+')
    try {
      yield* call('fsync', descriptor)
    } finally {
      fs.closeSync(descriptor)
    }
  } catch (error) {
    if (!isFolder || !CANNOT_SYNC_FOLDER.includes(errorCode(error) ?? '')) throw error
  }
}

export function runNow<T>(work: Io<T>): T {
  for (let next = work.next(); ; next = work.next(stepNow(next.value)))
    if (next.done) return next.value
}

export async function runLater<T>(work: Io<T>): Promise<T> {
  for (let next = work.next(); ; next = work.next(await stepLater(next.value)))
    if (next.done) return next.value
}

function* syncAlone(step: Step): Io<Result<unknown>> {
  const ask = function* (): Io<void> {
    unwrap(yield step)
  }
  return (yield* together([ask()]))[0] ?? NOTHING
}

function stepNow(step: Step): Result<unknown> {
  if ('sync' in step) return runNow(syncAlone(step))
  if ('all' in step) return { value: step.all.map(runNow) }
  try {
    return { value: Reflect.apply(fs[`${step.call}Sync`], fs, step.args) }
  } catch (error) {
    return { error }
  }
}

async function stepLater(step: Step): Promise<Result<unknown>> {
  if ('sync' in step) return runLater(syncAlone(step))
  if ('all' in step) {
    const value: unknown[] = []
    const waiting = step.all.entries()
    const work = async (): Promise<void> => {
      for (const [index, piece] of waiting) value[index] = await runLater(piece)
    }
    await Promise.all(step.all.slice(0, MAX_AT_ONCE).map(work))
    return { value }
  }
  return new Promise<Result<unknown>>((resolve) => {
    const done = (error: unknown, value: unknown): void => resolve(error ? { error } : { value })
    Reflect.apply(fs[step.call], fs, [...step.args, done])
  }).catch((error: unknown) => ({ error }))
}

/** Opens a regular file for `read`. A pipe or a device would never answer, and is refused. */
export function* withFile<T>(
  path: string,
  read: (descriptor: number, size: number) => Io<T>,
): Io<T> {
  const descriptor = yield* call('open', path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK)
  try {
    const stats = yield* call('fstat', descriptor)
    if (!stats.isFile()) throw new Error(`${path} is not a regular file`)
    return yield* read(descriptor, stats.size)
  } finally {
    fs.closeSync(descriptor)
  }
}
