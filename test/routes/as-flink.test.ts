import t from 'tap'
import { operatorIdOfUid } from '../../src/graph/hashing.js'
import { simCluster } from '../simulation/support.js'
import { recordedGraphs } from '../support/recordings.js'
import { twoVertexPlan } from '../support/rest.js'
import { LINES, postGraph, recordedUpload } from '../support/uploads.js'

for (const flinkVersion of LINES) {
  t.test(
    `a client that collects rows gets none, and then their end: ${flinkVersion}`,
    async (t) => {
      const { call, get, submit, advance } = await simCluster(t, { flinkVersion })
      const plan = twoVertexPlan({ 'sim.job.duration': '1 min' })
      Object.assign(plan.nodes[1]!, { collectAccumulator: 'rows' })
      const jobId = await submit(plan)
      const ask = (uid: string) => {
        const operator = flinkVersion === '2.2' ? uid : operatorIdOfUid(uid)
        const body = { serializedCoordinationRequest: '' }
        return call('POST', `/jobs/${jobId}/coordinators/${operator}`, body)
      }
      const { serializedCoordinationResult } = (await ask('totals')).body
      t.match(
        Buffer.from(serializedCoordinationResult, 'base64').toString(),
        /CollectCoordinationResponse/,
      )
      t.match(await ask('orders'), { status: 500, text: /cannot handle client event/ })
      t.equal((await ask('other')).status, flinkVersion === '2.2' ? 404 : 500)
      await advance(60_000)
      const { 'job-execution-result': result } = await get(`/jobs/${jobId}/execution-result`)
      t.strictSame(Object.keys(result['accumulator-results']), ['rows'])
    },
  )

  t.test(`a dynamic job's vertex waits for its input: ${flinkVersion}`, async (t) => {
    const { details, submit, advance } = await simCluster(t, { flinkVersion })
    const load = { orders: { backlog: 1000, capacity: 100 } }
    const jobId = await submit({ ...twoVertexPlan({}, -1), jobType: 'BATCH', load })
    const shown = async () => {
      const job = await details(jobId)
      return [job.vertices.map((vertex: any) => vertex.parallelism), job['pending-operators']]
    }
    t.strictSame(await shown(), flinkVersion === '2.2' ? [[1], 1] : [[1, -1], undefined])
    await advance(60_000)
    t.strictSame(await shown(), [[1, 1], flinkVersion === '2.2' ? 0 : undefined])
  })

  t.test(`a uid names an operator of an upload: ${flinkVersion}`, async (t) => {
    const cluster = await simCluster(t, {
      flinkVersion,
      slots: 16,
      configuration: { 'sim.job.duration': '1 h' },
    })
    const { body } = await postGraph(cluster, recordedUpload(flinkVersion, 'windowed-aggregation'))
    const jobId = body.jobUrl.slice('/jobs/'.length)
    await cluster.succeed('PUT', `/sim/jobs/${jobId}/load`, { vertices: { sums: { capacity: 7 } } })
    t.equal(
      Object.values(await cluster.sim.load(jobId)).filter((v: any) => v.capacity === 7).length,
      1,
    )
    t.match(await cluster.sim.addFault({ effect: 'fail-task', jobId, vertex: 'sums' }), {
      fired: 1,
    })
  })
}

t.test("a dynamic job runs under the ids that 2.2's JobManager gave it", async (t) => {
  const { details, submit, advance } = await simCluster(t, { slots: 100 })
  const cases = recordedGraphs('2.2.0').filter(
    ({ expected }) => expected.incremental && !expected.job.savepoint,
  )
  t.ok(cases.length > 20)
  for (const { name, plan, expected } of cases) {
    const jobId = await submit(plan)
    await advance(10_000)
    const idsOf = ({ vertices }: any) => vertices.map(({ id }: any) => id)
    t.strictSame(idsOf(await details(jobId)), idsOf(expected.incremental), name)
  }
})
