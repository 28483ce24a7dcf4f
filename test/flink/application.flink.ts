import { test } from 'node:test'
import * as scenarios from './application-scenarios.js'
import { compare, Target } from './scenario.js'
import { flinkVersions, installFlink } from './support.js'

const SCENARIOS = {
  'exit codes': scenarios.exitScenario,
  'failed jobs': scenarios.failedJobScenario,
  'usrlib, arguments and routes': scenarios.routesScenario,
  'several jobs, and results': scenarios.severalJobsScenario,
  savepoints: scenarios.savepointScenario,
  'high availability': scenarios.highAvailabilityScenario,
}

for (const flinkVersion of flinkVersions()) {
  test(`standalone-job does what that of Flink ${flinkVersion} does`, async (t) => {
    const flink = await installFlink(flinkVersion)
    const jar = await flink.jar('test/flink/Programs.java')
    // Each scenario starts its own clusters, so these have no address.
    const target = (simulated: boolean) => new Target(flink, jar, '', simulated)
    for (const [name, scenario] of Object.entries(SCENARIOS))
      await t.test(name, (t) => compare(t, scenario, target(false), target(true)))
  })
}
