import { StreamExecutionEnvironment } from '../../../src/index.js'

const env = StreamExecutionEnvironment.getExecutionEnvironment()
env.fromSequence(1, 1e15).rebalance().print()
await env.execute('numbers')
