import type { FastifyRequest } from 'fastify'
import { InvalidInputError, stackTrace, throwable } from '../../core/errors.js'
import { FieldError, isObject } from '../../core/field-error.js'
import { FLINK_RELEASES, type FlinkVersion } from '../../core/flink-version.js'
import type { JobId } from '../../core/ids.js'
import { read } from '../../core/validate.js'
import { readUpload, type Upload } from '../../java/read-upload.js'
import { initializationFailure } from '../../jobmaster/initialization-failure.js'
import type { ReceivedFile } from '../../storage/jar-store.js'
import { readGraphFile } from '../../storage/read-received.js'
import type { RouteContext } from '../context.js'
import { badBodyError, RestError, restHandlerError } from '../errors.js'
import { uploadedFiles } from '../multipart.js'
import { isTrusted } from '../safety.js'
import { expecting, type Parsed, partial, Type, tidying, withoutNulls } from '../schema.js'

const GRAPH_TYPE = { StreamGraph: 'ExecutionPlan', JobGraph: 'JobGraph' } as const
const MISSING_FILE =
  'org.apache.flink.runtime.rest.handler.job.JobSubmitHandler$MissingFileException'
const AS_2_2 =
  'This server answers as Flink 1.20. For a 2.x client, start it with --flink-version 2.2.'
const NO_NODES = 'If this was meant as a JSON plan, its field nodes is missing.'

/** Whether the request is Flink's own kind of submission, and not a plan. */
export function isUpload(request: FastifyRequest): boolean {
  const { body } = request
  if (body === undefined || uploadedFiles(request)) return true
  if (!isObject(body) || 'nodes' in body) return false
  const keys = Object.keys(body)
  return (
    keys.length === 0 || keys.some((key) => /^(jobGraph|executionPlan|job\w+)FileNames?$/.test(key))
  )
}

interface SubmittedFiles {
  readonly graph: ReceivedFile
  readonly jars: readonly ReceivedFile[]
}

const fileName = Type.String()
const FILE_NAMES = partial({
  jobGraphFileName: fileName,
  executionPlanFileName: fileName,
  jobJarFileNames: Type.Array(fileName),
  jobArtifactFileNames: Type.Array(Type.Object({ fileName })),
})
const REQUEST_PART = tidying(expecting('a JSON object', FILE_NAMES), withoutNulls)

function requestPart(request: FastifyRequest): Parsed<typeof REQUEST_PART> {
  try {
    return read(REQUEST_PART, request.body ?? {}, { path: ['request'], coerce: true })
  } catch (error) {
    throw error instanceof FieldError ? badBodyError(request, error.message) : error
  }
}

function submittedFiles(request: FastifyRequest, version: FlinkVersion): SubmittedFiles {
  const body = requestPart(request)
  const takesPlans = FLINK_RELEASES[version].uploads === 'StreamGraph'
  const graphName = (takesPlans ? body.executionPlanFileName : null) ?? body.jobGraphFileName
  if (graphName === undefined) {
    const mayBePlan = !uploadedFiles(request) && Number(request.headers['content-length']) > 0
    const hint = body.executionPlanFileName ? AS_2_2 : mayBePlan && NO_NODES
    const cause = hint ? throwable('java.lang.IllegalArgumentException', hint) : undefined
    throw restHandlerError(400, 'The jobGraphFileName field must not be omitted or be null.', cause)
  }
  const files = new Map(uploadedFiles(request)?.map((file) => [file.name, file]))
  const find = (type: string, name: string): ReceivedFile => {
    const file = files.get(name)
    if (file) return file
    const message = `${type} file ${name} could not be found on the server.`
    throw new RestError(400, stackTrace(throwable(MISSING_FILE, message)))
  }
  const graph = find(GRAPH_TYPE[FLINK_RELEASES[version].uploads], graphName)
  const jars = new Set(body.jobJarFileNames?.map((name) => find('Jar', name)))
  for (const { fileName } of body.jobArtifactFileNames ?? []) find('Artifact', fileName)
  return { graph, jars: [...jars] }
}

/** 2.2 takes the graph of a 1.20 client too, but not the other way round. */
async function deserialize(file: ReceivedFile, version: FlinkVersion): Promise<Upload> {
  try {
    const upload = readUpload(await readGraphFile(file))
    if (FLINK_RELEASES[version].uploads === 'StreamGraph' || upload.flinkVersion === version)
      return upload
    throw new InvalidInputError(
      'org.apache.flink.streaming.api.graph.StreamGraph; class invalid for deserialization',
      'java.io.InvalidClassException',
    )
  } catch (error) {
    if (!(error instanceof InvalidInputError)) throw error
    throw restHandlerError(
      400,
      `Failed to deserialize ${GRAPH_TYPE[FLINK_RELEASES[version].uploads]}.`,
      error.throwable,
    )
  }
}

/** An upload that can be read is accepted. If its job is not valid, that then fails to start. */
export async function submitUpload(request: FastifyRequest, context: RouteContext): Promise<JobId> {
  const { graph, jars } = submittedFiles(request, context.flinkVersion)
  const upload = await deserialize(graph, context.flinkVersion)
  const { dispatcher, clock } = context
  const { jobId, name, type, clientHeartbeatTimeoutMs } = upload
  let stored: Promise<void> | undefined
  try {
    const submission = { jobGraph: upload.getJobGraph(), trusted: isTrusted(request, context) }
    stored = dispatcher.submitJob(submission)
    for (const jar of jars) context.jars.rememberGraph(jar.sha256, submission)
  } catch (error) {
    if (!(error instanceof InvalidInputError)) throw error
    dispatcher.submitFailedJob({ jobId, name, type }, initializationFailure(error.throwable))
  }
  if (clientHeartbeatTimeoutMs > 0)
    dispatcher.reportClientHeartbeat(jobId, clock.now() + clientHeartbeatTimeoutMs)
  await stored
  return jobId
}
