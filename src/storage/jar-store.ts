import { createHash, randomUUID } from 'node:crypto'
import * as fs from 'node:fs'
import { type FileHandle, open } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { messageOf } from '../core/errors.js'
import { isMissing } from '../core/io.js'
import type { Logger } from '../core/logger.js'
import { makeFolder } from '../core/make-folder.js'
import type { JobSubmission } from '../dispatcher/job-store.js'
import { ioError, replaceFile } from './files.js'
import { openRecord, type StoredFormat, sealRecord, sha256 } from './stored-json.js'

const JAR_FORMAT: StoredFormat = { format: 'flinklet-jar', version: 1 }
const GRAPH_FORMAT: StoredFormat = { format: 'flinklet-jar-graph', version: 1 }

/** How many distinct jars keep the graph that was last submitted with them. */
const MAX_REMEMBERED_GRAPHS = 1000

/** Most graphs are smaller, and a visit to the disk would add 2 ms to the 5 that an upload takes. */
export const MAX_HELD_BYTES = 64 * 2 ** 10

const UPLOAD = '.upload'
const JAR_RECORD = '.jar.json'
const GRAPH_RECORD = '.graph.json'

/** A file of a request, until it is kept or discarded. */
export interface ReceivedFile {
  /** As the caller named it, without folders. Never part of a path. */
  readonly name: string
  /** The bytes of a small file, or the path of a large one. */
  readonly content: Buffer | string
  readonly size: number
  readonly sha256: string
}

export interface StoredJar {
  /** Flink's `<uuid>_<name>`. */
  readonly id: string
  readonly name: string
  readonly uploaded: number
  readonly sha256: string
}

/** Uploaded jars, and by a jar's SHA-256 the graph that Flink's client last sent with it. */
export class JarStore {
  readonly #given: string | undefined
  readonly #logger: Logger
  #temporary: string | undefined
  /** Oldest first. */
  readonly #jars = new Map<string, StoredJar>()
  readonly #remembered = new Set<string>()
  /**
   * Without a folder, the latest graph is written only once another jar's takes its place here. A
   * test of one job then leaves the disk alone, and saves 0.7 ms an upload.
   */
  #unwritten: { sha256: string; submission: JobSubmission } | undefined

  /** Without a folder it makes a temporary one on first use. */
  constructor({ folder, logger }: { folder?: string | undefined; logger: Logger }) {
    this.#given = folder
    this.#logger = logger
    if (folder !== undefined && fs.existsSync(folder)) this.#recover(folder)
  }

