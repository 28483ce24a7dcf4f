import type { TextFile } from './text-file.js'

/** For all together, unless there is no more than one for each subtask. */
const MAX_BYTES = 128 * 2 ** 20
const MAX_FILES = 100
/** Its reader may never come: the job may be cancelled, or the split dealt to another process. */
const KEEP_MS = 60_000

interface Kept {
  readonly file: TextFile
  readonly size: number
  readonly timer: NodeJS.Timeout
}

/** Gzip files that were unpacked to be split, so that their readers need not unpack them again. */
export class KeptTexts {
  readonly #kept = new Map<string, Kept>()

  /** Takes the open file over, and closes it if there is no room. */
  keep(file: TextFile, subtasks: number): void {
    this.take(file.path)?.close()
    const { size } = file.stat()
    const all = [...this.#kept.values()]
    const bytes = all.reduce((sum, kept) => sum + kept.size, size)
    if (all.length < subtasks || (all.length < MAX_FILES && bytes <= MAX_BYTES)) {
      const timer = setTimeout(() => this.take(file.path)?.close(), KEEP_MS).unref()
      this.#kept.set(file.path, { file, size, timer })
    } else file.close()
  }

  take(path: string): TextFile | undefined {
    const kept = this.#kept.get(path)
    this.#kept.delete(path)
    clearTimeout(kept?.timer)
    return kept?.file
  }
}
