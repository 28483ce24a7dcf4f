// OUT. Two inputs fall idle right behind records that a slow operator has yet to take.
import {
  fileSink,
  StreamExecutionEnvironment,
  TumblingEventTimeWindows,
} from '../../../src/index.js'

const env = StreamExecutionEnvironment.getExecutionEnvironment()
env.enableCheckpointing(2000)
env.setRestartStrategy({ type: 'none' })

/** Gives these times, and then nothing for ever. */
function times(records: number[], idleness: { idleTimeoutMs?: number } = {}) {
  const source = {
    bounded: false,
    createSplits: () => [0],
    async *read() {
      yield { records, rest: 0 }
      await new Promise(() => setInterval(() => {}, 1000))
    },
  }
  return env.fromSource(source, { watermarks: { timestamp: Number, ...idleness } })
}

const idleness = { idleTimeoutMs: 100 }
function slow(time: number) {
  if (time === 0) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000)
  return time
}

times([...Array(99).keys()], idleness)
  .connect(times([99], idleness))
  .map(slow, slow)
  .union(times([5000]))
  .windowAll(TumblingEventTimeWindows.of(1000))
  .process((all) => [all.length])
  .sinkTo(fileSink(process.argv[2] ?? ''))
await env.execute('idle')
