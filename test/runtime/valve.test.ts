import t from 'tap'
import { timeAfter } from './valve.js'

const RETURNS = '0=0 1=1000 0=idle 0=active 0=10 1=5000'

t.test('an input that returns from idleness counts once it has caught up', async (t) => {
  t.equal(timeAfter([0, 0], `${RETURNS} 0=6000 1=9000`), '2:0 3:1000 6:5000 8:6000')
})

t.test('between connected streams it counts at once, as in Flink', async (t) => {
  t.equal(timeAfter([0, 1], RETURNS), '2:0 3:1000')
})

for (const inputs of [
  [0, 0],
  [0, 1],
]) {
  t.test(`an input that has ended does not end time for an idle one (${inputs})`, async (t) => {
    t.equal(
      timeAfter(inputs, '0=5 1=Infinity 0=idle 0=active 0=7 0=idle 0=Infinity'),
      '2:5 3:idle 4:active 5:7 6:idle 7:active 7:Infinity',
    )
  })
}
