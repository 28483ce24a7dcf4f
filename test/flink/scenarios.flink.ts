import assert from 'node:assert/strict'
import { test } from 'node:test'
import { startCluster } from '../../src/cluster/cluster.js'
import { attachedScenario, commandLineScenario } from './command-line-scenario.js'
import { collectScenario, directoryScenario, dynamicScenario } from './pipeline-scenarios.js'
import { requestHeadScenario } from './request-head-scenario.js'
import { badUploadScenario, cancel, jarScenario, noteJob } from './rest-scenario.js'
import { compare, type Scenario, Target } from './scenario.js'
import { flinkVersions, installFlink } from './support.js'

const oldApiScenario: Scenario = async (target) => {
  const jar = await target.flink.jar('test/flink/Settings120.java')
  const run = async (...args: string[]) => {
    const { stdout, stderr } = await target.flink.cli(['run', '-m', target.address, ...args])
    return /JobID (\w{32})/.exec(stdout)?.[1] ?? assert.fail(stderr)
  }
  const jobId = await run('-d', jar, 'objects', `file://${target.folder}`)
  await noteJob(target, 'settings given as objects', jobId)
  await cancel(target, jobId)
  const { vertices } = await target.reaches(await run('-p', '2', jar, 'dataset'), 'FINISHED')
  target.note(
    'DataSet job',
    vertices.map(({ name, parallelism }: any) => [name, parallelism]),
  )
}

for (const flinkVersion of flinkVersions()) {
  test(`Flinklet answers as Flink ${flinkVersion} does`, async (t) => {
    const flink = await installFlink(flinkVersion)
    const jar = await flink.jar()
    // Flink would otherwise show a job's details up to three seconds late.
    const real = await flink.startCluster({
      slots: 8,
      configuration: { 'web.refresh-interval': 10 },
    })
    t.after(() => real.close())
    const ours = await startCluster({ flinkVersion, taskManagers: 1, slots: 8 })
    t.after(() => ours.close())

    const scenarios = {
      'the command line': commandLineScenario,
      'attached clients': attachedScenario,
      jars: jarScenario,
      'collected rows': collectScenario,
      'a dynamic job': dynamicScenario,
      'directories of snapshots': directoryScenario,
      'long requests': requestHeadScenario,
      'bad uploads': badUploadScenario,
      ...(flinkVersion === '1.20' && { 'the APIs of 1.x': oldApiScenario }),
    }
    for (const [name, scenario] of Object.entries(scenarios)) {
      await t.test(name, (t) =>
        compare(
          t,
          scenario,
          new Target(flink, jar, real.url, false),
          new Target(flink, jar, ours.url, true),
        ),
      )
    }
  })
}
