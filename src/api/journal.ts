import { named, nullable, oneOf, Type, type Written } from '../core/schema.js'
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

const JournalFlag = Type.Object({ kind: oneOf(FLAG_KINDS), message: Type.String() })
/** Something that a hand-made mock would have let pass. */
export type JournalFlag = Written<typeof JournalFlag>

const JournalEntry = named(
  'JournalEntry',
  Type.Object({
    sequence: Type.Integer({ description: 'Counts from 1, in order of arrival.' }),
    time: Type.Integer({ description: "On the cluster's clock." }),
    method: Type.String(),
    path: Type.String({ description: 'As it was sent, with its query.' }),
    body: Type.Optional(Type.Unknown({ description: 'Of a large one, only its short fields.' })),
    bodyText: Type.Optional(Type.String({ description: 'Of a body that was not read as JSON.' })),
    files: Type.Optional(Type.Array(Type.Object({ name: Type.String(), size: Type.Integer() }))),
    status: nullable(Type.Integer({ description: 'Null while it waits, and if it was dropped.' })),
    /** A lost reply is here as the cluster gave it. */
    response: Type.Optional(Type.Unknown({ description: 'Left out if large.' })),
    responseText: Type.Optional(Type.String({ description: 'Of an answer that is no JSON.' })),
    fault: Type.Optional(
      Type.Object({ id: Type.Integer(), effect: Type.Unsafe<Effect>(Type.String()) }),
    ),
    flags: Type.Array(JournalFlag),
  }),
)
export type JournalEntry = Written<typeof JournalEntry>

export const JournalPage = Type.Object({
  entries: Type.Array(JournalEntry),
  dropped: Type.Integer({ description: 'How many older entries are no longer kept.' }),
})
export type JournalPage = Written<typeof JournalPage>

export const JournalQuery = Type.Object(
  {
    after: Type.Optional(Type.Integer({ minimum: 0, description: 'Only later sequences.' })),
    /** These are kept apart, so that polling does not push them out. */
    flagged: Type.Optional(Type.Boolean({ description: 'Only entries with flags.' })),
    /** In their request, answer, fault or flags, in any letter case. */
    search: Type.Optional(Type.String({ description: 'Only entries that show this text.' })),
    status: Type.Optional(
      Type.String({
        pattern: '^([1-5](\\d\\d|xx)|none)$',
        description: 'Such as 404 or 4xx, or none for requests without an answer.',
      }),
    ),
    limit: Type.Optional(Type.Integer({ minimum: 1, description: 'Only the latest so many.' })),
  },
  { additionalProperties: false },
)
export type JournalQuery = Written<typeof JournalQuery>
