import { openAsBlob } from 'node:fs'
import { open } from 'node:fs/promises'
import { basename } from 'node:path'
import type { FormData } from 'undici'
import { InvalidInputError } from '../core/errors.js'
import type { JobId } from '../core/ids.js'
import { sendAndVerify } from './lost-replies.js'
import type { RestClient } from './rest-client.js'
import { chooseJobId, type SubmitOptions, submit, toConfiguration } from './submission.js'

export interface RunJarOptions extends SubmitOptions {
  /** Default: the one in the jar's manifest. */
  readonly entryClass?: string
  readonly args?: readonly string[]
}

export async function newForm(): Promise<FormData> {
  // undici sends only its own FormData, not the global one.
  return new (await import('undici')).FormData()
}

/** The file's content, read from disk as it is sent. */
export async function fileBlob(path: string): Promise<Blob> {
  try {
    // `openAsBlob` gives no reason when it fails, and takes a folder for a file.
    const file = await open(path)
    await file.read(Buffer.alloc(1)).finally(() => file.close())
    return await openAsBlob(path)
  } catch (error) {
    throw new InvalidInputError(`Cannot read ${path}: ${(error as Error).message}`)
  }
}

/** A repeated upload leaves a spare copy on the cluster, and does no other harm. */
export async function uploadJar(
  rest: RestClient,
  path: string,
  signal: AbortSignal | undefined,
): Promise<string> {
  const form = await newForm()
  // Flink takes only the lower-case ending.
  form.append('jarfile', await fileBlob(path), basename(path).replace(/\.jar$/i, '.jar'))
  const timeoutMs = rest.settings.submitTimeoutMs
  const request = { method: 'POST', path: '/jars/upload', form, signal, timeoutMs } as const
  const { filename } = await rest.json<{ filename: string }>({ ...request, expects: 'filename' })
  return filename.replace(/^.*[/\\]/s, '')
}

function jarPath(jarId: string): string {
  return `/jars/${encodeURIComponent(jarId)}`
}

export function deleteJar(
  rest: RestClient,
  jarId: string,
  signal: AbortSignal | undefined,
): Promise<void> {
  return sendAndVerify(rest, { method: 'DELETE', path: jarPath(jarId), signal }, async () => {
    const { files } = await rest.get<{ files: { id: string }[] }>('/jars', 'files', signal)
    return files.every(({ id }) => id !== jarId)
  })
}

export async function runJar(
  rest: RestClient,
  jarId: string,
  options: RunJarOptions,
): Promise<JobId> {
  const id = await chooseJobId(options)
  const { entryClass, parallelism, savepointPath, allowNonRestoredState, claimMode } = options
  const body = {
    jobId: id.jobId,
    entryClass,
    programArgsList: options.args,
    parallelism,
    savepointPath,
    allowNonRestoredState,
    claimMode,
    flinkConfiguration: toConfiguration(options.configuration),
  }
  const path = `${jarPath(jarId)}/run`
  return submit(rest, id, { method: 'POST', path, body, signal: options.signal })
}
