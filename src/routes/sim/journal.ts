import { FLAG_KINDS, JournalPage, JournalQuery } from '../../api/journal.js'
import { route, routes } from '../api.js'
import { RestError } from '../errors.js'
import { ErrorBody, Type } from '../schema.js'

export const journalRoute = routes(
  route('GET /sim/journal', {
    operationId: 'getJournal',
    summary: "Lists the latest requests to Flink's routes with their answers, oldest first.",
    description: 'Secrets are hidden. Flags mark what a hand-made mock would have let pass.',
    querystring: JournalQuery,
    response: { 200: JournalPage, 400: ErrorBody },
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
