// FOLDER write|read|overflow [GENERATOR]
import { join } from 'node:path'
import { inspect } from 'node:util'
import {
  fileSink,
  flinkSink,
  flinkSource,
  StreamExecutionEnvironment,
  TumblingEventTimeWindows,
} from '../../../src/index.js'

const [folder = '', direction, connector = 'datagen'] = process.argv.slice(2)
const env = StreamExecutionEnvironment.getExecutionEnvironment()
env.enableCheckpointing(200)
env.setRestartStrategy({ type: 'none' })

const schema = {
  id: 'BIGINT NOT NULL',
  "it's `odd`": 'STRING',
  price: 'DECIMAL(6, 2)',
  placed: 'TIMESTAMP_LTZ(3)',
  day: 'DATE',
  bytes: 'BYTES',
  sizes: 'ARRAY<INT NOT NULL>',
  tags: 'MAP<STRING, DOUBLE>',
  buyer: { known: 'BOOLEAN', since: 'TIMESTAMP(3)' },
} as const
const orders = {
  connector: 'filesystem',
  options: { path: join(folder, 'orders'), format: 'json' },
  schema,
}

if (direction === 'read') {
  const eventTime = { column: 'placed', maxOutOfOrdernessMs: 2 * 86_400_000 } as const
  env
    .fromSource(flinkSource({ ...orders, bounded: true, eventTime }))
    .uid('orders')
    .windowAll(TumblingEventTimeWindows.of(5000))
    .process((all, { window }) => [
      [
        window.start,
        all.length,
        inspect(
          all.find(({ id }) => id % 5n === 0n),
          { breakLength: 999, compact: 9 },
        ),
      ],
    ])
    .sinkTo(fileSink(join(folder, 'windows')))
} else {
  const options = { 'fields.id.kind': 'sequence', 'fields.id.start': 0, 'fields.id.end': 9 }
  env
    .fromSource(flinkSource({ connector, options, schema: { id: 'BIGINT NOT NULL' } }))
    .uid('ids')
    .map(({ id }) => ({
      id,
      "it's `odd`": id === 0n ? null : 'é',
      price: direction === 'write' ? '19.9' : '1234567',
      placed: new Date(1000 * Number(id)),
      day: '2026-03-14',
      bytes: Uint8Array.of(1, 2),
      sizes: [1, 2],
      tags: new Map([['a', 0.5]]),
      buyer: { known: true, since: new Date(7) },
    }))
    .sinkTo(flinkSink(orders))
    .name('Orders')
    .uid('orders')
}
await env.execute(`connectors: ${direction}`)
