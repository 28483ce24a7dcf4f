/** A failure as plain data, in the shape of a Java exception: it is stored, sent and shown. */
export interface SerializedThrowable {
  /** Flink's class where Flink has one, else the name of the JavaScript error. */
  readonly className: string
  /** Empty where Java's would be null. */
  readonly message: string
  /** Frames of user code, without the leading `at `. */
  readonly frames?: readonly string[]
  readonly cause?: SerializedThrowable
  /** Only on `StopWithSavepointStoppingException`. */
  readonly savepointPath?: string
}

/** Throws a failure that has Flink's own class and words. */
export class FlinkError extends Error {
  override readonly name: string = 'FlinkError'
  readonly throwable: SerializedThrowable

  constructor(throwable: SerializedThrowable) {
    super(throwable.message)
    this.throwable = throwable
  }
}

/** The caller's fault: a 400 over HTTP and exit code 2 on the command line. */
export class InvalidInputError extends FlinkError {
  override readonly name: string = 'InvalidInputError'

  constructor(message: string, className = 'java.lang.IllegalArgumentException') {
    super({ className, message })
  }
}

export function throwable(
  className: string,
  message: string,
  cause?: SerializedThrowable,
): SerializedThrowable {
  return cause ? { className, message, cause } : { className, message }
}

/** Java's `new Wrapper(cause)`, whose message is the cause's first line. */
export function wrap(className: string, cause: SerializedThrowable): SerializedThrowable {
  return { className, message: headline(cause), cause }
}

export function completionException(cause: SerializedThrowable): SerializedThrowable {
  return wrap('java.util.concurrent.CompletionException', cause)
}

/** Java's `Throwable.toString()`. */
export function headline({ className, message }: SerializedThrowable): string {
  return message ? `${className}: ${message}` : className
}

/** The failure and its causes, outermost first. */
export function causeChain(failure: SerializedThrowable): SerializedThrowable[] {
  const chain: SerializedThrowable[] = []
  for (let link: SerializedThrowable | undefined = failure; link; link = link.cause)
    chain.push(link)
  return chain
}

export function rootCause(failure: SerializedThrowable): SerializedThrowable {
  return causeChain(failure).at(-1) ?? failure
}

/** As Java prints a stack trace. No Java frames are invented. */
export function stackTrace(failure: SerializedThrowable): string {
  return causeChain(failure)
    .map((link) => [headline(link), ...(link.frames ?? [])].join('\n\tat '))
    .join('\nCaused by: ')
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

const MAX_CAUSES = 16

/** Turns anything thrown into data. */
export function toThrowable(error: unknown, depth = 0): SerializedThrowable {
  if (error instanceof FlinkError) return error.throwable
  if (!(error instanceof Error)) return { className: 'Error', message: textOf(error) }
  const frames = textOf(error.stack)
    .split('\n')
    .flatMap((line) => /^\s+at (.*)/.exec(line)?.[1] ?? [])
  const hasCause = error.cause !== undefined && depth < MAX_CAUSES
  return {
    className: textOf(error.name),
    message: textOf(error.message),
    frames,
    ...(hasCause && { cause: toThrowable(error.cause, depth + 1) }),
  }
}

/** User code may throw anything, and `String` hides an object's fields or throws in turn. */
function textOf(value: unknown): string {
  try {
    const bare = typeof value === 'object' && (value?.toString ?? {}.toString) === {}.toString
    return bare ? JSON.stringify(value) : String(value)
  } catch {
    return 'an object that cannot be shown as text'
  }
}

/** For what only a bug in Flinklet can break. */
export function invariant(condition: unknown, message: string): asserts condition {
  if (!condition) throw new Error(`Invariant broken: ${message}`)
}

/** `items[index]`, for an index that is known to be in range. */
export function at<T>(items: ArrayLike<T>, index: number): T {
  const item = items[index]
  if (item === undefined) throw new Error(`Invariant broken: no item ${index} of ${items.length}`)
  return item
}