  /** Holds a small file, and streams a large one to disk. If that fails, nothing of it is left. */
  async receive(name: string, content: AsyncIterable<Buffer>): Promise<ReceivedFile> {
    const hash = createHash('sha256')
    const held: Buffer[] = []
    let size = 0
    let path: string | undefined
    let output: FileHandle | undefined
    try {
      for await (const chunk of content) {
        held.push(chunk)
        hash.update(chunk)
        size += chunk.length
        if (size <= MAX_HELD_BYTES) continue
        path ??= join(this.#folder(), randomUUID() + UPLOAD)
        output ??= await open(path, 'wx')
        await output.appendFile(Buffer.concat(held.splice(0)))
      }
      await output?.close()
    } catch (error) {
      await output?.close().catch(() => {})
      if (path) fs.rmSync(path, { force: true })
      throw error
    }
    return { name, content: path ?? Buffer.concat(held), size, sha256: hash.digest('hex') }
  }

  /** Does nothing to a file that has been kept. */
  discard({ content }: ReceivedFile): void {
    if (typeof content === 'string') fs.rmSync(content, { force: true })
  }

  keep(file: ReceivedFile, uuid: string, uploaded: number): StoredJar {
    const jar = { id: `${uuid}_${file.name}`, name: file.name, uploaded, sha256: file.sha256 }
    const path = this.pathOf(jar)
    try {
      if (typeof file.content === 'string') fs.renameSync(file.content, path)
      else fs.writeFileSync(path, file.content)
      if (this.#given !== undefined) replaceFile(`${path}.json`, sealRecord(JAR_FORMAT, jar))
    } catch (error) {
      fs.rmSync(path, { force: true })
      throw ioError(`Could not store the jar ${file.name}.`, error)
    }
    this.#jars.set(jar.id, jar)
    return jar
  }

  find(id: string): StoredJar | undefined {
    return this.#jars.get(id)
  }

  /** The latest first. */
  list(): StoredJar[] {
    return [...this.#jars.values()].reverse()
  }

  pathOf({ id }: StoredJar): string {
    return join(this.#folder(), `${sha256(id)}.jar`)
  }

  remove(jar: StoredJar): void {
    const path = this.pathOf(jar)
    for (const file of [`${path}.json`, path]) fs.rmSync(file, { force: true })
    this.#jars.delete(jar.id)
  }

  rememberGraph(sha256: string, submission: JobSubmission): void {
    const previous = this.#unwritten
    if (previous && previous.sha256 !== sha256)
      this.#writeGraph(previous.sha256, previous.submission)
    if (this.#given === undefined) this.#unwritten = { sha256, submission }
    else this.#writeGraph(sha256, submission)
  }

  rememberedGraph(sha256: string): JobSubmission | undefined {
    if (this.#unwritten?.sha256 === sha256) return this.#unwritten.submission
    if (!this.#remembered.has(sha256)) return undefined
    try {
      return openRecord(fs.readFileSync(this.#graphPath(sha256)), GRAPH_FORMAT)
    } catch (error) {
      throw ioError('Could not read the graph that was last submitted with this jar.', error)
    }
  }

  /** Forgets every jar and graph. */
  clear(): void {
    this.#unwritten = undefined
    for (const jar of this.list()) this.remove(jar)
    for (const sha256 of this.#remembered) this.#forget(sha256)
  }

  close(): void {
    if (this.#temporary) fs.rmSync(this.#temporary, { recursive: true, force: true })
  }

  /** A failure is logged and no more: the job that brought the graph has been accepted. */
  #writeGraph(sha256: string, submission: JobSubmission): void {
    try {
      const options = { mode: 0o600, sync: this.#given !== undefined }
      replaceFile(this.#graphPath(sha256), sealRecord(GRAPH_FORMAT, submission), options)
      this.#remembered.delete(sha256)
      this.#remembered.add(sha256)
      const [oldest] = this.#remembered
      if (oldest && this.#remembered.size > MAX_REMEMBERED_GRAPHS) this.#forget(oldest)
    } catch (err) {
      this.#logger.error({ err }, "Could not store the graph of a job's jar")
    }
  }

  #forget(sha256: string): void {
    fs.rmSync(this.#graphPath(sha256), { force: true })
    this.#remembered.delete(sha256)
  }

  #graphPath(sha256: string): string {
    return join(this.#folder(), sha256 + GRAPH_RECORD)
  }

  #folder(): string {
    if (this.#given === undefined) {
      this.#temporary ??= fs.mkdtempSync(join(tmpdir(), 'flinklet-jars-'))
      return this.#temporary
    }
    makeFolder(this.#given)
    return this.#given
  }

  /** A record that cannot be read is left as it is, and stops no other. */
  #recover(folder: string): void {
    const jars: StoredJar[] = []
    const graphs: [sha256: string, writtenMs: number][] = []
    for (const name of fs.readdirSync(folder)) {
      const path = join(folder, name)
      try {
        if (name.endsWith(UPLOAD)) fs.rmSync(path)
        if (name.endsWith(JAR_RECORD)) jars.push(openRecord(fs.readFileSync(path), JAR_FORMAT))
        if (name.endsWith(GRAPH_RECORD))
          graphs.push([name.slice(0, -GRAPH_RECORD.length), fs.statSync(path).mtimeMs])
      } catch (error) {
        if (!isMissing(error))
          this.#logger.error({ path }, `Cannot read ${path}: ${messageOf(error)}.`)
      }
    }
    for (const jar of jars.sort((a, b) => a.uploaded - b.uploaded)) this.#jars.set(jar.id, jar)
    for (const [sha256] of graphs.sort((a, b) => a[1] - b[1])) this.#remembered.add(sha256)
  }
}
