import type { SerializedThrowable } from '../core/errors.js'

export type Step = 'create' | 'restore' | 'open' | 'read'

export interface StateType {
  /** VALUE, LIST, MAP, TIMERS and so on; for operator state, how it is dealt out. */
  readonly kind: string
  readonly type?: string | null
}

/** What became of one named state when its operator was restored, over all subtasks. */
export interface StateFacts {
  readonly scope: 'keyed' | 'operator' | 'coordinator'
  readonly name: string
  /** As the snapshot has it. */
  readonly stored?: StateType & {
    readonly missingClasses?: readonly string[]
    /** Its serializers cannot be read, whatever classes there are. */
    readonly unreadable?: boolean
  }
  /** As the new job asks for it. */
  readonly declared?: StateType
  readonly refusal?: SerializedThrowable
  /** The serializers say so, where the restore did not get far enough to refuse it. */
  readonly incompatible?: boolean
  /** Its bytes were handed on unread. */
  readonly opaque?: boolean
  /** Unless the job claims it, the next checkpoint fails. */
  readonly mustBeClaimed?: boolean
  readonly entries: number
  readonly unreadable?: number
  readonly firstUnreadable?: SerializedThrowable
  /** Entries that their serializer did not read to the end. */
  readonly leftOver?: number
  /** Entries whose key now belongs to another key group. */
  readonly misplaced?: number
}

/** What a restore of one operator showed, in Java or in Node. */
export interface OperatorFacts {
  readonly states: readonly StateFacts[]
  readonly failures: readonly { readonly step: Step; readonly failure: SerializedThrowable }[]
  readonly key?: {
    readonly stored: string
    readonly declared: string
    readonly compatible: boolean
  }
  /**
   * OPENED and INITIALIZED operators may ask for more states later. A sink that would commit is
   * stopped early: WITHHELD and TWO_PHASE. With SERIALIZERS and DECLARED, no other states exist.
   */
  readonly treatment?:
    | 'OPENED'
    | 'INITIALIZED'
    | 'WITHHELD'
    | 'TWO_PHASE'
    | 'SERIALIZERS'
    | 'DECLARED'
    | 'UNDECLARED'
  /** The time by which its windows end, if it has time windows. */
  readonly windowTime?: 'event' | 'processing'
  /** It got as far as it is taken, so `declared` is complete. */
  readonly declaredAll?: boolean
  /** Every subtask was restored and read, so `entries` is complete. */
  readonly finished: boolean
  /** Coordinator state that is not a source's: nothing can read it here, or nothing takes it. */
  readonly coordinator?: 'unread' | 'gone'
}
