import { createHash } from 'node:crypto'
import { mkdirSync, rmSync, statSync } from 'node:fs'
import { basename, delimiter, join } from 'node:path'
import type { OperatorState, StateFile } from '../../checkpoint/snapshot.js'
import {
  causeChain,
  headline,
  InvalidInputError,
  rootCause,
  type SerializedThrowable,
} from '../../core/errors.js'
import type { FlinkHome } from '../../jvm/flink-home.js'
import { DEFAULT_TIMEOUT_MS, flinkForJar } from '../../jvm/jar-program.js'
import { Jvm, JvmSilentError } from '../../jvm/jvm.js'
import type { Place } from '../../storage/paths.js'
import { type FoundSnapshot, METADATA } from '../../storage/read-snapshot.js'
import { cutShort, filesOf, isRemote } from '../snapshot/state-files.js'
import type { JavaSettings } from './settings.js'

type Answer =
  | { readonly type: 'copied'; readonly folder: string }
  | { readonly type: 'progress'; readonly bytes: number }
  | { readonly type: 'failed'; readonly failure: SerializedThrowable }

/** A file could not be copied. */
export class RemoteFileError extends InvalidInputError {
  /** Flink would not get it either, as against a store that cannot be reached from here. */
  readonly isDamage: boolean

  constructor(message: string, isDamage: boolean) {
    super(message)
    this.isDamage = isDamage
  }
}

/** Copies files of `s3://` and the like through the plugins of the user's Flink, in a JVM apart. */
export class RemoteFiles {
  readonly #settings: JavaSettings
  #jvm: Promise<Jvm<Answer>> | undefined
  /** The folder in which the copy of `_metadata` lies. */
  #copied: string | undefined
  /** Once set, nothing more is asked: a late answer would be taken for the next file's. */
  #silence: RemoteFileError | undefined

  constructor(settings: JavaSettings) {
    this.#settings = settings
  }

  /** Copies `_metadata` alone. */
  async snapshot(uri: string): Promise<Place> {
    const local = join((await this.#started()).scratch, 'snapshot')
    mkdirSync(local)
    const external = await this.#copy({ uri, within: METADATA, to: join(local, METADATA) })
    this.#copied = local
    return { scheme: uri.slice(0, uri.indexOf(':')), external, local }
  }

  /** Those of its files that `withFiles` would copy. */
  filesToCopy(state: OperatorState): StateFile[] {
    return filesOf(state).filter((file) => (file.relative ? this.#copied : isRemote(file.path)))
  }

  /** Where the files that `_metadata` names by URI will be. */
  async places({ snapshot }: FoundSnapshot): Promise<Record<string, string>> {
    const uris = snapshot.operators.flatMap(filesOf).filter(({ path }) => isRemote(path))
    if (uris.length === 0) return {}
    const { scratch } = await this.#started()
    return Object.fromEntries(uris.map((file) => [file.path, this.#placeOf(file, scratch)]))
  }

  /** One operator's files are here at a time. Throws `RemoteFileError`. */
  async withFiles<T>(
    found: FoundSnapshot,
    state: OperatorState,
    use: () => Promise<T>,
  ): Promise<T> {
    const copies: string[] = []
    try {
      for (const file of this.filesToCopy(state)) {
        const uri = file.relative ? `${found.folder.external}/${file.path}` : file.path
        const to = this.#placeOf(file, (await this.#started()).scratch)
        copies.push(to)
        await this.#copy({ uri, to })
        const { size } = statSync(to)
        if (size < file.size) throw new RemoteFileError(cutShort(uri, size, file), true)
      }
      return await use()
    } finally {
      for (const copy of copies) rmSync(copy, { force: true })
    }
  }

  async end(): Promise<void> {
    await (await this.#jvm?.catch(() => {}))?.end()
  }

  #placeOf({ path, relative }: StateFile, scratch: string): string {
    if (!relative) return join(scratch, createHash('sha256').update(path).digest('hex'))
    if (this.#copied && path === basename(path) && path !== '..') return join(this.#copied, path)
    throw new RemoteFileError(`${METADATA} names a file outside its folder: ${path}`, false)
  }

  #started(): Promise<Jvm<Answer>> {
    this.#jvm ??= this.#start(flinkForJar(this.#settings.flinkHome))
    return this.#jvm
  }

  async #start(flink: FlinkHome): Promise<Jvm<Answer>> {
    const { HADOOP_CLASSPATH, FLINK_PLUGINS_DIR } = process.env
    const classPath = [flink.classPath, HADOOP_CLASSPATH].filter(Boolean).join(delimiter)
    const jvm = await Jvm.start<Answer>({
      flink: { ...flink, classPath },
      mainClass: 'flinklet.snapshot.Fetch',
      env: { FLINK_PLUGINS_DIR: FLINK_PLUGINS_DIR || join(flink.home, 'plugins') },
      signal: this.#settings.signal,
    })
    const { configurationFolder } = flink
    jvm.send({ configurationFolder, configuration: this.#settings.configuration })
    return jvm
  }

  /** Returns the folder that the file came from. */
  async #copy(request: { uri: string; to: string; within?: string }): Promise<string> {
    const { onProgress, timeoutMs = DEFAULT_TIMEOUT_MS } = this.#settings
    const { uri } = request
    if (this.#silence) throw this.#silence
    const jvm = await this.#started()
    jvm.send(request)
    for (let bytes = 0; ; ) {
      onProgress?.({ step: 'copy', subject: uri, bytes })
      const { message } = await jvm.receive(timeoutMs).catch((error: unknown) => {
        if (!(error instanceof JvmSilentError)) throw error
        this.#silence = new RemoteFileError(`Cannot read ${uri}: ${error.message}`, false)
        throw this.#silence
      })
      if (message.type === 'copied') return message.folder
      if (message.type === 'failed') throw failedCopy(uri, message.failure)
      bytes = message.bytes
    }
  }
}

function failedCopy(uri: string, failure: SerializedThrowable): RemoteFileError {
  const chain = causeChain(failure)
  if (chain.some(({ className }) => /FileNotFound|NoSuchFile/.test(className)))
    return new RemoteFileError(`${uri} is missing: ${rootCause(failure).message}`, true)
  const noPlugin = chain.find(({ className }) => className.includes('UnsupportedFileSystemScheme'))
  const reason = noPlugin ? noPlugin.message : headline(rootCause(failure))
  return new RemoteFileError(`Cannot read ${uri}: ${reason}`, false)
}
