import t from 'tap'
import { simCluster } from '../simulation/support.js'

const pathOf = (lineLength: number, start = '/v1/overview?x=') =>
  start.padEnd(lineLength - 'GET  HTTP/1.1'.length, 'x')

t.test("a request line over 4,096 bytes gets Flink's 404, and a flag", async (t) => {
  const { call, sim } = await simCluster(t)
  t.equal((await call('GET', pathOf(4096))).status, 200)
  for (const length of [4097, 100_000])
    t.match(await call('GET', pathOf(length)), {
      status: 404,
      body: { errors: ['Unable to load requested file /bad-request.'] },
    })
  t.equal(
    (await call('GET', pathOf(5000, '/sim/journal?limit=').replaceAll('x', '0') + 1)).status,
    200,
  )
  await t.rejects(sim.assertNoFlags(), /oversized-request at GET \/v1\/overview/)
})

t.test('headers over 8,192 bytes cost a request its body', async (t) => {
  const { call } = await simCluster(t)
  const dispose = (size: number) =>
    call('POST', '/savepoint-disposal', { 'savepoint-path': 's3://b/s' }, { x: 'x'.repeat(size) })
  t.equal((await dispose(8000)).status, 200)
  t.match(await dispose(8192), {
    status: 400,
    body: { errors: [/savepoint-path must not be omitted/] },
  })
})
