import { mkdtempSync, realpathSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, join } from 'node:path'
import type { Duplex } from 'node:stream'
import { pathToFileURL } from 'node:url'
import { MAX_TIMER_MS } from '../core/arguments.js'
import { InvalidInputError } from '../core/errors.js'
import { packageFile } from '../core/package-file.js'
import { bridgeClasses } from './compile.js'
import type { FlinkHome } from './flink-home.js'
import { encodeFrame, type Frame, readFrames } from './frames.js'
import { type Exit, JavaProcess, type JavaProcessOptions, NO_LITTER } from './java-process.js'

interface JvmOptions extends Omit<JavaProcessOptions, 'scratch'> {
  readonly flink: FlinkHome
  /** One of the programs in `java/`. */
  readonly mainClass: string
  readonly javaOptions?: readonly string[]
}

/** The JVM gave no answer. It is of no further use. */
export class JvmSilentError extends Error {
  override readonly name = 'JvmSilentError'
  /** Undefined if it still ran when the time was up. */
  readonly exit: Exit | undefined
  readonly lastWords: string

  constructor(exit: Exit | undefined, lastWords: string) {
    const how = exit?.signal ? `was ended by ${exit.signal}` : `exited with code ${exit?.code}`
    super(`The JVM ${exit ? how : 'did not answer in time'}.${lastWords}`)
    this.exit = exit
    this.lastWords = lastWords
  }
}

/** A program of `java/` on the user's Flink, which sends `Message`s. Call `end()` when done. */
export class Jvm<Message> extends JavaProcess {
  readonly #line: Duplex
  readonly #frames: AsyncGenerator<Frame<Message>, void>

  static async start<Message>(options: JvmOptions): Promise<Jvm<Message>> {
    if (process.platform === 'win32')
      throw new InvalidInputError('Running Java needs Linux or macOS, as Flink does. Use WSL.')
    return new Jvm(options, await bridgeClasses(options.flink, options.signal))
  }

  private constructor(options: JvmOptions, classes: string) {
    const { flink, mainClass, javaOptions = [] } = options
    const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'flinklet-jvm-')))
    const args = [
      ...flink.javaOptions,
      NO_LITTER,
      '-XX:+UseSerialGC',
      `-XX:ErrorFile=${join(scratch, 'crash.log')}`,
      `-Djava.io.tmpdir=${scratch}`,
      `-Dlog4j.configurationFile=${pathToFileURL(packageFile('java/log4j2.properties'))}`,
      '-Dlog4j2.disableJmx=true',
      ...javaOptions,
      ...['-cp', [classes, flink.classPath].join(delimiter), mainClass],
    ]
    super(flink.javaCommand, args, { ...options, scratch })
    // A line that breaks is told by the exit that follows.
    this.#line = (this.child.stdio[3] as Duplex).on('error', () => {})
    this.#frames = readFrames(this.#line)
  }

  send(message: object, bytes?: Uint8Array): void {
    this.#line.write(encodeFrame(message, bytes))
  }

  /** The next frame. Throws `JvmSilentError` if none comes, or the signal's reason. */
  async receive(timeoutMs?: number): Promise<Frame<Message>> {
    let timer: NodeJS.Timeout | undefined
    const late = new Promise<never>((_, reject) => {
      if (timeoutMs === undefined) return
      const fail = (): void => reject(new JvmSilentError(undefined, this.lastWords()))
      timer = setTimeout(fail, Math.min(timeoutMs, MAX_TIMER_MS))
    })
    return Promise.race([this.#next(), late]).finally(() => clearTimeout(timer))
  }

  async #next(): Promise<Frame<Message>> {
    const next = await this.#frames.next().catch(() => undefined)
    if (next?.value) return next.value
    throw new JvmSilentError(await this.ended(), this.lastWords())
  }
}
