import { isDeepStrictEqual } from 'node:util'
import { runInNewContext } from 'node:vm'
import fc from 'fast-check'
import t from 'tap'
import { recordCopier, recordSizer } from '../../src/runtime/shapes.js'
import { keyGroupOf, keyIdOf, keyOf } from '../../src/runtime/state/keys.js'
import { copyRecord, copyState } from '../../src/streaming/data/copy.js'
import { decodeValue } from '../../src/streaming/data/decoder.js'
import { encodedSize, encodeValue } from '../../src/streaming/data/encoder.js'

const text = fc.oneof(
  fc.string({ unit: 'binary', maxLength: 150, size: 'max' }),
  fc.constantFrom('__proto__', 'constructor', '\ud800', '"}; throw 1; //', '\0', '0', 'a', ''),
)
const plainData = fc.anything({
  key: text,
  values: [text, fc.double(), fc.integer(), fc.boolean(), fc.constantFrom(null, undefined, -0)],
  withBigInt: true,
  withMap: true,
  withSet: true,
  withNullPrototype: true,
  withTypedArray: true,
  maxDepth: 3,
  maxKeys: 4,
})
const holds = <T>(arbitrary: fc.Arbitrary<T>, check: (value: T) => boolean) =>
  fc.check(fc.property(arbitrary, check), { seed: 1, numRuns: 300 }).counterexample

t.test('plain data survives copying and encoding, and its size is that of its bytes', async (t) => {
  const survives = (value: unknown) =>
    [copyRecord(value), copyState(value), decodeValue(encodeValue(value))].every((copy) =>
      isDeepStrictEqual(copy, value),
    ) && encodedSize(value) === encodeValue(value).length
  t.equal(holds(plainData, survives), null)
  const rare = [
    new Date(5),
    Buffer.from('abc').subarray(1),
    new BigInt64Array([-1n]),
    'é'.repeat(2e4),
    Array.from({ length: 5000 }, (_, n) => ({
      [`k${n % 3}`]: `${n}`.padEnd(n % 30, n % 7 ? 'x' : 'é'),
    })),
  ]
  t.ok(survives(rare))
})

t.test('code made for a shape gives what the general code does, for any shape', async (t) => {
  const agrees = ([learnt, other]: unknown[]) => {
    const [copier, sizer] = [recordCopier(), recordSizer()]
    return [...Array(70).fill(learnt), other].every(
      (value) =>
        Buffer.from(encodeValue(copier.apply(value))).equals(encodeValue(value)) &&
        sizer.apply(value) === encodedSize(value),
    )
  }
  t.equal(holds(fc.tuple(plainData, plainData), agrees), null)
  for (const other of [{ b: 2, a: [1] }, { a: [1] }, { a: [1, 2], b: 2 }, { a: [1], b: 2, c: 3 }]) {
    t.ok(agrees([{ a: [1], b: 2 }, other]))
  }

  const copier = recordCopier()
  const row = { a: { b: 1 } }
  for (let round = 0; round < 300; round++) copier.apply(row)
  t.not((copier.apply(row) as typeof row).a, row.a)
  class Lookalike {
    b = 1
  }
  t.throws(() => copier.apply({ a: new Lookalike() }), { steps: ['.a'], message: /Lookalike/ })
})

t.test('state refuses whatever a copy would change', async (t) => {
  const circular: unknown[] = []
  circular.push(circular)
  const refused: [unknown, RegExp][] = [
    [{ at: [new URL('a:')] }, /value\.at\[0\] is an instance of class URL/],
    [new (class Tally extends Map {})(), /class Tally/],
    [new Map([['f', () => 1]]), /a function/],
    [Symbol('s'), /a symbol/],
    [{ [Symbol('s')]: 1 }, /symbol key/],
    [Object.defineProperty({}, 'x', { get: () => 1, enumerable: true }), /getter .* x/],
    [Object.defineProperty({}, 'x', { value: 1 }), /hidden property x/],
    [Object.assign([1], { name: 'x' }), /named properties/],
    [Array(2), /holes/],
    [Object.assign(new Set(), { x: 1 }), /Set with properties/],
    [/x/, /RegExp/],
    [circular, /circular/],
  ]
  for (const [value, reason] of refused) {
    const error = t.throws(() => copyState(value)) as any
    t.match(error.explain('No'), reason)
  }
  t.strictSame(copyState(runInNewContext('({ list: [1] })')), { list: [1] })
})

t.test('a cut-off value is reported as damaged', async (t) => {
  const bytes = encodeValue({ name: 'abc', list: [1.5, 2] })
  for (let length = 0; length < bytes.length; length++) {
    t.throws(() => decodeValue(bytes.subarray(0, length)), { message: /damaged/ })
  }
})

t.test('keys are equal exactly when their values are, and come back as they were', async (t) => {
  const part = fc.constantFrom<unknown>(1, 1n, '1', 'n1', true, 'true', null, '', '\0', '\0[]', NaN)
  const key = fc.oneof(
    part,
    fc.array(fc.oneof(part, fc.array(part, { maxLength: 1 })), { maxLength: 2 }),
  )
  const faithful = ([a, b]: unknown[]) =>
    isDeepStrictEqual(keyOf(keyIdOf(a, '')), a) &&
    Object.is(keyIdOf(a, ''), keyIdOf(b, '')) === isDeepStrictEqual(a, b)
  t.equal(holds(fc.tuple(key, key), faithful), null)
  t.equal(keyIdOf([-0], ''), keyIdOf([0], ''))
})

t.test('version 1 of the encodings stays as snapshots have it', async (t) => {
  const keys = [0, 1, -7, 2 ** 40, 0.5, 'a', 'größe', 5n, true, null, ['a', 1]]
  t.strictSame(
    keys.map((key) => keyGroupOf(keyIdOf(key, ''), 128)),
    [41, 28, 55, 57, 97, 126, 44, 83, 32, 11, 4],
  )
  t.equal(keyIdOf(['a', 1, 2n, null], ''), '\0["sa","n1","i2",null]')
  const value = { a: [1, 0.5, 'é', 2n], m: new Map([[true, new Set([null])]]), d: new Date(0) }
  t.equal(
    Buffer.from(encodeValue(value)).toString('hex'),
    '0a03070161090404010000000500000000' +
      '0000e03f0801e9000607013207016d0c01030d01010701640e0000000000000000',
  )
})

t.test('keys spread evenly over key groups', async (t) => {
  for (const make of [(n: number) => n * 128, (n: number) => `user-${n}`]) {
    const counts = new Array(128).fill(0)
    for (let n = 0; n < 64_000; n++) counts[keyGroupOf(make(n), 128)]++
    t.ok(Math.min(...counts) > 400 && Math.max(...counts) < 600)
  }
})
