// throw|misuse|exit|spin FILE
import { writeFileSync } from 'node:fs'
import { StreamExecutionEnvironment } from '../../../src/index.js'

const [how, file = ''] = process.argv.slice(2)
const env = StreamExecutionEnvironment.getExecutionEnvironment()
env.setRestartStrategy({ type: 'fixed-delay', attempts: 1, delayMs: 1 })
env
  .fromSequence(1, 3)
  .map(function check(number) {
    if (how === 'throw') throw new RangeError(`${number} is too small`)
    if (how === 'exit') process.exit(7)
    if (how === 'spin') for (writeFileSync(file, String(process.pid)); ; );
    return () => number
  })
  .print()
await env.execute(`failing: ${how}`)
