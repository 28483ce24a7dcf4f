import type { OutputStream, RuntimeEvent } from './protocol.js'

type OutputEvent = Extract<RuntimeEvent, { type: OutputStream }>

/** The way from the print and collect sinks to whoever reads them, who may ask for a pause. */
export class ClientOutput {
  /** How many sinks and other ends the job's graph has. */
  readonly branches: number
  readonly #emit: (event: RuntimeEvent) => void
  readonly #pauses = new Map<OutputStream, { readonly over: Promise<void>; end(): void }>()
  #confirmed = { epoch: '', sequence: -1 }

  constructor(emit: (event: RuntimeEvent) => void, { branches }: { readonly branches: number }) {
    this.branches = branches
    this.#emit = emit
  }

  /** Always sends. The sink must wait for the promise, if there is one, before it sends more. */
  send(event: OutputEvent): Promise<void> | undefined {
    this.#emit(event)
    return this.#pauses.get(event.type)?.over
  }

  confirm({ epoch, sequence }: { readonly epoch: string; readonly sequence: number }): void {
    this.#confirmed = { epoch, sequence: Math.max(sequence, this.firstUnread(epoch) - 1) }
  }

  /** The sequence number of the first collected chunk that the reader is not known to have. */
  firstUnread(epoch: string): number {
    return this.#confirmed.epoch === epoch ? this.#confirmed.sequence + 1 : 0
  }

  setPaused(stream: OutputStream, paused: boolean): void {
    if (!paused) {
      this.#pauses.get(stream)?.end()
      this.#pauses.delete(stream)
    } else if (!this.#pauses.has(stream)) {
      let end = (): void => {}
      const over = new Promise<void>((resolve) => {
        end = resolve
      })
      this.#pauses.set(stream, { over, end })
    }
  }
}
