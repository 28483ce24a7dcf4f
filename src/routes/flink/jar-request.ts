import { FLINK_RELEASES } from '../../core/flink-version.js'
import type { JarRunOptions } from '../../jars/apply-run.js'
import type { RouteContext } from '../context.js'
import { restHandlerError } from '../errors.js'
import { Id, mapOf, oneOf, only, type Static, Type } from '../schema.js'
import { itemsOf, listParameter } from '../views/metrics.js'

const JavaInt = Type.Integer({ minimum: -(2 ** 31), maximum: 2 ** 31 - 1 })
const ClaimMode = oneOf(['NO_CLAIM', 'CLAIM', 'LEGACY'])

const PLAN_QUERY = {
  'entry-class': Type.Optional(Type.String()),
  programArg: listParameter('Separated by commas, or repeated.'),
  'program-args': only('1.20', Type.String()),
  parallelism: Type.Optional(JavaInt),
}

const PLAN_BODY = {
  entryClass: Type.Optional(Type.String()),
  programArgsList: Type.Optional(Type.Array(Type.String())),
  programArgs: only(
    '1.20',
    Type.Unsafe<unknown>({ description: 'Split at spaces outside quotes.' }),
  ),
  parallelism: Type.Optional(JavaInt),
  jobId: Type.Optional(Id),
  flinkConfiguration: Type.Optional(mapOf(Type.String())),
}

export const JarPlanQuery = Type.Object(PLAN_QUERY)
export const JarPlanBody = Type.Object(PLAN_BODY)

export const JarRunQuery = Type.Object({
  ...PLAN_QUERY,
  savepointPath: Type.Optional(Type.String()),
  allowNonRestoredState: Type.Optional(Type.String({ description: 'true or false.' })),
})

export const JarRunBody = Type.Object({
  ...PLAN_BODY,
  savepointPath: Type.Optional(Type.String()),
  allowNonRestoredState: Type.Optional(Type.Boolean()),
  claimMode: Type.Optional(ClaimMode),
  restoreMode: Type.Optional(ClaimMode),
})

export interface JarRequest {
  readonly params: { readonly jarid: string }
  readonly query: Static<typeof JarRunQuery>
  readonly body: Static<typeof JarRunBody>
}

/** Flink 1.20 splits at spaces, keeps what is in quotes together, and then drops every quote. */
function tokenize(text: string): string[] {
  return (text.match(/"[^"]+"|'[^']+'|[^"'\s]\S*/g) ?? []).map((token) =>
    token.replace(/["']/g, ''),
  )
}

/** Here and below, the body wins over the query. */
export function programOf(
  { query, body }: JarRequest,
  { flinkVersion }: RouteContext,
): { entryClass: string | undefined; args: string[] } {
  const entryClass = body.entryClass || query['entry-class'] || undefined
  const list = body.programArgsList ?? itemsOf(query.programArg) ?? []
  const line = FLINK_RELEASES[flinkVersion].deprecatedFields
    ? body.programArgs || query['program-args']
    : undefined
  if (typeof line === 'object')
    throw restHandlerError(400, 'The field programArgs must be a string.')
  const tokens = tokenize(String(line ?? ''))
  if (list.length > 0 && tokens.length > 0) {
    throw restHandlerError(
      400,
      'Confusing request: programArgs and programArgsList are specified, please, use only programArgsList',
    )
  }
  return { entryClass, args: list.length > 0 ? list : tokens }
}

export function planOptionsOf({ query, body }: JarRequest): JarRunOptions {
  const { jobId, flinkConfiguration: configuration = {}, parallelism = query.parallelism } = body
  return { jobId, configuration, parallelism }
}

/** Only of a run. In a request for a plan these fields are ignored, and so unchecked. */
export function restoreOptionsOf({ query, body }: JarRequest): Partial<JarRunOptions> {
  const allowed = query.allowNonRestoredState?.toLowerCase()
  return {
    path: body.savepointPath || query.savepointPath,
    allowNonRestoredState:
      body.allowNonRestoredState ?? (allowed === undefined ? undefined : allowed === 'true'),
    claimMode: body.claimMode ?? body.restoreMode,
  }
}
