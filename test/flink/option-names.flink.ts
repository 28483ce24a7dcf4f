import assert from 'node:assert/strict'
import { readdirSync, readFileSync } from 'node:fs'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { type ConfigOption, DECLARED_OPTIONS } from '../../src/core/configuration.js'
import { FLINK_RELEASES, type FlinkVersion } from '../../src/core/flink-version.js'
import { isReadBy } from '../../src/core/release-options.js'
import { checkClusterOptions } from '../../src/jobmaster/job-settings.js'
import { restartStrategy } from '../../src/scheduler/restart-strategy.js'
import { taskManagerMemory } from '../../src/taskmanager/memory.js'
import { LAG_OPTIONS } from '../../src/taskmanager/options.js'
import { repoPath } from '../support/recordings.js'
import { flinkVersions, installFlink } from './support.js'

/** Flink has no `ConfigOption` for these. */
const NOT_FLINKS =
  /^(sim\.|metrics\.reporter\.|initialClientHeartbeatTimeout$|\$internal\.restart-strategy\.)/

/** Where Flinklet declares another default, with the reason. */
const OTHER_DEFAULTS: Record<string, string> = {
  'client.timeout=undefined': 'without it, a command waits',
  'execution.batch.adaptive.auto-parallelism.max-parallelism=undefined':
    'as in Flink, the default parallelism comes before 128',
  'execution.checkpointing.interval=0': 'both mean off',
  'job-result-store.storage-path=': 'both mean not set',
  'jobmanager.memory.heap.size=1073741824': "only shown; Flink's scripts compute it",
  'jobmanager.scheduler=AdaptiveBatch': 'for BATCH jobs, as in Flink',
  'jobstore.max-capacity=Infinity': 'both mean no limit',
  'parallelism.default=-1': 'stands for "not set", which then counts as 1',
  'pipeline.jobvertex-parallelism-overrides=undefined': 'both mean none',
  'rest.address=127.0.0.1': 'where a TaskManager looks for its JobManager if nothing says',
  'rest.bind-port=undefined': 'falls back to rest.port',
  'rest.port=undefined': 'falls back to the address, and then to 8081',
  'security.ssl.rest.enabled=undefined': 'falls back to security.ssl.enabled',
  'state.backend.type=hashmap': 'what 1.20 uses when none is set',
  'state.backend.type=undefined': 'the checker tells "not set" apart',
  'task.cancellation.timeout=3000': 'ends a process of Flinklet, not a TaskManager',
  [`taskmanager.memory.network.max=${Number.MAX_SAFE_INTEGER}`]: 'both mean no limit',
  'taskmanager.numberOfTaskSlots=4': "Flinklet's cluster has room for a first job",
  'taskmanager.numberOfTaskSlots=undefined': 'a local cluster has the slots that its job needs',
  'web.access-control-allow-origin=undefined': 'no other web page may call a local server',
}

const VALUES = [
  '-1',
  '0',
  '1',
  '+1',
  '20',
  '1.5',
  '1e3',
  '0x10',
  '3000000000',
  'true',
  'TRUE',
  'yes',
]
  .concat('10 s', '10S', '1.5 s', '-1 s', '5 m', '5 mins', '2 d', '7 µs', 'PT1M', 'pt1m', 'P1D')
  .concat(
    '99999999999999999999',
    '99999999999999999 d',
    '1 gb',
    '1G',
    '1 gib',
    '1.5 gb',
    '9999999999 tb',
  )
  .concat('Ng', 'adaptive', 'reactive', 'LEGACY', 'claim', 'at_least_once', 'at-least-once', 'a:1')

async function declaredOptions() {
  const source = repoPath('build/src')
  for (const file of readdirSync(source, { recursive: true, encoding: 'utf8' })) {
    const path = `${source}/${file}`
    if (!file.endsWith('.js') || !/\/core\/configuration\.js'/.test(readFileSync(path, 'utf8')))
      continue
    if (/[^.\w]option\(/.test(readFileSync(path, 'utf8'))) await import(pathToFileURL(path).href)
  }
  // These declare their options as they read them.
  for (const type of ['fixed-delay', 'failure-rate', 'exponential-delay'])
    restartStrategy({ job: { 'restart-strategy.type': type }, cluster: {}, checkpointing: false })
  taskManagerMemory({})
  return [...DECLARED_OPTIONS.values()].filter(({ key }) => !NOT_FLINKS.test(key))
}

function takes(
  option: ConfigOption<unknown>,
  key: string,
  value: string,
  flinkVersion: FlinkVersion,
) {
  try {
    option.get({ [key]: value })
    checkClusterOptions({ configuration: { [key]: value }, flinkVersion })
    return true
  } catch {
    return false
  }
}

for (const version of flinkVersions()) {
  test(`options are declared as in Flink ${FLINK_RELEASES[version].version}`, async (t) => {
    const flink = await installFlink(version)
    const jar = await flink.jar('test/flink/DescribeOptions.java')
    const quiet = ['-Dorg.apache.logging.log4j.level=OFF', '-Dsun.jnu.encoding=UTF-8']
    const run = flink.java([...quiet, 'DescribeOptions', ...VALUES], [jar], { LC_ALL: 'C.UTF-8' })
    const { stdout, stderr, code } = await run
    assert.equal(code, 0, stderr)
    const real = stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
    const options = await declaredOptions()
    assert.ok(options.length > 80)
    const faults = { names: [] as string[], defaults: [] as string[], values: [] as string[] }
    for (const option of options) {
      const keys = option.keys.filter((key) => isReadBy(version, key))
      const [key] = keys
      if (key === undefined) continue
      const theirs = real
        .filter((each) => each.key === key)
        .sort((a, b) => b.older.length - a.older.length)[0]
      // Flink lists the names of rest.port, an option of its own, as this one's fallbacks.
      const names = key === 'rest.bind-port' ? [key] : theirs && [theirs.key, ...theirs.older]
      if (String(names) !== String(keys)) faults.names.push(`${keys}: Flink reads ${names}`)
      if (!theirs) continue
      const expected = theirs.default === null ? undefined : option.get({ [key]: theirs.default })
      const lag = LAG_OPTIONS.find((each) => each.key === option.key)
      const actual = lag ? lag.get({ 'sim.lags': 'flink' }) : option.get({})
      if (actual !== expected && !(`${key}=${actual}` in OTHER_DEFAULTS))
        faults.defaults.push(`${key} is ${actual}, and ${theirs.default} in Flink`)
      const kinder = VALUES.filter(
        (value) => !theirs.parses.includes(value) && takes(option, key, value, version),
      )
      if (kinder.length > 0) faults.values.push(`${key} takes ${kinder.join(', ')}`)
    }
    await t.test('names and aliases', () => assert.deepEqual(faults.names, []))
    await t.test('defaults', () => assert.deepEqual(faults.defaults, []))
    await t.test('no value is taken that Flink cannot parse', () =>
      assert.deepEqual(faults.values, []),
    )
  })
}
