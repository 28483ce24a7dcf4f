// Counts 200,000 sessions of one key, once for each order that is named, and prints each run as JSON.
import { EventTimeSessionWindows, StreamExecutionEnvironment } from 'flinklet'

const SESSIONS = 200_000

for (const order of process.argv.slice(2)) {
  const env = StreamExecutionEnvironment.getExecutionEnvironment()
  let missing = SESSIONS
  env
    .fromSequence(1, SESSIONS)
    .map((n) => ({ at: 1000 * (order === 'newest' ? SESSIONS - n : n), count: 1 }))
    .assignTimestampsAndWatermarks({ timestamp: ({ at }) => at })
    .keyBy(() => 'one')
    .window(EventTimeSessionWindows.withGap(10))
    .sum('count')
    .addSink(({ count }) => {
      missing -= count
    })
  const { netRuntimeMs } = await env.execute('sessions')
  console.log(JSON.stringify({ ms: netRuntimeMs, missing }))
}
