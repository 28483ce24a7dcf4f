import assert from 'node:assert/strict'
import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { type TestContext, test } from 'node:test'
import { jdkTool } from '../../src/jvm/flink-home.js'
import { repoPath } from '../support/recordings.js'
import {
  CLUSTER_OPTIONS,
  noteRun,
  precedenceScenario,
  programScenario,
  sqlScenario,
  upload,
} from './main-scenario.js'
import { compare, type Scenario, Target } from './scenario.js'
import {
  type Flink,
  flinkVersions,
  installFlink,
  type Options,
  run,
  scratchFolder,
  until,
} from './support.js'

async function serve(t: TestContext, flink: Flink, jar: string, options: Options) {
  const settings = Object.entries(options).map(([key, value]) => `-D${key}=${value}`)
  const args = ['serve', '--port', '0', '--run-jars', '--task-managers', '1', '--slots', '8']
  const server = run(process.execPath, [repoPath('build/src/cli/main.js'), ...args, ...settings], {
    FLINK_HOME: flink.home,
    FLINKLET_TOKEN: 'a secret',
  })
  t.after(() => {
    server.kill('SIGTERM')
    return server
  })
  const [line] = await until('Flinklet', () =>
    /^.*\n/.exec(server.printed.stdout + server.printed.stderr),
  )
  return { server, target: new Target(flink, jar, JSON.parse(line).url, true) }
}

const nestedJarScenario: Scenario = async (target) => {
  const jar = join(target.folder, 'fat.jar')
  copyFileSync(target.jar, jar)
  mkdirSync(join(target.folder, 'lib'))
  copyFileSync(await target.flink.jar(), join(target.folder, 'lib/jobs.jar'))
  const tool = jdkTool('java').replace(/java$/, 'jar')
  assert.equal((await run(tool, ['--update', '--file', jar, '-C', target.folder, 'lib'])).code, 0)
  const noJar = join(target.folder, 'text.jar')
  writeFileSync(noJar, 'no zip file')
  for (const [label, file] of Object.entries({ with: jar, without: target.jar, 'no jar': noJar })) {
    const path = `/jars/${await upload(target, file)}/run`
    await noteRun(target, label, path, { programArgsList: ['nested'] })
  }
}

const isAlive = (pid: number) => {
  try {
    return process.kill(pid, 0)
  } catch {
    return false
  }
}

/** On Flink, each of these would take the JobManager with it. */
async function testMisbehaviour(t: TestContext, flink: Flink, jar: string) {
  const options = { 'jobmanager.memory.heap.size': '128m', 'env.java.opts.all': '-Dgiven=yes' }
  const { server, target } = await serve(t, flink, jar, options)
  const path = `/jars/${await upload(target)}/run`
  const runMain = (...programArgsList: string[]) => target.call('POST', path, { programArgsList })
  const nameOf = async (...args: string[]) => {
    const { body } = await runMain(...args)
    return (await target.get(`/jobs/${body.jobid ?? assert.fail(body.errors)}`)).name
  }
  assert.equal(await nameOf('look', 'given'), 'yes')
  assert.equal(await nameOf('look', 'FLINKLET_TOKEN'), 'null')

  const bare = await runMain('echo', 'execution.checkpointing.dir=/no/scheme')
  assert.match(bare.body.errors[0], /The scheme \(hdfs:\/\/, file:\/\/, etc\) is null/)
  await runMain('say', 'hunter2')
  assert.doesNotMatch((await runMain('exit', '3')).body.errors[0], /hunter2/)
  for (const leftover of ['pool', 'child']) {
    const jvm = await nameOf('pid')
    await runMain(leftover, join(scratchFolder(), 'file'))
    assert.notEqual(await nameOf('pid'), jvm, `a ${leftover} ends the JVM`)
  }

  const pidFile = join(scratchFolder(), 'pid')
  const hanging = runMain('hang', pidFile).catch(() => {})
  const pid = await until('main to hang', () =>
    existsSync(pidFile) ? Number(readFileSync(pidFile)) : 0,
  )
  for (const [args, reason] of [
    [['exit', '3'], /ended its JVM with exit code 3/],
    [['eat'], /OutOfMemoryError/],
  ] as const) {
    const { status, body } = await runMain(...args)
    assert.equal(status, 400)
    assert.match(body.errors[0], reason)
  }
  const trigger = join(scratchFolder(), 'exit')
  assert.equal(await nameOf('late-exit', trigger), 'late exit')
  assert.equal(await nameOf('echo'), '1:echo')
  assert.ok(isAlive(pid))
  server.kill('SIGTERM')
  assert.equal((await server).code, 0)
  await hanging
  assert.ok(!isAlive(pid), 'the JVM ends with the server')

  const impatient = (await serve(t, flink, jar, { 'sim.jars.timeout': '1 s' })).target
  const body = { programArgsList: ['hang', pidFile] }
  const late = await impatient.call('POST', `/jars/${await upload(impatient)}/run`, body)
  assert.match(late.body.errors[0], /did not return within 1 s \(sim\.jars\.timeout\)/)
}

for (const flinkVersion of flinkVersions()) {
  test(`a jar's main does what it does on Flink ${flinkVersion}`, async (t) => {
    const flink = await installFlink(flinkVersion)
    const jar = await flink.jar('test/flink/Programs.java')
    const configuration = { ...CLUSTER_OPTIONS, 'web.refresh-interval': 10 }
    const real = await flink.startCluster({ slots: 8, configuration })
    t.after(() => real.close())
    const scenarios = {
      programs: programScenario,
      'lib/ inside the jar': nestedJarScenario,
      'SQL and tables': sqlScenario,
      'whose option wins': precedenceScenario,
    }
    for (const [name, scenario] of Object.entries(scenarios)) {
      await t.test(name, async (t) => {
        const { target } = await serve(t, flink, jar, CLUSTER_OPTIONS)
        await compare(t, scenario, new Target(flink, jar, real.url, false), target)
      })
    }
    await real.close()
    await t.test('a main that hangs, exits or eats memory costs that request alone', (t) =>
      testMisbehaviour(t, flink, jar),
    )
  })
}
