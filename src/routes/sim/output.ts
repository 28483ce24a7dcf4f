import type { JobId } from '../../core/ids.js'
import { isGloballyTerminal } from '../../core/states.js'
import type { Feed, FeedPage, JobOutput } from '../../taskmanager/executed/job-outputs.js'
import { route, routes } from '../api.js'
import type { RouteContext } from '../context.js'
import { RestError } from '../errors.js'
import { ErrorBody, oneOf, type Static, type TSchema, Type } from '../schema.js'

const MAX_WAIT_MS = 30_000

const Position = Type.Object({
  feed: Type.Optional(
    Type.String({
      description: 'From the last answer. If the job has a new one, it is read from its start.',
    }),
  ),
  from: Type.Optional(
    Type.Integer({
      minimum: 0,
      description: "The last answer's `next`. It confirms all before it.",
    }),
  ),
  wait: Type.Optional(
    Type.Integer({
      minimum: 0,
      maximum: MAX_WAIT_MS,
      description: 'How many milliseconds to wait if there is nothing to read. Default: 0.',
    }),
  ),
})

const responses = (item: TSchema): Record<number, TSchema> => ({
  200: Type.Object({
    feed: Type.String({ description: 'Changes when a restarted server takes the job up.' }),
    items: Type.Array(item),
    next: Type.Integer(),
    dropped: Type.Integer({ description: 'How many items before these are no longer held.' }),
    ended: Type.Boolean(),
  }),
  400: ErrorBody,
  404: ErrorBody,
  409: ErrorBody,
  410: ErrorBody,
})

async function readPage<T>(
  context: RouteContext,
  jobId: JobId,
  { feed: id, from = 0, wait = 0 }: Static<typeof Position>,
  choose: (output: JobOutput) => Feed<T> | undefined,
): Promise<FeedPage<T>> {
  const { executed, status } = context.dispatcher.requestJob(jobId)
  if (!executed) throw new RestError(409, `Job ${jobId} is simulated, so it has no output.`)
  const output = context.taskExecutors.outputs.find(jobId)
  const feed = output && choose(output)
  if (feed) return feed.read(id === undefined || id === feed.id ? from : 0, wait)
  if (isGloballyTerminal(status)) {
    throw new RestError(410, `Job ${jobId} is ${status}, and this server holds none of its output.`)
  }
  return { feed: '', items: [], next: 0, dropped: 0, ended: false }
}

const Chunk = Type.Object({
  epoch: Type.String(),
  sequence: Type.Integer(),
  data: Type.String({ description: "Records in the SDK's own encoding, in base64." }),
})

export const outputRoutes = routes(
  route('GET /sim/jobs/:jobid/output', {
    operationId: 'getJobOutput',
    summary: "Reads what an executed job prints: its print sinks, and its process's own output.",
    description: 'The latest 4 MB are held. The job waits for a reader that falls further behind.',
    querystring: Position,
    response: responses(Type.Object({ stream: oneOf(['stdout', 'stderr']), text: Type.String() })),
    answer: ({ params, query }, context) =>
      readPage(context, params.jobid, query, ({ printed, holdsPrinted }) =>
        holdsPrinted ? printed : undefined,
      ),
  }),
  route('GET /sim/jobs/:jobid/collected', {
    operationId: 'getCollectedRecords',
    summary: "Reads the records of a job's collect sink, for the SDK's executeAndCollect.",
    description: 'The job waits once 4 MB are unread.',
    querystring: Position,
    response: responses(Chunk),
    async answer({ params, query }, context) {
      const page = await readPage(context, params.jobid, query, ({ collected }) => collected)
      const items = page.items.map((chunk) => ({
        ...chunk,
        data: Buffer.from(chunk.data).toString('base64'),
      }))
      return { ...page, items }
    },
  }),
)
