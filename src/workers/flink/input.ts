import { slotOf } from '../../packaging/flink-graph.js'
import type { Operator } from '../../runtime/operators/operator.js'
import type { KeyId } from '../../runtime/state/keys.js'
import { Decoder } from '../../streaming/data/decoder.js'
import { Op } from './protocol.js'

type Taker = Pick<Operator, 'record' | 'watermark' | 'setIdle'>

/** Hands over what Flink has sent to the operator at `position`, element by element. */
export function readInput(frame: Decoder, position: number, taker: Taker): void {
  while (!frame.ended) {
    const op = frame.count()
    if (op === Op.RECORD) {
      const input = frame.count()
      const timestamp = frame.value() as number | undefined
      const key = keyIn(frame, slotOf(position, input))
      taker.record(frame.value(), timestamp, key, input)
    } else if (op === Op.IDLE) taker.setIdle(frame.value() === true)
    else taker.watermark(frame.value() as number)
  }
}

/** The keys of the records in that input, in their order. */
export function keysOf(bytes: Uint8Array, position: number): KeyId[] {
  const keys: KeyId[] = []
  readInput(new Decoder(bytes), position, {
    record: (_value, _timestamp, key) => key === undefined || keys.push(key),
    watermark() {},
    setIdle() {},
  })
  return keys
}

/** Reads all of a record's keys, and returns the one for this input. */
function keyIn(frame: Decoder, own: number): KeyId | undefined {
  let found: KeyId | undefined
  for (let slot = frame.count() - 1; slot >= 0; slot = frame.count() - 1) {
    const key = frame.value() as KeyId
    if (slot === own && found === undefined) found = key
  }
  return found
}
