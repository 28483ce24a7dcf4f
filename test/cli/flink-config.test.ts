import { mkdirSync, writeFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import t, { type Test } from 'tap'
import { flinkProperties, readConfigFolder } from '../../src/cli/flags/flink-config.js'
import { clusterSettings } from '../../src/cluster/cluster-options.js'
import { ClusterClient } from '../../src/index.js'
import { ENDLESS } from '../client/support.js'
import { freePorts, run, until } from '../flink/support.js'
import { flinklet, startFlinklet } from '../support/cli.js'
import { temporaryFolder } from '../support/folders.js'
import { repoPath } from '../support/recordings.js'

function folderWith(t: Test, files: Record<string, string | Buffer>) {
  const folder = temporaryFolder(t)
  for (const [name, content] of Object.entries(files))
    writeFileSync(join(folder, name), content, { mode: 0o755 })
  return folder
}

t.test('config.yaml is read nested or flat, however it was saved', async (t) => {
  const text =
    "# top\nrest:\n  port: 1 # one\n\nrest.address: 'a: b'\nversion: 1.20\nlist: [a, b]\n"
  const configuration = {
    'rest.port': '1',
    'rest.address': 'a: b',
    version: '1.20',
    list: '[a, b]',
  }
  for (const saved of [text, `\ufeff${text.replaceAll('\n', '\r\n')}`]) {
    const read = await readConfigFolder(folderWith(t, { 'config.yaml': saved }), '2.2')
    t.strictSame(read, { configuration, onlyReader: undefined })
  }
  const faults = {
    'a: [secret': /not valid YAML: (?!.*secret)/s,
    '- a': /must hold options/,
    'a:': /a has no value/,
    'a:\n  b:\u00a0c': /Line 2 of .* has a no-break space/,
    'a:\n\u00a0\u00a0b: c': /Line 2 of .* has a no-break space/,
  }
  for (const [bad, message] of Object.entries(faults))
    await t.rejects(readConfigFolder(folderWith(t, { 'config.yaml': bad }), '2.2'), message)
})

t.test('flink-conf.yaml is for 1.20, which prefers it', async (t) => {
  const legacy = { 'flink-conf.yaml': '\ufeffa: x: y # c\r\nbroken\r\n  b: [1\r\n' }
  const both = folderWith(t, { ...legacy, 'config.yaml': 'a: new' })
  t.strictSame((await readConfigFolder(both, '1.20')).configuration, { a: 'x: y', b: '[1' })
  t.strictSame((await readConfigFolder(both, '2.2')).configuration, { a: 'new' })
  await t.rejects(readConfigFolder(folderWith(t, legacy), '2.2'), /does not read its flink-conf/)
})

t.test('FLINK_PROPERTIES has an option a line', async (t) => {
  const FLINK_PROPERTIES = '\n  # no\n  dir: file:///$NAME\r\nquoted: "a b"\n'
  t.strictSame(flinkProperties({ FLINK_PROPERTIES, NAME: 'x' }), {
    dir: 'file:///x',
    quoted: 'a b',
  })
  t.throws(() => flinkProperties({ FLINK_PROPERTIES: 'a: b\nc=d' }), /Line 2/)
})

t.test('-D wins over FLINK_PROPERTIES, and that over the file', async (t) => {
  const FLINK_CONF_DIR = folderWith(t, { 'flink-conf.yaml': 'rest.port: 0\na: 1\nb: 1\nc: 1' })
  const env = { FLINK_CONF_DIR, FLINK_PROPERTIES: 'b: 2\nc: 2' }
  const server = startFlinklet(['serve', '-Dc=3'], { env })
  t.teardown(() => void server.child.kill())
  const client = new ClusterClient(JSON.parse((await server.printed(/^.*\n/))[0]).url)
  const shown = await client.request<any[]>('GET', '/jobmanager/config')
  t.match(Object.fromEntries(shown.map(({ key, value }) => [key, value])), {
    a: '1',
    b: '2',
    c: '3',
  })
  t.match(await client.overview(), { flinkVersion: '1.20.1' })
})

t.test('a port that Flink would guard with TLS is not opened to others without it', async (t) => {
  const settings = (host: string, configuration: Record<string, boolean>) => () =>
    clusterSettings({ host, configuration })
  for (const key of ['security.ssl.rest.enabled', 'security.ssl.enabled']) {
    t.throws(settings('0.0.0.0', { [key]: true }), {
      message: `${key} is true, but Flinklet has no TLS`,
    })
    t.doesNotThrow(settings('127.0.0.1', { [key]: true }))
  }
  const internal = { 'security.ssl.enabled': true, 'security.ssl.rest.enabled': false }
  t.doesNotThrow(settings('0.0.0.0', internal))
})

t.test('--run-jars says what it needs', async (t) => {
  const result = await flinklet(['serve', '--port', '0', '--run-jars'], { env: { FLINK_HOME: '' } })
  t.match(result, { code: 2, stderr: /Set FLINK_HOME/ })
})

t.test("the image's entry script runs a compose file's JobManager and TaskManagers", async (t) => {
  const [port, rpcPort] = await freePorts(2)
  const folder = folderWith(t, {
    flinklet: `#!/bin/sh\nexec "${process.execPath}" "${repoPath('build/src/cli/main.js')}" "$@"\n`,
    base: '#!/bin/sh\necho through the base image\nexec "$@"\n',
    'plan.json': JSON.stringify(ENDLESS),
  })
  // Enough of a Flink for a server that is sent no jar.
  mkdirSync(join(folder, 'lib'))
  writeFileSync(join(folder, 'lib/flink-dist-1.20.1.jar'), '')
  const container = (args: string[], more = {}) => {
    const started = run(repoPath('docker/entrypoint.sh'), args, {
      NODE_OPTIONS: '',
      PATH: folder + delimiter + process.env.PATH,
      FLINK_ENTRYPOINT: join(folder, 'base'),
      FLINK_HOME: folder,
      FLINK_CONF_DIR: '',
      JAVA_HOME: folder,
      XDG_CACHE_HOME: folder,
      JOB_MANAGER_RPC_ADDRESS: '127.0.0.1',
      FLINK_PROPERTIES: `rest.port: ${port}\njobmanager.rpc.port: ${rpcPort}`,
      ...more,
    })
    t.teardown(() => started.kill())
    return started
  }
  const url = `http://127.0.0.1:${port}`
  const shows = (field: string, value: unknown) =>
    until(`${field} to be ${value}`, () =>
      fetch(`${url}/overview`)
        .then(async (answer) => ((await answer.json()) as any)[field] === value)
        .catch(() => false),
    )
  const large = container(['taskmanager'], { TASK_MANAGER_NUMBER_OF_TASK_SLOTS: '8' })
  const session = container(['jobmanager'])
  await shows('slots-total', 8)
  await shows('flink-version', '1.20.1')
  const small = container(['taskmanager'])
  await shows('slots-total', 9)
  small.kill('SIGKILL')
  await shows('slots-total', 8)
  session.kill('SIGTERM')
  t.match(await session, { code: 0, stdout: /^through the base image/ })

  const application = container(['standalone-job', '--jars', join(folder, 'plan.json')])
  await shows('slots-total', 8)
  await shows('jobs-running', 1)
  for (const process of [application, large]) {
    process.kill('SIGTERM')
    t.match(await process, { code: 143 })
  }
  t.match(await container(['echo', 'a  b']), { code: 0, stdout: /image\na {2}b\n/ })
})
