import { setTimeout as sleep } from 'node:timers/promises'
import t, { type Test } from 'tap'
import { Random } from '../../src/core/random.js'
import type { DataStream, JobHandle } from '../../src/index.js'
import { temporaryFolder } from '../support/folders.js'
import { type Row, randomStages } from './random-topology.js'
import { Log, range, resilientEnv, sorted, transactionalSink, until } from './support.js'

/** FLINKLET_SEEDS=1-500 runs more of them. */
const [FIRST = 1, LAST = FIRST] = (process.env.FLINKLET_SEEDS ?? '1-12').split('-').map(Number)
const PARTITIONS = 4
const ROUNDS = 3
const BURSTS = 8

async function loseTaskManager({ client }: JobHandle) {
  const { taskmanagers } = (await client.request('GET', '/taskmanagers')) as any
  await client.request('POST', '/sim/taskmanagers', { body: { slots: 4 } })
  await client.request('DELETE', `/sim/taskmanagers/${taskmanagers[0].id}`)
}

/** One job in three runs, each at another parallelism, with failures all along. */
async function survive(t: Test, seed: number) {
  const random = new Random(seed)
  const stages = randomStages(random)
  const timed = stages.some((stage) => stage.needsTime) || seed % 2 === 0
  const log = new Log<Row>(PARTITIONS)
  const input: Row[] = []
  const { sink, committed } = transactionalSink<Row>()
  let fuse = Number.POSITIVE_INFINITY
  const tripwire = (row: Row) => {
    if (--fuse === 0) throw new Error('tripped')
    return row
  }
  let path: string | undefined

  for (let round = 1; round <= ROUNDS; round++) {
    const env = resilientEnv(random.between(1, 4))
    if (path) env.setSavepointRestoreSettings({ path })
    if (random.next() < 0.3) env.disableOperatorChaining()
    const watermarks = timed ? { timestamp: (row: Row) => row.time } : undefined
    let stream: DataStream<Row> = env.fromSource(log.source, { watermarks }).uid('log')
    for (const [index, stage] of stages.entries()) {
      stream = stage.build(stream.map(tripwire).uid(`before ${index}`), `stage ${index}`)
    }
    stream.map(tripwire).uid('last').sinkTo(sink).uid('sink')
    const job = await env.executeAsync()

    for (let burst = 0; burst < BURSTS; burst++) {
      if (random.next() < 0.3) fuse = random.between(1, 60)
      if (random.next() < 0.08) await loseTaskManager(job)
      for (let left = random.between(0, 80); left > 0; left--) {
        const row = { key: random.between(0, 9), value: random.between(0, 99), time: input.length }
        input.push(row)
        log.append([row], random.between(0, PARTITIONS - 1))
      }
      // Only spreads the input over checkpoints; nothing depends on how long it takes.
      await sleep(random.between(0, 12))
    }
    if (round === ROUNDS) {
      fuse = random.between(1, 40)
      log.end()
    } else {
      const targetDirectory = temporaryFolder(t)
      // A failure may spoil a stop, after which the job restarts.
      await until(async () => {
        path = await job.stop({ targetDirectory }).catch((error) => error.savepointPath)
        return path
      })
    }
    await job.result()
  }
  const expected = stages.reduce((rows, stage) => stage.model(rows), input)
  t.strictSame(sorted(committed()), sorted(expected), stages.map(({ name }) => name).join(' > '))
}

for (const seed of range(FIRST, LAST)) {
  t.test(`no record is lost or doubled: seed ${seed}`, (t) => survive(t, seed))
}
