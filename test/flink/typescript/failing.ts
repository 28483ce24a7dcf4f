// throw|misuse|exit|caught|spin FILE|stall FILE
import { writeFileSync } from 'node:fs'
import { StreamExecutionEnvironment } from '../../../src/index.js'

const [how, file = ''] = process.argv.slice(2)
const env = StreamExecutionEnvironment.getExecutionEnvironment()
env.setRestartStrategy({ type: 'fixed-delay', attempts: 1, delayMs: 1 })
const numbers = env.fromSequence(1, 3)

function check(number: number) {
  if (how === 'throw') throw new RangeError(`${number} is too small`)
  if (how === 'exit') process.exit(7)
  if (how === 'spin') spin()
  return () => number
}

function spin() {
  for (writeFileSync(file, String(process.pid)); ; );
}

/** The worker stops reading between two batches, each of which is larger than a pipe. */
function stall() {
  env
    .fromGenerator(() => 'x'.repeat(2 ** 21), { recordsPerSecond: 20 })
    .rebalance()
    .map(() => Boolean(setImmediate(spin)))
}

/** A key selector throws into a function that goes on, and then asks Flink for its state. */
function caught() {
  numbers
    .assignTimestampsAndWatermarks({ timestamp: Number })
    .keyBy(Number)
    .flatMap<number>((number, out, { listState }) => {
      try {
        out.collect(number)
      } catch {
        listState('refused').get()
      }
      return []
    })
    .keyBy((number): number => {
      throw new RangeError(`${number} has no key`)
    })
    .print()
}

if (how === 'stall') stall()
else if (how === 'caught') caught()
else numbers.map(check).print()
await env.execute(`failing: ${how}`)
