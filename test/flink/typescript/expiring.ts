// FILE TTL|none|fewer [write]. Adds a line to the file whenever its states hold something else.
import { appendFileSync } from 'node:fs'
import { StreamExecutionEnvironment } from '../../../src/index.js'

const [file = '', ttl, write] = process.argv.slice(2)
const env = StreamExecutionEnvironment.getExecutionEnvironment()
env.setRestartStrategy({ type: 'none' })

const expiry = Number(ttl) > 0 ? { ttlMs: Number(ttl) } : {}
const states = {
  value: { kind: 'value', ...expiry },
  list: { kind: 'list', ...expiry },
  map: { kind: 'map', ...expiry },
} as const
let last = ''

env
  .fromGenerator((index) => index, { recordsPerSecond: 50 })
  .uid('ticks')
  .keyBy(() => 'key')
  .process({
    states: ttl === 'fewer' ? { value: 'value', list: 'list' } : states,
    processElement(_, { valueState, listState, mapState }) {
      const [value, list, map] = [valueState('value'), listState('list'), mapState('map')]
      if (write && !last) {
        value.update('a')
        list.addAll(['b', 'c'])
        map.put('d', 'e')
      }
      const held = JSON.stringify([value.value(), list.get(), map.entries()])
      if (held !== last) appendFileSync(file, `${held}\n`)
      last = held
    },
  })
  .uid('states')
await env.execute('expiring')
