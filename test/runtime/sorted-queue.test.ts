import fc from 'fast-check'
import t from 'tap'
import { SortedQueue } from '../../src/runtime/state/sorted-queue.js'

t.test('items leave in order, however they came', async (t) => {
  const compare = (a: { n: number }, b: { n: number }) => a.n - b.n
  const item = fc.record({ n: fc.nat(20) })
  const steps = fc.array(fc.option(item, { freq: 3 }), { maxLength: 80, size: 'max' })
  const agrees = fc.property(fc.array(item), steps, (first, steps) => {
    const queue = new SortedQueue([...first], compare)
    const model = [...first]
    return steps.every((added) => {
      model.sort(compare)
      if (queue.length !== model.length || queue.peek()?.n !== model[0]?.n) return false
      if (added) {
        queue.push(added)
        model.push(added)
      } else {
        queue.pop()
        model.shift()
      }
      return true
    })
  })
  t.equal(fc.check(agrees, { seed: 1, numRuns: 500 }).counterexample, null)
})
