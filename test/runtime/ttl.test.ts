import t from 'tap'
import type { DataStream, StateDeclarations } from '../../src/index.js'
import { heapLists, heapMaps } from '../../src/runtime/state/heap-tables.js'
import { Expiry, expiringLists, expiringMaps } from '../../src/runtime/state/ttl.js'
import type { StateDeclaration } from '../../src/streaming/state.js'
import { createTestHarness } from '../../src/testing.js'
import { localEnv } from './support.js'

/** A record is a key and a word to store; without a word, it reads all three states. */
async function storing(ttl: Omit<StateDeclaration, 'kind'>) {
  const harness = await createTestHarness((input: DataStream<[string, string?]>) =>
    input
      .keyBy((record) => record[0])
      .flatMap<string>(([, word], _, context) => {
        const value = context.valueState<{ word: string }>('v')
        const [list, map] = [context.listState<string>('l'), context.mapState<string, string>('m')]
        if (!word) {
          const counts = `${list.length}${map.size} ${map.isEmpty()} ${map.contains('a')}`
          return [`${value.value()?.word} [${list.get()}] [${map.values()}] ${counts}`]
        }
        value.update({ word })
        list.add(word)
        map.put(word, word)
        return []
      })
      .states({
        v: { kind: 'value', ...ttl },
        l: { kind: 'list', ...ttl },
        m: { kind: 'map', ...ttl },
      }),
  )
  const at = async (time: number, word?: string, key = 'k') => {
    await harness.setProcessingTime(time)
    await harness.processElement([key, word])
    return harness.takeOutput()[0]
  }
  return { harness, at }
}

const NOTHING = 'undefined [] [] 00 true false'
const ONLY_A = 'a [a] [a] 11 false true'

t.test('each value and item expires by its own time, which a restore keeps', async (t) => {
  const { harness, at } = await storing({ ttlMs: 100 })
  await at(0, 'a')
  await at(30, 'b')
  await harness.restore(await harness.snapshot())
  t.equal(await at(99), 'b [a,b] [a,b] 22 false true')
  t.equal(await at(100), 'b [b] [b] 11 false false')
  t.equal(await at(130), NOTHING)
})

t.test('OnReadAndWrite renews what is read, and nothing that has expired', async (t) => {
  const { at } = await storing({ ttlMs: 100, ttlUpdateType: 'OnReadAndWrite' })
  await at(0, 'a')
  t.strictSame(
    [await at(99), await at(198), await at(298), await at(299)],
    [ONLY_A, ONLY_A, NOTHING, NOTHING],
  )
})

t.test('keys that never come again leave the state', async (t) => {
  const { harness, at } = await storing({ ttlMs: 10 })
  const sizeAfter = async (from: number) => {
    for (let time = from; time < from + 200; time++) await at(time, 'a', `${time}`)
    return [...(await harness.snapshot()).operators.values()][0]![0]!.size
  }
  t.equal(await sizeAfter(1000), await sizeAfter(2000))
})

t.test('a restore may add a time-to-live, or take it away', async (t) => {
  const [plain, expiring] = [await storing({}), await storing({ ttlMs: 100 })]
  await plain.at(500, 'a')
  await expiring.harness.restore(await plain.harness.snapshot())
  t.equal(await expiring.at(1000), ONLY_A)
  await plain.harness.restore(await expiring.harness.snapshot())
  t.equal(await expiring.at(1100), NOTHING)
  t.equal(await plain.at(9000), ONLY_A)
})

t.test("in a backend that does not sweep, such as a worker's cache on Flink", async (t) => {
  let now = 0
  const options = { backend: {}, state: { ttlMs: 100 }, clock: { now: () => now } } as never
  const storedLists = new Map([['k', ['old']]])
  const storedMaps = new Map([['k', new Map([['old', 'old']])]])
  const lists = expiringLists(heapLists(storedLists), new Expiry(options))
  const maps = expiringMaps(heapMaps(storedMaps), new Expiry(options))
  const sizesAt = (time: number) => {
    now = time
    return [lists.get('k').length, maps.size('k')]
  }
  t.strictSame(
    [sizesAt(500), sizesAt(599), sizesAt(600)].map(String),
    ['1,1', '1,1', '0,0'],
    'what was stored without a time expires too',
  )
  for (let time = 1000; time < 3000; time++) {
    sizesAt(time)
    lists.append('k', ['new'])
    maps.set('k', time, 'new')
  }
  t.strictSame(sizesAt(3000), [99, 99])
  t.ok(storedLists.get('k')!.length < 200, 'a list that is read drops what has expired')
  t.equal(storedMaps.get('k')!.size, 99, 'and so does a map')
})

t.test('a wrong declaration is refused', async (t) => {
  const declare = (states: StateDeclarations) => () => localEnv().fromData(1).states(states)
  t.throws(declare({ a: { kind: 'operatorList', ttlMs: 5 } }), /no option "ttlMs"/)
  t.throws(declare({ a: { kind: 'value', ttlMs: 0 } }), /ttlMs of the state "a"/)
  t.throws(declare({ a: { kind: 'value', ttlUpdateType: 'OnReadAndWrite' } }), /ttlMs/)
})
