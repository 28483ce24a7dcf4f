import { dirname } from 'node:path'
import { call, errorCode, type Io, runNow, unlessMissing } from './io.js'

export function makeFolder(path: string, mode?: number): void {
  runNow(makingFolder(path, mode))
}

/**
 * As `mkdir -p`. Node's `recursive` option spins for ever where a folder exists and answers ENOENT
 * to a new child, as `/proc` does. Returns whether the folder is new.
 */
export function* makingFolder(path: string, mode = 0o777): Io<boolean> {
  try {
    return yield* makeOne(path, mode)
  } catch (error) {
    if (errorCode(error) !== 'ENOENT' || dirname(path) === path) throw error
    yield* makingFolder(dirname(path), mode)
    return yield* makeOne(path, mode)
  }
}

export function* isFolder(path: string): Io<boolean> {
  return (yield* unlessMissing(call('stat', path)))?.isDirectory() ?? false
}

function* makeOne(path: string, mode: number): Io<boolean> {
  try {
    yield* call('mkdir', path, mode)
    return true
  } catch (error) {
    if (!(yield* isFolder(path))) throw error
    return false
  }
}
