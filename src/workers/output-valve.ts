const UNSENT_LIMIT = 2 ** 20

/**
 * Pauses a stream of a job's output while the server asks for that, and while the channel to the
 * server is behind: Node would queue messages without limit.
 */
export class OutputValve {
  readonly #apply: (paused: boolean) => void
  #unsent = 0
  #asked = false

  constructor(apply: (paused: boolean) => void) {
    this.#apply = apply
  }

  ask(paused: boolean): void {
    this.#asked = paused
    this.#update()
  }

  async pass(size: number, sent: Promise<unknown>): Promise<void> {
    this.#unsent += size
    this.#update()
    await sent
    this.#unsent -= size
    this.#update()
  }

  #update(): void {
    this.#apply(this.#asked || this.#unsent > UNSENT_LIMIT)
  }
}
