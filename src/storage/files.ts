import { basename, dirname, join } from 'node:path'
import { FlinkError, messageOf, type SerializedThrowable, throwable } from '../core/errors.js'
import { attempt, call, type Io, runNow, sync, unlessMissing } from '../core/io.js'

export const IO_EXCEPTION = 'java.io.IOException'
export const IN_PROGRESS = '.inprogress'

/** An `IOException` that says what was being done, caused by what went wrong. */
export function ioError(message: string, error?: unknown): FlinkError {
  return new FlinkError(
    throwable(IO_EXCEPTION, message, error === undefined ? undefined : asCause(error)),
  )
}

function asCause(error: unknown): SerializedThrowable {
  return error instanceof FlinkError ? error.throwable : throwable(IO_EXCEPTION, messageOf(error))
}

/** Where a file or folder is built before it is renamed into place. */
export function inProgressPath(path: string): string {
  return join(dirname(path), `.${basename(path)}${IN_PROGRESS}`)
}

interface WriteOptions {
  readonly mode?: number
  /** False saves the wait for the disk: the write then survives a kill, and maybe not a power cut. */
  readonly sync?: boolean
}

export function replaceFile(path: string, content: string, options?: WriteOptions): void {
  runNow(replacingFile(path, content, options))
}

/** After a crash at any moment the file has its old content or its new one. */
export function* replacingFile(
  path: string,
  content: string,
  options: WriteOptions = {},
): Io<void> {
  const { mode = 0o666, sync: synced = true } = options
  const temporary = inProgressPath(path)
  yield* removeFile(temporary)
  try {
    // Exclusive, so that it never writes through a link.
    yield* call('writeFile', temporary, content, { flag: 'wx', mode })
    if (synced) yield* sync({ files: [temporary] })
    yield* call('rename', temporary, path)
  } catch (error) {
    yield* attempt(removeFile(temporary))
    throw error
  }
  if (synced) yield* sync({ folders: [dirname(path)] })
}

export function* removeFile(path: string): Io<void> {
  yield* unlessMissing(call('unlink', path))
}

/** Whatever else it holds stays. */
export function* removeIfEmpty(path: string): Io<void> {
  yield* attempt(call('rmdir', path))
}

export function* exists(path: string): Io<boolean> {
  return 'value' in (yield* attempt(call('stat', path)))
}

/** Any of them may be new, and a new folder survives a power cut only if its parent is synced. */
export function foldersAbove(path: string): string[] {
  const above = dirname(path)
  return above === path ? [] : [above, ...foldersAbove(above)]
}
