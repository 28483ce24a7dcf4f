import { hash } from 'node:crypto'
import { InvalidInputError, messageOf } from '../core/errors.js'
import { IO_EXCEPTION } from './files.js'

/** Every JSON file that Flinklet stores starts with these two fields. */
export interface StoredFormat {
  readonly format: string
  readonly version: number
}

export class NewerFormatError extends InvalidInputError {
  override readonly name = 'NewerFormatError'
}

export function sha256(content: string | Uint8Array): string {
  return hash('sha256', content)
}

export function malformed(reason: string): InvalidInputError {
  return new InvalidInputError(reason, IO_EXCEPTION)
}

/** Parses a file of this format, in its present version or an older one. */
export function parseStored(bytes: Uint8Array, expected: StoredFormat): Record<string, unknown> {
  let json: Record<string, unknown> | null
  try {
    json = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes))
  } catch (error) {
    throw malformed(`it is not complete JSON (${messageOf(error)})`)
  }
  if (json?.format !== expected.format) throw malformed(`its format is not "${expected.format}"`)
  const { version } = json
  if (typeof version !== 'number' || !Number.isInteger(version) || version < 1)
    throw malformed('it has no format version')
  if (version > expected.version)
    throw new NewerFormatError(
      `it has version ${version} of the format "${expected.format}", and this Flinklet reads up to version ${expected.version}. Use a newer Flinklet`,
    )
  return json
}

/** A record whose checksum vouches for its shape, so that readers need not check each field. */
export function sealRecord(format: StoredFormat, content: unknown): string {
  const text = JSON.stringify(content)
  return `${JSON.stringify({ ...format, sha256: sha256(text) }).slice(0, -1)},"content":${text}}\n`
}

export function openRecord<T>(bytes: Uint8Array, format: StoredFormat): T {
  const record = parseStored(bytes, format)
  if (record.sha256 !== sha256(JSON.stringify(record.content ?? null)))
    throw malformed('its checksum does not match its content')
  return record.content as T
}
