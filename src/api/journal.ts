import type { Effect } from './fault-rule.js'

export const FLAG_KINDS = [
  'unknown-route',
  'ignored-field',
  'cancel-after-failed-savepoint',
  'cancel-during-savepoint',
  'oversized-request',
  'second-copy-after-lost-reply',
  'no-savepoint-after-stop',
  'restore-from-older-savepoint',
  'resume-after-drain',
  'dispose-of-needed-savepoint',
] as const

export type FlagKind = (typeof FLAG_KINDS)[number]

/** Something that a hand-made mock would have let pass. */
export interface JournalFlag {
  readonly kind: FlagKind
  readonly message: string
}

export interface JournalEntry {
  /** Counts from 1, in order of arrival. */
  readonly sequence: number
  /** On the cluster's clock. */
  readonly time: number
  readonly method: string
  /** As it was sent, with its query. */
  readonly path: string
  /** Of a large body, only the short fields at its top. */
  readonly body?: unknown
  /** In its place, the start of a body that was not read as JSON. */
  readonly bodyText?: string
  readonly files?: readonly { readonly name: string; readonly size: number }[]
  /** Null while the request waits, and if it was dropped. */
  readonly status: number | null
  /** Left out if it is large. A lost reply is here as the cluster gave it. */
  readonly response?: unknown
  /** In its place, an answer that is no JSON. */
  readonly responseText?: string
  readonly fault?: { readonly id: number; readonly effect: Effect }
  readonly flags: readonly JournalFlag[]
}

export interface JournalPage {
  readonly entries: readonly JournalEntry[]
  /** How many older entries the journal no longer has. */
  readonly dropped: number
}

export interface JournalQuery {
  /** Only entries with a higher `sequence`. */
  readonly after?: number
  /** Only entries with flags. These are kept apart, so that polling does not push them out. */
  readonly flagged?: boolean
  /** Only entries with this text in their request, answer, fault or flags, in any letter case. */
  readonly search?: string
  /** Such as `404` or `4xx`, or `none` for requests without an answer. */
  readonly status?: string
  /** Only the latest so many. */
  readonly limit?: number
}
