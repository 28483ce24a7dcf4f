import { type ClassLayout, ObjectOutput } from './object-output.js'

export const OPTIONAL_FAILURE: ClassLayout = {
  name: 'org.apache.flink.util.OptionalFailure',
  uid: '0000000000000001',
  hasWriteMethod: true,
}
const INTEGER: ClassLayout = {
  name: 'java.lang.Integer',
  uid: '12e2a0a4f7818738',
  fields: [['value', 'I']],
}
const LONG: ClassLayout = {
  name: 'java.lang.Long',
  uid: '3b8be490cc8f23df',
  fields: [['value', 'J']],
}
const DOUBLE: ClassLayout = {
  name: 'java.lang.Double',
  uid: '80b3c24a296bfb04',
  fields: [['value', 'D']],
}

/** A value of `accumulator-results`. `type` is Flink's accumulator class, such as `LongCounter`. */
export function serializeAccumulator(accumulator: {
  readonly type: string
  readonly value: number | string
}): Buffer {
  const { type, value } = accumulator
  const output = new ObjectOutput()
  output.beginObject(OPTIONAL_FAILURE)
  if (typeof value === 'string') {
    output.string(value)
  } else if (type.startsWith('Int') && value === (value | 0)) {
    output.beginObject(INTEGER)
    output.int(value)
  } else if (/^(Int|Long)/.test(type) && Number.isSafeInteger(value)) {
    output.beginObject(LONG)
    output.long(BigInt(value))
  } else {
    output.beginObject(DOUBLE)
    output.double(value)
  }
  output.endBlock()
  return output.toBuffer()
}
