import type {
  KeyGroupRange,
  StateFile,
  StateHandle,
  StateMetaInfo,
} from '../checkpoint/snapshot.js'
import { DataInput } from './data-input.js'
import { readKeyedHeader, readOperatorHeader } from './state-header.js'

// The handles of Flink's `_metadata`. Each starts with a one-byte code; 0 means that there is none.

/** Flink nests handles two deep. */
const MAX_DEPTH = 16
const MODES = ['SPLIT_DISTRIBUTE', 'UNION', 'BROADCAST'] as const

type Handle = Omit<StateHandle, 'kind'>

interface Stream {
  readonly size: number
  /** Only if it is inside `_metadata`. */
  readonly data?: Buffer
  readonly file?: StateFile
}

function readCode(input: DataInput, depth: number): number {
  if (depth > MAX_DEPTH) throw input.corrupt(`State handles nest deeper than ${MAX_DEPTH} levels`)
  return input.byte()
}

function readSize(input: DataInput): number {
  const size = input.long()
  // Flink itself writes -1 for a size that it does not know.
  if (size < -1n || size > Number.MAX_SAFE_INTEGER) throw input.corrupt(`A state has size ${size}`)
  return Math.max(0, Number(size))
}

function readRange(input: DataInput): KeyGroupRange {
  const start = input.int()
  const count = input.int()
  if (start < 0 || count < 0) throw input.corrupt('A key group range is negative')
  return { start, end: start + count - 1 }
}

function readRangeAndOffsets(input: DataInput): KeyGroupRange {
  const range = readRange(input)
  input.skip((range.end - range.start + 1) * 8)
  return range
}

function skipOffsets(input: DataInput): void {
  input.skip(input.int() * 8)
}

function contentOf(streams: readonly (Stream | undefined)[]): Handle {
  const files = streams.flatMap((stream) => stream?.file ?? [])
  const size = streams.reduce((sum, stream) => sum + (stream?.size ?? 0), 0)
  return files.length > 0 ? { size, files } : { size }
}

export function readStream(input: DataInput, depth = 0): Stream | undefined {
  const code = readCode(input, depth)
  switch (code) {
    case 0:
      return undefined
    case 1: {
      input.utf()
      const data = input.bytes()
      return { size: data.length, data }
    }
    case 2: {
      const size = readSize(input)
      return { size, file: { path: input.utf(), relative: false, size } }
    }
    case 3:
      readRangeAndOffsets(input)
      return readStream(input, depth + 1)
    case 6: {
      const path = input.utf()
      const size = readSize(input)
      return { size, file: { path, relative: true, size } }
    }
    case 15: {
      const start = readSize(input)
      const size = readSize(input)
      input.skip(4)
      const path = input.utf()
      input.utf()
      return { size, file: { path, relative: false, size: start + size } }
    }
    case 16:
      return { size: 0 }
    default:
      throw input.corrupt(
        `Unknown implementation of StreamStateHandle, code: ${code}`,
        'java.io.IOException',
      )
  }
}

export function readOperatorHandle(input: DataInput, isRaw: boolean): Handle | undefined {
  const code = input.byte()
  if (code === 0) return undefined
  if (code !== 4 && code !== 17)
    throw input.corrupt(
      `Reading invalid OperatorStateHandle, type: ${code}`,
      'java.lang.IllegalStateException',
    )
  const states = input.list((): StateMetaInfo => {
    const name = input.utf()
    const mode = MODES[input.byte()]
    if (!mode) throw input.corrupt('An operator state has an unknown mode')
    skipOffsets(input)
    return { name, mode }
  })
  if (code === 17) {
    input.utf()
    input.utf()
    input.skip(1)
  }
  const stream = readStream(input)
  const described = stream?.data && !isRaw ? readOperatorHeader(stream.data).states : []
  const byName = new Map(described.map((state) => [state.name, state]))
  return {
    ...contentOf([stream]),
    states: states.map((state) => ({ ...byName.get(state.name), ...state })),
  }
}

