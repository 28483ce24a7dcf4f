import type { ServerInfo } from '../api/dashboard.js'
import { messageOf } from '../core/errors.js'
import type { Child } from './dom.js'

const POLL_MS = 1000
/** Waiting this many times as long as a poll took keeps a huge job from hogging its server. */
const REST_FACTOR = 5
/** An answer that takes longer makes what the page shows doubtful. */
const LATE_MS = 3000

export interface Screen {
  readonly section: 'cluster' | 'job' | 'journal'
  title(): string
  load(): Promise<ServerInfo>
  view(server: ServerInfo): Child
}

/** Keeps one screen up to date. */
class Live {
  screen: Screen | undefined
  server: ServerInfo | undefined
  /** Why what is shown may be old: the last poll failed, or this one is late. */
  fault: string | undefined
  redraw: () => void = () => {}
  /** This page has submitted a job. */
  onSubmitted: () => void = () => {}
  #loading: Promise<void> = Promise.resolve()
  #queued: Promise<void> | undefined

  /** Settles once data that was read after this call is on the page. */
  refresh(): Promise<void> {
    this.#queued ??= this.#loading.then(() => {
      this.#queued = undefined
      this.#loading = this.#load()
      return this.#loading
    })
    return this.#queued
  }

  async poll(): Promise<never> {
    for (;;) {
      const start = performance.now()
      if (!document.hidden) await this.refresh()
      const restMs = this.fault
        ? 0
        : Math.min(10 * POLL_MS, REST_FACTOR * (performance.now() - start))
      await new Promise((resolve) => setTimeout(resolve, Math.max(POLL_MS, restMs)))
    }
  }

  async #load(): Promise<void> {
    const late = setTimeout(() => {
      this.fault = 'The server does not answer.'
      this.redraw()
    }, LATE_MS)
    try {
      this.server = await this.screen?.load()
      this.fault = undefined
    } catch (error) {
      this.fault = messageOf(error)
    }
    clearTimeout(late)
    try {
      this.redraw()
    } catch (error) {
      reportError(error)
    }
  }
}

export const live = new Live()
