import { type ClassLayout, ObjectOutput } from './object-output.js'
import { OPTIONAL_FAILURE } from './write-accumulator.js'

// What the sink behind `executeAndCollect` and SQL's `collect` tells its client when it has no rows.

const ARRAY_LIST: ClassLayout = {
  name: 'java.util.ArrayList',
  uid: '7881d21d99c7619d',
  fields: [['size', 'I']],
  hasWriteMethod: true,
}

const RESPONSE: ClassLayout = {
  name: 'org.apache.flink.streaming.api.operators.collect.CollectCoordinationResponse',
  uid: '0000000000000001',
  fields: [
    ['lastCheckpointedOffset', 'J'],
    ['serializedResults', 'Ljava/util/List;'],
    ['version', 'Ljava/lang/String;'],
  ],
}

function writeList(output: ObjectOutput, items: readonly Buffer[]): void {
  output.beginObject(ARRAY_LIST)
  output.int(items.length)
  output.intBlock(items.length)
  for (const item of items) output.byteArray(item)
  output.endBlock()
}

/** The version is the empty one that a client starts with: another would tell it of a restart. */
export function serializeNoRowsYet(): Buffer {
  const output = new ObjectOutput()
  output.beginObject(RESPONSE)
  output.long(-1n)
  writeList(output, [])
  output.string('')
  return output.toBuffer()
}

/** The sink's accumulator. Without it, a client takes a finished job for a broken one. */
export function serializeEndOfRows(): Buffer {
  // An offset, the empty version (its length plus one), the checkpointed offset, a count of rows.
  const last = Buffer.concat([Buffer.alloc(8), Buffer.of(1), Buffer.alloc(8), Buffer.alloc(4)])
  const output = new ObjectOutput()
  output.beginObject(OPTIONAL_FAILURE)
  writeList(output, [Buffer.concat([Buffer.of(0, 0, 0, last.length), last])])
  output.endBlock()
  return output.toBuffer()
}
