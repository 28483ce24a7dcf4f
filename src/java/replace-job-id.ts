import { InvalidInputError } from '../core/errors.js'
import type { JobId } from '../core/ids.js'
import { readJavaStream } from './object-input.js'
import { field, idOf } from './values.js'

const JOB_ID_CLASS = 'org.apache.flink.api.common.JobID'
const ID_BYTES = 16
/** After the class's name: its uid, its flags, a count of no fields and an end mark. */
const DESCRIPTION_BYTES = 8 + 1 + 2 + 1
/** Its superclass is a reference to an earlier description, or a new one that ends like this. */
const REFERENCE = { tag: 0x71, bytes: 5 }
const SUPERCLASS_END = Buffer.from('upperPart\x78\x70', 'latin1')

/** A copy of a serialized StreamGraph or JobGraph under another id. Nothing else changes. */
export function replaceJobId(graph: Uint8Array, jobId: JobId): Buffer<ArrayBuffer> {
  const copy = Buffer.from(graph)
  const root = readJavaStream(copy)
  const old = idOf(field(root, 'jobId') ?? field(root, 'jobID'))
  let replaced = false
  // A nested stream may describe the class again, for the same id or for another.
  for (let at = copy.indexOf(JOB_ID_CLASS); at >= 0; at = copy.indexOf(JOB_ID_CLASS, at + 1)) {
    const start = fieldsOffset(copy, at + JOB_ID_CLASS.length + DESCRIPTION_BYTES)
    if (copy.toString('hex', start, start + ID_BYTES) !== old) continue
    copy.write(jobId, start, 'hex')
    replaced = true
  }
  if (replaced) return copy
  throw new InvalidInputError('These bytes hold no StreamGraph or JobGraph with a job id.')
}

function fieldsOffset(bytes: Buffer, superclass: number): number {
  if (bytes[superclass] === REFERENCE.tag) return superclass + REFERENCE.bytes
  const end = bytes.subarray(superclass, superclass + 128).indexOf(SUPERCLASS_END)
  return end < 0 ? bytes.length : superclass + end + SUPERCLASS_END.length
}
