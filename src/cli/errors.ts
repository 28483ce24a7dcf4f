import { JobRefusedError, RequestRefusedError } from '../client/errors.js'
import { FlinkError, headline, InvalidInputError, rootCause } from '../core/errors.js'
import { userFrames } from '../core/user-frames.js'
import { printError } from './print/terminal.js'

export const EXIT = { failure: 1, badInput: 2, unproven: 3, interrupted: 130 } as const

/** A failure that the user can act on: its message is printed without a stack trace. */
export class CommandError extends Error {
  override readonly name = 'CommandError'
  readonly exitCode: number

  constructor(message: string, exitCode: number = EXIT.failure) {
    super(message)
    this.exitCode = exitCode
  }
}

/** Prints what went wrong and returns the exit code. Only a bug shows a stack trace. */
export function reportError(error: unknown): number {
  printError(`error: ${describe(error)}`)
  if (error instanceof CommandError) return error.exitCode
  return isBadInput(error) ? EXIT.badInput : EXIT.failure
}

/** Whether the command found the fault itself or the cluster did. */
function isBadInput(error: unknown): boolean {
  if (error instanceof JobRefusedError) {
    // Flink also answers 400 when a jar's program fails, or its job cannot be restored.
    const failed = error.throwable.cause?.message.includes('Could not execute application')
    return !failed && [undefined, 400, 413].includes(error.httpStatus)
  }
  if (error instanceof RequestRefusedError) return error.httpStatus === 400
  return error instanceof InvalidInputError
}

function describe(error: unknown): string {
  if (!(error instanceof Error)) return String(error)
  if (error instanceof FlinkError) {
    const root = rootCause(error.throwable)
    const message = error.message.includes(root.message)
      ? error.message
      : `${error.message}\nCaused by: ${headline(root)}`
    // Java's frames say nothing to someone who ran a command; a job's own lines do.
    return root.className.includes('.') ? message : message + userFrames(root)
  }
  const expected = error instanceof CommandError || 'syscall' in error
  return expected ? error.message : (error.stack ?? error.message)
}
