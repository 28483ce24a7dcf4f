import { FLAG_KINDS, type JournalPage } from '../../api/journal.js'
import { route, routes } from '../api.js'
import { RestError } from '../errors.js'
import { ErrorBody, named, nullable, oneOf, Type } from '../schema.js'

const Entry = named(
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
    response: Type.Optional(Type.Unknown({ description: 'Left out if large.' })),
    responseText: Type.Optional(Type.String({ description: 'Of an answer that is no JSON.' })),
    fault: Type.Optional(Type.Object({ id: Type.Integer(), effect: Type.String() })),
    flags: Type.Array(Type.Object({ kind: oneOf(FLAG_KINDS), message: Type.String() })),
  }),
)

const Page = Type.Unsafe<JournalPage>(
  Type.Object({
    entries: Type.Array(Entry),
    dropped: Type.Integer({ description: 'How many older entries are no longer kept.' }),
  }),
)

export const journalRoute = routes(
  route('GET /sim/journal', {
    operationId: 'getJournal',
    summary: "Lists the latest requests to Flink's routes with their answers, oldest first.",
    description: 'Secrets are hidden. Flags mark what a hand-made mock would have let pass.',
    querystring: Type.Object(
      {
        after: Type.Optional(Type.Integer({ minimum: 0, description: 'Only later sequences.' })),
        flagged: Type.Optional(Type.Boolean({ description: 'Only entries with flags.' })),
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
    ),
    response: { 200: Page, 400: ErrorBody },
    answer: ({ query }, context) => context.journal.read(query, context.token),
  }),
  route('GET /sim/journal/check', {
    operationId: 'checkJournal',
    summary: 'Answers 409, with a line for each, if the journal has raised any flag.',
    querystring: Type.Object(
      { allow: Type.Optional(Type.String({ description: 'Kinds to let pass, with commas.' })) },
      { additionalProperties: false },
    ),
    response: { 200: Type.Object({}), 400: ErrorBody, 409: ErrorBody },
    answer({ query }, context) {
      const allowed = query.allow?.match(/[^\s,]+/g) ?? []
      const unknown = allowed.find((name) => !FLAG_KINDS.some((kind) => kind === name))
      if (unknown)
        throw new RestError(
          400,
          `Unknown flag ${unknown}. Expected one of: ${FLAG_KINDS.join(', ')}.`,
        )
      const complaints = context.journal.complaints(allowed, context.token)
      if (complaints.length > 0)
        throw new RestError(409, ['The journal has flags.', ...complaints].join('\n'))
      return {}
    },
  }),
)
