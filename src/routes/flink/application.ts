import type { RouteModule } from '../api.js'

/** What the hook looks for in the answers of asynchronous operations. */
interface OperationAnswer {
  readonly 'request-id'?: string
  readonly status?: { readonly id?: string }
}

/**
 * The operations whose outcome nobody has fetched. Flink's REST endpoint stays up for those, or a
 * caller who stops an application could never learn where its savepoint is.
 */
export class UnreadOperations {
  readonly #triggerIds = new Set<string>()
  #onNone: (() => void) | undefined

  readonly watch: RouteModule = (api) => {
    api.addHook('preSerialization', (request, reply, payload, done) => {
      const { 'request-id': started, status } = (payload ?? {}) as OperationAnswer
      const { triggerid } = (request.params ?? {}) as { triggerid?: string }
      if (started) this.#triggerIds.add(started)
      if (triggerid && status?.id === 'COMPLETED')
        reply.raw.once('close', () => this.#read(triggerid.toLowerCase()))
      done()
    })
  }

  /** Calls back when there is none. */
  whenRead(proceed: () => void): void {
    this.#onNone = proceed
    if (this.#triggerIds.size === 0) proceed()
  }

  #read(triggerId: string): void {
    if (this.#triggerIds.delete(triggerId) && this.#triggerIds.size === 0) this.#onNone?.()
  }
}
