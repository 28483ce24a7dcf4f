import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { fileSink, StreamExecutionEnvironment } from '../../src/index.js'
import { startCluster } from '../../src/testing.js'
import { temporaryFolder } from '../support/folders.js'
import { fixedDelay } from '../support/scripted-cluster.js'

const COUNT = 300

t.test('a job that runs code writes each record once, whatever the rules do to it', async (t) => {
  const { client, close, port } = await startCluster()
  t.teardown(close)
  const { sim } = client
  const output = temporaryFolder(t)
  const env = StreamExecutionEnvironment.createRemoteEnvironment('127.0.0.1', port, {
    ...fixedDelay(10, '0 s'),
  })
  env.enableCheckpointing(20)
  env.fromSequence(1, COUNT).sinkTo(fileSink(output))

  // Its last checkpoint, at least, must pass all three.
  await sim.hold({ state: 'DEPLOYING', duration: 10 })
  await sim.addFault({ effect: 'fail-task' })
  await sim.addFault({ effect: 'decline-checkpoint' })
  await sim.addFault({ effect: 'fail-checkpoint' })
  const hold = await sim.hold({ state: 'CHECKPOINT' })
  const { jobId } = await env.executeAsync()
  while ((await sim.faults()).find(({ id }) => id === hold.id)?.holding === 0);
  await sim.addFault({ effect: 'restart-jobmanager' })
  await client.result(jobId)

  t.strictSame(
    (await sim.faults()).map(({ fired }) => fired),
    [1, 1, 1, 1, 1, 1],
  )
  const written = readdirSync(output)
    .filter((name) => name.startsWith('part-'))
    .flatMap((name) => readFileSync(join(output, name), 'utf8').trim().split('\n').map(Number))
  t.strictSame(
    written.sort((a, b) => a - b),
    Array.from({ length: COUNT }, (_, index) => index + 1),
  )
})