export function readKeyedHandle(input: DataInput, isRaw: boolean, depth = 0): Handle | undefined {
  const code = readCode(input, depth)
  switch (code) {
    case 0:
      return undefined
    case 3:
    case 7:
    case 12:
      return readKeyGroups(input, code, isRaw)
    case 5:
    case 11:
      return readIncremental(input, code)
    case 8:
    case 14:
      return readChangelog(input, code, depth)
    case 9:
      return readChangesInMemory(input)
    case 10:
    case 13:
      return readChangesInFiles(input, code)
    default:
      throw input.corrupt(
        `Reading invalid KeyedStateHandle, type: ${code}`,
        'java.lang.IllegalStateException',
      )
  }
}

function keyedHeaderOf(stream: Stream | undefined): Partial<Handle> {
  if (!stream?.data) return {}
  const { keySerializer, states, complete } = readKeyedHeader(stream.data)
  return {
    ...(keySerializer && { keySerializer }),
    ...((complete || states.length > 0) && { states }),
    ...(!complete && states.length > 0 && { statesIncomplete: true }),
  }
}

function readKeyGroups(input: DataInput, code: number, isRaw: boolean): Handle {
  const keyGroups = readRangeAndOffsets(input)
  const stream = readStream(input)
  if (code === 12) input.utf()
  const handle = { ...contentOf([stream]), keyGroups }
  if (isRaw) return handle
  // Before 1.13 every backend wrote its savepoints under code 3, so that code reveals no layout.
  const keyedLayout = code === 7 ? 'canonical' : 'heap'
  return { ...handle, ...keyedHeaderOf(stream), ...(code !== 3 && { keyedLayout }) }
}

function readIncremental(input: DataInput, code: number): Handle {
  input.skip(8)
  input.utf()
  const keyGroups = readRange(input)
  if (code === 11) input.skip(8)
  const header = readStream(input)
  const readNamed = (): Stream | undefined => {
    input.utf()
    return readStream(input)
  }
  const streams = [header, ...input.list(readNamed), ...input.list(readNamed)]
  if (code === 11) input.utf()
  return { ...contentOf(streams), ...keyedHeaderOf(header), keyGroups, keyedLayout: 'incremental' }
}

function readChangelog(input: DataInput, code: number, depth: number): Handle {
  const keyGroups = readRange(input)
  input.skip(8)
  const readPart = (): Handle | undefined => readKeyedHandle(input, false, depth + 1)
  const parts = [...input.list(readPart), ...input.list(readPart)]
  input.skip(code === 14 ? 16 : 8)
  input.utf()
  const keySerializer = parts[0]?.keySerializer
  return {
    size: parts.reduce((sum, part) => sum + (part?.size ?? 0), 0),
    files: parts.flatMap((part) => part?.files ?? []),
    keyGroups,
    keyedLayout: 'changelog',
    ...(keySerializer && { keySerializer }),
  }
}

function readChangesInMemory(input: DataInput): Handle {
  const keyGroups = readRange(input)
  input.skip(16)
  let size = 0
  for (let changes = input.count(8); changes > 0; changes--) {
    input.skip(4)
    size += input.bytes().length
  }
  input.utf()
  return { size, keyGroups, keyedLayout: 'changelog' }
}

function readChangesInFiles(input: DataInput, code: number): Handle {
  const keyGroups = readRange(input)
  const streams = input.list(() => {
    input.skip(8)
    return readStream(input)
  })
  const size = readSize(input)
  input.skip(8)
  input.utf()
  if (code === 13) input.utf()
  return { ...contentOf(streams), size, keyGroups, keyedLayout: 'changelog' }
}

/** In-flight data. Only version 6 gives it a code. */
export function readChannelHandle(input: DataInput, version: number): Handle {
  const code = version >= 6 ? input.byte() : 1
  if (code < 1 || code > 4)
    throw input.corrupt(
      `Unsupported channel state handle type: ${code}`,
      'java.lang.IllegalStateException',
    )
  input.skip(4)
  if (code <= 2) {
    const channelIndexes = [input.int()]
    input.skip(4)
    skipOffsets(input)
    const size = readSize(input)
    return { ...contentOf([readStream(input)]), size, channelIndexes }
  }
  const size = readSize(input)
  const stream = readStream(input)
  const channels = new DataInput(input.bytes())
  const indexes = channels.list(() => {
    const index = channels.int()
    channels.skip(12)
    skipOffsets(channels)
    return index
  })
  return { ...contentOf([stream]), size, channelIndexes: [...new Set(indexes)] }
}
