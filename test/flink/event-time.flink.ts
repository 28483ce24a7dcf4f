import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import type { FlinkVersion } from '../../src/core/flink-version.js'
import { Random } from '../../src/core/random.js'
import { SlidingEventTimeWindows } from '../../src/index.js'
import { collect, localEnv, range } from '../runtime/support.js'
import { timeAfter } from '../runtime/valve.js'
import { flinkVersions, installFlink, scratchFolder } from './support.js'

async function askFlink(version: FlinkVersion, topic: string, lines: string[]) {
  const flink = await installFlink(version)
  const file = join(scratchFolder(), 'questions')
  writeFileSync(file, lines.join('\n'))
  const jar = await flink.jar('test/flink/EventTime.java')
  const { stdout, stderr, code } = await flink.java(['EventTime', topic, file], [jar])
  assert.equal(code, 0, stderr)
  return stdout.split(/\r?\n/)
}

/** Times are close together and often go back, so that ties and stragglers are common. */
function randomSequence(seed: number) {
  const random = new Random(seed)
  const channels = random.between(1, 5)
  const steps = range(1, 60).map((step) => {
    const what = ['idle', 'active'][random.between(0, 4)] ?? random.between(step - 20, step) >> 1
    return `${random.between(0, channels - 1)}=${what}`
  })
  return { channels, steps: steps.join(' ') }
}

for (const version of flinkVersions()) {
  test(`watermarks and idleness combine as in the valve of Flink ${version}`, async () => {
    const sequences = range(1, 5000).map(randomSequence)
    const lines = sequences.map(({ channels, steps }) => `${channels} ${steps}`)
    const answers = await askFlink(version, 'valve', lines)
    for (const [index, { channels, steps }] of sequences.entries()) {
      assert.equal(timeAfter(Array(channels).fill(0), steps), answers[index], lines[index])
    }
  })

  test(`a late record fires sliding windows in the order of Flink ${version}`, async () => {
    const cases = [
      [15, 5, 12],
      [10, 3, -7],
      [4, 1, 0],
    ] as const
    const lines = cases.map((numbers) => numbers.join(' '))
    const answers = await askFlink(version, 'sliding', lines)
    for (const [index, [size, slide, time]] of cases.entries()) {
      const starts = localEnv()
        .fromData(100, time)
        .assignTimestampsAndWatermarks({ timestamp: (record) => record })
        .windowAll(SlidingEventTimeWindows.of(size, slide))
        .allowedLateness(1000)
        .process((all, { window }) => (all.includes(time) ? [window.start] : []))
      assert.equal((await collect(starts)).join(' '), answers[index])
    }
  })
}
