import { readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t, { type Test } from 'tap'
import { InvalidInputError } from '../../src/core/errors.js'
import { Random } from '../../src/core/random.js'
import { decideParallelism } from '../../src/graph/parallelism.js'
import { planView } from '../../src/graph/plan-view.js'
import { slotRequirements } from '../../src/graph/slot-sharing.js'
import { readFlinkMetadata } from '../../src/java/read-metadata.js'
import { readUpload } from '../../src/java/read-upload.js'
import { lacksClass, readManifest } from '../../src/storage/jar-contents.js'
import { temporaryFolder } from '../support/folders.js'
import { readRecording, recordingPath } from '../support/recordings.js'
import { jarOf, LINES, recordedUpload } from '../support/uploads.js'

/** Raise it for a longer search. */
const ROUNDS = Number(process.env.MUTATION_ROUNDS ?? 1)

const EXTREMES = [0x7fffffff, -1, -0x80000000, 0, 0x10000, 0x7e0000]

const MUTATIONS: Record<string, (bytes: Buffer, at: number, random: Random) => Buffer> = {
  cut: (bytes, at) => bytes.subarray(0, at),
  bit: (bytes, at, random) => patched(bytes, at, [bytes[at]! ^ (1 << random.between(0, 7))]),
  typeCode: (bytes, at, random) => patched(bytes, at, [random.between(0x70, 0x7e)]),
  length(bytes, at, random) {
    const field = Buffer.alloc(4)
    field.writeInt32BE(EXTREMES[random.between(0, EXTREMES.length - 1)]!)
    return patched(bytes, at, field)
  },
  // Leaves the stream well-formed, with another object in some place.
  reference(bytes, at, random) {
    const found = bytes.indexOf(Buffer.of(0x71, 0, 0x7e, 0), at)
    return patched(bytes, found < 0 ? at : found + 4, [random.between(0, 80)])
  },
  drop: (bytes, at, random) =>
    Buffer.concat([bytes.subarray(0, at), bytes.subarray(at + random.between(1, 64))]),
  repeat: (bytes, at, random) =>
    Buffer.concat([bytes.subarray(0, at + random.between(1, 64)), bytes.subarray(at)]),
}

function patched(bytes: Buffer, at: number, patch: ArrayLike<number>) {
  const copy = Buffer.from(bytes)
  Buffer.from(Array.from(patch)).copy(copy, at)
  return copy
}

/** Each mutant must be read, or refused with a short message. */
function mutate(
  t: Test,
  name: string,
  original: Buffer,
  count: number,
  read: (bytes: Buffer) => void,
) {
  const random = new Random(original.length)
  const faults: string[] = []
  let refused = 0
  for (let round = 0; round < count * ROUNDS; round++) {
    for (const [kind, mutation] of Object.entries(MUTATIONS)) {
      const at = random.between(0, original.length - 1)
      try {
        read(mutation(original, at, random))
      } catch (error) {
        refused++
        const isClear = error instanceof InvalidInputError && /^.{10,600}$/s.test(error.message)
        if (!isClear) faults.push(`${kind} at ${at}: ${(error as Error).stack?.slice(0, 400)}`)
      }
    }
  }
  t.strictSame(faults, [], name)
  return refused
}

t.test('mutated uploads', async (t) => {
  const read = (bytes: Buffer) => {
    const jobGraph = readUpload(bytes).getJobGraph()
    const decided = decideParallelism(jobGraph)
    planView(jobGraph, decided)
    slotRequirements(jobGraph, decided)
  }
  for (const line of LINES) {
    for (const name of [
      'word-count',
      'chained-sources',
      'custom-write-object',
      'batch-word-count',
    ]) {
      const refused = mutate(t, `${line} ${name}`, recordedUpload(line, name), 20, read)
      t.ok(refused >= 20 * ROUNDS, 'at least every cut is refused')
    }
  }
})

t.test('mutated jars', async (t) => {
  const path = join(temporaryFolder(t), 'a.jar')
  const original = jarOf('a.Main', { 'a/Other.class': 'x' })
  const random = new Random(1)
  const outcomes = new Set<string>()
  for (let round = 0; round < 30 * ROUNDS; round++) {
    for (const mutation of Object.values(MUTATIONS)) {
      writeFileSync(path, mutation(original, random.between(0, original.length - 1), random))
      const reads = await Promise.allSettled([readManifest(path), lacksClass(path, 'a.Other')])
      for (const read of reads) outcomes.add(read.status === 'rejected' ? read.reason.name : 'read')
    }
  }
  t.strictSame([...outcomes].sort(), ['InvalidInputError', 'read'])
})

t.test('mutated _metadata', async (t) => {
  let refused = 0
  for (const name of readdirSync(recordingPath('savepoints/snapshots'))) {
    const bytes = readRecording(`savepoints/snapshots/${name}/_metadata`)
    refused += mutate(t, name, bytes, 15, readFlinkMetadata)
  }
  t.ok(refused > 500)
})

const hex = (...pieces: string[]) => Buffer.from(pieces.join('').replaceAll(' ', ''), 'hex')
const utf = (text: string) =>
  text.length.toString(16).padStart(4, '0') + Buffer.from(text).toString('hex')
const STREAM = 'aced0005'
const UID = '00'.repeat(8)
const arrayClass = (name: string) => `72 ${utf(name)} ${UID} 02 0000 78 70`
const FIRST_HANDLE = '71 007e0000'
/** A class with one field of any type. Flag 03 says that it has a `writeObject`. */
const linkClass = (flags: string) =>
  `72 ${utf('a.Link')} ${UID} ${flags} 0001 4c ${utf('next')} 74 ${utf('La;')} 78 70`

t.test('streams built to exhaust the reader are refused by their cause', async (t) => {
  const objects = `75 ${arrayClass('[La;')}`
  const cases: [string, Buffer, RegExp][] = [
    ['empty', hex(''), /truncated/],
    ['another protocol version', hex('aced0006 70'), /invalid stream header: ACED0006/],
    [
      'another object',
      hex(STREAM, '73', linkClass('02'), '70'),
      /holds a a\.Link, not a StreamGraph/,
    ],
    [
      'a vast byte array',
      hex(STREAM, '75', arrayClass('[B'), '7fffffff'),
      /2147483647 bytes are needed/,
    ],
    ['a vast object array', hex(STREAM, objects, '7fffffff'), /truncated or corrupt/],
    ['a negative length', hex(STREAM, objects, 'ffffffff'), /length is negative/],
    ['a vast string', hex(STREAM, '7c 7fffffffffffffff'), /truncated or corrupt/],
    ['an unknown handle', hex(STREAM, FIRST_HANDLE), /invalid handle value/],
    [
      'a class that extends itself',
      hex(STREAM, `73 72 ${utf('A')} ${UID} 02 0000 78`, FIRST_HANDLE),
      /class descriptor was expected/,
    ],
    [
      'deep arrays',
      hex(STREAM, objects, '00000001', `75 ${FIRST_HANDLE} 00000001`.repeat(60_000), '70'),
      /deeper than the limit/,
    ],
    [
      'deep superclasses',
      hex(STREAM, '73', `72 ${utf('A')} ${UID} 02 0000 78`.repeat(500), '70'),
      /more than 100 superclasses/,
    ],
    [
      'guesses within guesses',
      hex(STREAM, '73', linkClass('03'), `73 ${FIRST_HANDLE}`.repeat(60), '00'),
      /corrupt, or holds more than the limit/,
    ],
    [
      'too many values',
      Buffer.concat([hex(STREAM, objects, '00600000'), Buffer.alloc(0x600000, 0x70)]),
      /more than the limit of 5000000 values/,
    ],
  ]
  for (const [name, bytes, message] of cases)
    t.throws(() => readUpload(bytes), { name: 'InvalidInputError', message }, name)
})

t.test('a _metadata is refused for counts that it cannot hold', async (t) => {
  const start = (version: string) => `4960672d ${version} 0000000000000001`
  const cases: [Buffer, RegExp][] = [
    [hex(start('00000007')), /Unrecognized checkpoint version number: 7/],
    [hex(start('00000004'), '7fffffff'), /truncated or corrupt/],
    [hex(start('00000004'), '00000000 7fffffff'), /truncated or corrupt/],
    [hex(start('00000004'), '00000000 ffffffff'), /length is negative/],
  ]
  for (const [bytes, message] of cases)
    t.throws(() => readFlinkMetadata(bytes), { name: 'InvalidInputError', message })
})
