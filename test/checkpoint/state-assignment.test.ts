import fc from 'fast-check'
import t from 'tap'
import { keyGroupRange, subtaskOfKeyGroup } from '../../src/checkpoint/key-groups.js'
import type { OperatorState, StateHandle } from '../../src/checkpoint/snapshot.js'
import {
  isFinishedOnRestore,
  type NamedState,
  repartitionOperatorState,
} from '../../src/checkpoint/state-assignment.js'

const SEEDED = { seed: 11, numRuns: 200 }
const sizes = fc.integer({ min: 1, max: 200 }).chain((max) => {
  const parallelism = fc.integer({ min: 1, max })
  return fc.record({ max: fc.constant(max), after: parallelism })
})

function operatorWith(handles: StateHandle[][], maxParallelism = 128): OperatorState {
  const subtasks = handles.map((handles, index) => ({ index, finished: false, handles }))
  const parallelism = handles.length
  return { operatorId: '0'.repeat(32), parallelism, maxParallelism, fullyFinished: false, subtasks }
}

const state = <T>(name: string, mode: NamedState<T>['mode'], ...items: T[]) => ({
  name,
  mode,
  items,
})
const itemsOf = <T>(assigned: NamedState<T>[][]) =>
  assigned.map((states) => states.flatMap((one) => one.items))

t.test('every key group has one owner, and both directions agree on it', async (t) => {
  t.strictSame(
    [0, 1, 2].map((index) => keyGroupRange(128, 3, index)),
    [
      { start: 0, end: 42 },
      { start: 43, end: 85 },
      { start: 86, end: 127 },
    ],
  )
  const agree = fc.property(sizes, ({ max, after }) => {
    const owners = Array.from({ length: after }, (_, index) => {
      const { start, end } = keyGroupRange(max, after, index)
      return Array<number>(end - start + 1).fill(index)
    }).flat()
    return owners.length === max && owners.every((o, g) => o === subtaskOfKeyGroup(max, after, g))
  })
  t.equal(fc.check(agree, SEEDED).counterexample, null)
})

t.test('split state stays put, or is cut into runs with the remainders spread', async (t) => {
  const before = [
    [state('a', 'SPLIT_DISTRIBUTE', 'a1', 'a2', 'a3'), state('b', 'SPLIT_DISTRIBUTE', 'b1')],
    [state('a', 'SPLIT_DISTRIBUTE', 'a4')],
  ]
  t.strictSame(repartitionOperatorState(before, 2), before)
  t.strictSame(itemsOf(repartitionOperatorState(before, 3)), [['a1', 'a2'], ['a3', 'b1'], ['a4']])
  t.strictSame(itemsOf(repartitionOperatorState(before, 1)), [['a1', 'a2', 'a3', 'a4', 'b1']])
})

t.test('no rescale loses or repeats an item of split state', async (t) => {
  const counts = fc.array(fc.nat(9), { minLength: 1, maxLength: 9 })
  const conserved = fc.property(counts, fc.integer({ min: 1, max: 12 }), (counts, parallelism) => {
    const before = counts.map((length, subtask) => [
      state('a', 'SPLIT_DISTRIBUTE', ...Array.from({ length }, (_, item) => `${subtask}.${item}`)),
    ])
    const after = itemsOf(repartitionOperatorState(before, parallelism))
    return after.length === parallelism && `${after.flat()}` === `${itemsOf(before).flat()}`
  })
  t.equal(fc.check(conserved, SEEDED).counterexample, null)
})

t.test('union state goes whole to all, and broadcast state is copied', async (t) => {
  const union = [[state('u', 'UNION', 1)], [state('u', 'UNION', 2)]]
  t.equal(itemsOf(repartitionOperatorState(union, 2)).join(' '), '1,2 1,2')
  const broadcast = [[state('b', 'BROADCAST', 1)], [state('b', 'BROADCAST', 2)]]
  t.equal(itemsOf(repartitionOperatorState(broadcast, 5)).join(' '), '1 2 1 2 1')
  const firstFinished = [[], broadcast[1]!]
  t.equal(itemsOf(repartitionOperatorState(firstFinished, 2)).join(' '), '2 2')
})

t.test('only a fully finished chain skips its operators', async (t) => {
  const partly = { ...operatorWith([[]]), subtasks: [{ index: 0, finished: true, handles: [] }] }
  const fully = { ...partly, fullyFinished: true, subtasks: [] }
  t.strictSame(
    [undefined, new Map([['a', partly]]), new Map([['a', fully]])].map((operators) =>
      isFinishedOnRestore([{ id: 'a' }], operators),
    ),
    [false, false, true],
  )
})
