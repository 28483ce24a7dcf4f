import type { OperatorDescriptor, WatermarkStrategy } from '../../streaming/program.js'
import type { Source } from '../../streaming/source.js'
import { resolveSource } from '../connectors/built-in.js'
import { type ResumableSource, resumption, type SourceInput } from '../connectors/resumable.js'
import { misuse } from '../operators/context.js'
import type { Operator } from '../operators/operator.js'
import { SOURCE_INPUT } from '../state/restored-state.js'

type Described = Extract<OperatorDescriptor, { kind: 'source' }>

function shareOf(splits: readonly unknown[], { info }: Operator): unknown[] {
  return splits.filter((_, index) => index % info.parallelism === info.subtaskIndex)
}

/** One source of a job, shared by its subtasks and their attempts. */
export class SharedSource {
  readonly watermarks: WatermarkStrategy<unknown> | undefined
  readonly #described: Described['source']
  #source: Promise<Source<unknown>> | undefined
  #builtIn: ResumableSource<unknown> | undefined
  #start: { readonly key: string; readonly made: Promise<unknown> } | undefined

  constructor({ source, watermarks }: Described) {
    this.watermarks = watermarks
    this.#described = source
  }

  resolve(): Promise<Source<unknown>> {
    this.#source ??= resolveSource(this.#described).then((source) => {
      if ('builtIn' in this.#described) this.#builtIn = source as ResumableSource<unknown>
      return source
    })
    return this.#source
  }

  /** What a snapshot stores beside the splits. */
  input(): SourceInput | undefined {
    return this.#builtIn?.input()
  }

  /** Those of a subtask that starts without state. */
  async splits(head: Operator): Promise<unknown[]> {
    const { parallelism } = head.info
    const splits = await this.#once(`${parallelism}`, async () =>
      (await this.resolve()).createSplits(parallelism),
    )
    if (Array.isArray(splits)) return shareOf(splits, head)
    throw misuse(head, 'needs createSplits to return an array.')
  }

  /** Those of a subtask that has restored these. */
  async resume(head: Operator, restored: readonly unknown[]): Promise<readonly unknown[]> {
    const source = await this.resolve()
    const [before] = head.state.listSlot<SourceInput>(SOURCE_INPUT).get()
    const { added, adopt } = await this.#once(
      `${head.info.parallelism} from ${head.task.restoredCheckpointId}`,
      () => resumption(source, { builtIn: 'builtIn' in this.#described, before }, head.info),
    )
    return [...restored.map((split) => adopt(split)), ...shareOf(added, head)]
  }

  /** A region that restarts must be dealt from the same splits as those that kept running. */
  #once<T>(key: string, make: () => Promise<T>): Promise<T> {
    if (this.#start?.key !== key) {
      const start = { key, made: make() }
      this.#start = start
      start.made.catch(() => {
        if (this.#start === start) this.#start = undefined
      })
    }
    return this.#start.made as Promise<T>
  }
}
