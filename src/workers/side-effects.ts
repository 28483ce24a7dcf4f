// A module's top level runs again in the job's process, and under `plan` and `check`. What it did to
// files the first time must not happen again: it may have cleared a folder that now holds records.
import childProcess from 'node:child_process'
import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { InvalidInputError, toThrowable } from '../core/errors.js'
import { userFrames } from '../core/user-frames.js'

/** These give their caller nothing that it needs, so they can be left out. */
const FILE_CHANGES = (
  'appendFile chmod chown copyFile cp lchmod lchown link lutimes mkdir rename rm rmdir symlink ' +
  'truncate unlink utimes writeFile'
).split(' ')
const FILE_CREATIONS = ['createWriteStream', 'mkdtemp', 'mkdtempDisposable', 'open']
const PROCESS_STARTS = ['exec', 'execFile', 'fork', 'spawn']
const DELETION = /^(rm|rmdir|unlink)(Sync)?$/
const END_EVENTS = new Set(['exit', 'uncaughtException', 'SIGHUP', 'SIGINT', 'SIGTERM'])
const FILE_CALLS_TIMEOUT_MS = 30_000

interface Call {
  readonly name: string
  run(): unknown
  /** Answers as a success. Absent if the caller needs what only the real call can give. */
  readonly skip: (() => unknown) | undefined
}

type Pretend = (args: unknown[]) => unknown

const returning: Pretend = () => undefined
const resolving: Pretend = async () => undefined
const callingBack: Pretend = (args) => process.nextTick(args.at(-1) as () => void, null)

function opensToRead(name: string, [, flags]: unknown[]): boolean {
  if (name !== 'open') return false
  const { O_WRONLY, O_RDWR, O_CREAT, O_TRUNC } = fs.constants
  if (typeof flags === 'number') return (flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC)) === 0
  return typeof flags !== 'string' || !/[wa+]/.test(flags)
}

/**
 * Hands such calls to `handle` until the result is called. The wrappers stay, as the module's
 * functions hold on to them.
 */
function intercept(handle: (call: Call) => unknown): () => void {
  let active = true
  const wrap = (owner: object, name: string, suffix: string, pretend?: Pretend): void => {
    const original: unknown = Reflect.get(owner, name + suffix)
    if (typeof original !== 'function') return
    const apply = (_: unknown, self: unknown, args: unknown[]): unknown => {
      const run = (): unknown => Reflect.apply(original, self, args)
      if (!active || opensToRead(name, args)) return run()
      return handle({ name: name + suffix, run, skip: pretend && (() => pretend(args)) })
    }
    Reflect.set(owner, name + suffix, new Proxy(original, { apply }))
  }
  for (const name of [...FILE_CHANGES, ...FILE_CREATIONS]) {
    const skippable = FILE_CHANGES.includes(name)
    wrap(fs, name, '', skippable ? callingBack : undefined)
    wrap(fs, name, 'Sync', skippable ? returning : undefined)
    wrap(fs.promises, name, '', skippable ? resolving : undefined)
  }
  for (const name of PROCESS_STARTS) {
    for (const suffix of ['', 'Sync']) wrap(childProcess, name, suffix)
  }
  // `promisify(execFile)` goes past the module's exports.
  wrap(childProcess.ChildProcess.prototype, 'spawn', '')
  syncBuiltinESMExports()
  return () => {
    active = false
  }
}

function refusal(name: string): InvalidInputError {
  return new InvalidInputError(
    `The module calls ${name}() before execute(). Its top level runs again on a server, after every crash too, and under plan and check, where that call can neither be repeated safely nor left out. ` +
      "Do it before the command and pass the result as an argument, or move it into a function of the job, such as a sink's createWriter." +
      userFrames(toThrowable(new Error())),
  )
}

/** For a first run. The result ends the watch, and gives the first call that a second would refuse. */
export function watchSideEffects(): () => InvalidInputError | undefined {
  let first: InvalidInputError | undefined
  let depth = 0
  const stop = intercept(({ name, run, skip }) => {
    // Node's own `writeFile` calls `open`.
    if (!skip && depth === 0) first ??= refusal(name)
    depth++
    try {
      return run()
    } finally {
      depth--
    }
  })
  return () => {
    stop()
    return first
  }
}

/** Until no call of `node:fs` is under way, so that the calls which follow on those are made. */
async function fileCallsEnded(): Promise<void> {
  const isBusy = (): boolean =>
    process.getActiveResourcesInfo().some((name) => /^(FSReq|CloseReq)/.test(name))
  const deadline = performance.now() + FILE_CALLS_TIMEOUT_MS
  for (await nextTurn(); isBusy(); await nextTurn()) {
    if (performance.now() < deadline) continue
    throw new InvalidInputError(
      `The module's top level still works on files ${FILE_CALLS_TIMEOUT_MS / 1000} s after execute(), so its file changes cannot be told from the job's. Await that work before execute(), or move it into a function of the job.`,
    )
  }
}

interface Suppression {
  readonly skipped: ReadonlySet<string>
  /** The job's functions may change files once this has resolved. */
  end(): Promise<void>
}

/** For a second run. File changes are left out, and the other calls throw. */
export function suppressSideEffects(): Suppression {
  const skipped = new Set<string>()
  let topLevel = true
  let ending = 0
  intercept(({ name, run, skip }) => {
    if (!topLevel && !(ending > 0 && DELETION.test(name))) return run()
    if (!skip) throw refusal(name)
    skipped.add(name)
    return skip()
  })
  // A module tidies up when its command ends, but this process may end while the job goes on.
  process.emit = new Proxy(process.emit, {
    apply(emit, self, args): unknown {
      const step = END_EVENTS.has(args[0]) ? 1 : 0
      ending += step
      try {
        return Reflect.apply(emit, self, args)
      } finally {
        ending -= step
      }
    },
  })
  const end = async (): Promise<void> => {
    await fileCallsEnded()
    topLevel = false
  }
  return { skipped, end }
}
