import { copyRecord } from '../../streaming/data/copy.js'
import type { Collector } from '../../streaming/functions.js'
import type { JoinRecord, WindowDescriptor, WindowJoin } from '../../streaming/program.js'
import type { Pane, PaneTable } from '../state/backend.js'
import type { KeyId } from '../state/keys.js'
import { createCollector, createContext, emitAll, type FunctionContext } from './context.js'
import type { Operator } from './operator.js'
import { type Contents, WINDOW_STATE, windowStateType } from './window-contents.js'

export const GLOBAL_WINDOW = { start: Number.MIN_SAFE_INTEGER, end: Number.MAX_SAFE_INTEGER }

/** The current key's windows, and the way from one to its results. */
export class OpenWindows {
  readonly contents: Contents
  readonly eventTime: boolean
  readonly latenessMs: number
  readonly #operator: Operator
  readonly #descriptor: WindowDescriptor
  readonly #panes: PaneTable
  readonly #context: FunctionContext
  readonly #out: Collector<unknown>

  constructor(operator: Operator, descriptor: WindowDescriptor, contents: Contents) {
    this.#operator = operator
    this.#descriptor = descriptor
    this.contents = contents
    this.#panes = operator.state.backend.panes(
      { name: WINDOW_STATE, type: windowStateType(descriptor) },
      contents.unchecked ? (value) => operator.state.admit(WINDOW_STATE, value) : undefined,
    )
    this.#context = createContext(operator)
    this.#out = createCollector(operator)
    this.eventTime = descriptor.assigner.time === 'EVENT_TIME'
    this.latenessMs = this.eventTime ? descriptor.allowedLatenessMs : 0
  }

  get key(): KeyId {
    return this.#operator.key as KeyId
  }

  /** The first that ends at `end` or later. */
  from(end: number): Pane | undefined {
    return this.#panes.from(this.key, end)
  }

  endingAt(end: number): Pane | undefined {
    const pane = this.from(end)
    return pane?.end === end ? pane : undefined
  }

  add(pane: Pane): void {
    this.#panes.add(this.key, pane)
  }

  update(pane: Pane): void {
    this.#panes.update(this.key, pane)
  }

  /** Its value lives on in another. */
  remove(pane: Pane): void {
    this.#panes.delete(this.key, pane)
  }

  drop(pane: Pane): void {
    this.contents.drop?.(pane.value)
    this.remove(pane)
  }

  hasPassed(time: number): boolean {
    return this.eventTime && time <= this.#operator.currentWatermark
  }

  fire({ start, end, value }: Pane): void {
    const operator = this.#operator
    const { result, process, join } = this.#descriptor
    const contents = this.contents.result(value)
    // Flink stamps a global window's result with the end of time, which no later window can hold.
    operator.timestamp = end === GLOBAL_WINDOW.end ? undefined : end - 1
    this.#context.window = { start, end }
    if (join) this.#join(join, contents as JoinRecord[])
    else if (process) emitAll(operator, process(contents, this.#context, this.#out))
    else operator.emit(result ? result(contents, this.#context) : contents)
  }

  #join(join: WindowJoin, records: readonly JoinRecord[]): void {
    const sides: [unknown[], unknown[]] = [[], []]
    for (const [, side, record] of records) sides[side].push(record)
    const [lefts, rights] = sides
    if (join.kind === 'coGroup') {
      emitAll(this.#operator, join.apply(lefts, rights, this.#context, this.#out))
      return
    }
    for (const left of lefts) {
      for (const right of rights) {
        this.#operator.emit(join.apply(copyRecord(left), copyRecord(right), this.#context))
      }
    }
  }
}
