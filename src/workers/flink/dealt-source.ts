import { resolveSource } from '../../runtime/connectors/built-in.js'
import {
  type ResumableSource,
  resumption,
  type SourceInput,
} from '../../runtime/connectors/resumable.js'
import type { Behaviour } from '../../runtime/operators/behaviour.js'
import { misuse } from '../../runtime/operators/context.js'
import type { Operator } from '../../runtime/operators/operator.js'
import { SPLITS } from '../../runtime/state/restored-state.js'
import { SourceFeed } from '../../runtime/tasks/source-feed.js'
import { decodeValue } from '../../streaming/data/decoder.js'
import { encodeValue } from '../../streaming/data/encoder.js'
import type { OperatorDescriptor } from '../../streaming/program.js'
import type { Source } from '../../streaming/source.js'
import type { BeginCommand } from './protocol.js'

type Described = Extract<OperatorDescriptor, { kind: 'source' }>

/** One subtask of a source whose splits Flink's coordinator deals out. */
export class DealtSource {
  readonly feed: SourceFeed
  begun = false
  readonly #head: Operator
  readonly #builtIn: boolean
  readonly #source: Promise<Source<unknown>>
  readonly #open: Behaviour['open']
  #splits: unknown[] = []

  constructor(head: Operator, { source, watermarks }: Described, wake: () => void) {
    this.#head = head
    this.#builtIn = 'builtIn' in source
    this.#source = resolveSource(source)
    const splits = async (): Promise<unknown[]> => this.#splits
    this.feed = new SourceFeed(
      { wake, awaits: () => false },
      { watermarks, resolve: () => this.#source, input: () => undefined, splits, resume: splits },
    )
    this.feed.attach(head)
    // The rest of the chain is opened at once, and the source when it has its splits.
    const { open, ...behaviour } = head.behaviour
    this.#open = open
    head.behaviour = behaviour
  }

  /** The input, and its splits that the snapshot does not have. */
  async survey(before: Uint8Array): Promise<{ input: Uint8Array; splits: Uint8Array[] }> {
    const { info, state } = this.#head
    const source = await this.#source
    const splits = await (before.length === 0
      ? source.createSplits(info.parallelism)
      : (await this.#resume(before)).added)
    if (!Array.isArray(splits)) throw misuse(this.#head, 'needs createSplits to return an array.')
    return {
      input: encodeValue(this.#builtIn ? (source as ResumableSource<unknown>).input() : undefined),
      splits: splits.map((split) => encodeValue(state.admit(SPLITS, split))),
    }
  }

  async begin({ input, before: [before = input], held, dealt }: BeginCommand): Promise<void> {
    const adopt = held.length > 0 ? (await this.#resume(before)).adopt : undefined
    this.#splits = [...held.map((split) => adopt?.(decodeValue(split))), ...dealt.map(decodeValue)]
    // All subtasks go by the input as one of them has seen it.
    await this.#resume(input)
    await this.#open?.()
    this.begun = true
  }

  async #resume(input: Uint8Array): ReturnType<typeof resumption> {
    const before = decodeValue(input) as SourceInput | undefined
    return resumption(await this.#source, { builtIn: this.#builtIn, before }, this.#head.info)
  }
}
