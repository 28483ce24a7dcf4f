import { execFile } from 'node:child_process'
import * as fs from 'node:fs'
import { createRequire } from 'node:module'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import t from 'tap'
import { startFlinklet } from '../support/cli.js'
import { repoPath } from '../support/recordings.js'
import { PLAN_FILE } from './support.js'

t.setTimeout(180_000)

const manifest = JSON.parse(fs.readFileSync(repoPath('package.json'), 'utf8'))
const root = fs.mkdtempSync(join(tmpdir(), 'flinklet-package-'))
const project = join(root, 'project')
t.teardown(() => fs.rmSync(root, { recursive: true, force: true }))

async function run(cwd: string, command: string, ...args: string[]) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(npm_|NODE_OPTIONS)/i.test(name),
  )
  const env = { ...Object.fromEntries(inherited), npm_config_cache: join(root, 'cache') }
  const shell = process.platform === 'win32' && command !== process.execPath
  try {
    return (await promisify(execFile)(command, args, { cwd, env, shell })).stdout
  } catch (error: any) {
    throw new Error(`${error.message}\n${error.stdout}`)
  }
}

/**
 * Packs a copy without scripts, as `prepare` would rebuild under the running tests. To stay offline,
 * the declared dependencies, and no others, are linked from the checkout.
 */
async function install() {
  const copy = join(root, 'copy')
  const files = fs.readdirSync(repoPath(''), { withFileTypes: true }).filter((e) => e.isFile())
  for (const name of ['build/src', 'docs', 'examples', ...files.map(({ name }) => name)]) {
    fs.cpSync(repoPath(name), join(copy, name), { recursive: true })
  }
  const { scripts, dependencies, ...offline } = manifest
  fs.writeFileSync(join(copy, 'package.json'), JSON.stringify(offline))
  const tarball = (await run(copy, 'npm', 'pack', '--silent')).trim()
  fs.mkdirSync(project)
  fs.writeFileSync(join(project, 'package.json'), '{"type": "module"}')
  await run(project, 'npm', 'install', '--offline', '--no-audit', join(copy, tarball))
  for (const name of [...Object.keys(dependencies), '@types/node']) {
    const link = join(project, 'node_modules', name)
    fs.mkdirSync(dirname(link), { recursive: true })
    fs.symlinkSync(repoPath(`node_modules/${name}`), link, 'junction')
  }
}

t.before(install)

t.test('the command works outside the checkout', async (t) => {
  const command = join(project, 'node_modules/.bin/flinklet')
  t.equal((await run(project, command, '--version')).trim(), manifest.version)
  t.match(await run(project, command, 'run', PLAN_FILE, '-Dsim.job.duration=1ms'), /has finished/)

  const script = join(project, 'node_modules/flinklet', manifest.bin.flinklet)
  const server = startFlinklet(['serve', '--port', '0'], { cwd: project, script })
  const { url } = JSON.parse((await server.printed(/^.*\n/))[0])
  for (const path of [
    '/overview',
    '/docs/swagger-ui.css',
    '/docs/json',
    '/',
    '/sim/dashboard/app.js',
  ])
    t.equal((await fetch(url + path)).status, 200, path)
  const job = `
    import { StreamExecutionEnvironment } from 'flinklet'

    const factor: number = 21
    const env = StreamExecutionEnvironment.getExecutionEnvironment()
    env.fromData(2).map((n) => \`answer \${n * factor}\`).print()
    await env.execute()
  `
  fs.writeFileSync(join(project, 'answer.ts'), job)
  t.match(await run(project, command, 'run', '-m', url, 'answer.ts'), /answer 42/)
  server.child.kill()
  await server.ended
})

t.test('the links of the README and the docs lead to files of the package', async (t) => {
  const installed = join(project, 'node_modules/flinklet')
  const docs = fs.readdirSync(join(installed, 'docs')).map((name) => `docs/${name}`)
  const links = ['README.md', ...docs.filter((name) => name.endsWith('.md'))].flatMap((page) => {
    const text = fs.readFileSync(join(installed, page), 'utf8')
    const paths = text.matchAll(/\]\(([\w./-]+)(?:#[^)]*)?\)/g)
    return Array.from(paths, ([, path]) => join(dirname(page), path!))
  })
  t.ok(links.includes(join('docs', 'sdk.md')))
  t.strictSame(
    links.filter((path) => !fs.existsSync(join(installed, path))),
    [],
  )
})

// light-my-request is pinned for this: its later releases bring a `cookie` that wants Node 22.
t.test('no package that is installed with it wants a newer Node', async (t) => {
  const { satisfies } = createRequire(repoPath('node_modules/fastify/'))('semver')
  const { packages } = JSON.parse(fs.readFileSync(repoPath('package-lock.json'), 'utf8'))
  const oldest = `${manifest.engines.node.replace('>=', '')}.0`
  const unfit = Object.entries<any>(packages).filter(
    ([, { dev, engines }]) => !dev && !satisfies(oldest, engines?.node ?? '*'),
  )
  t.strictSame(unfit, [])
})

t.test('the import works, and has its types', async (t) => {
  const program = `
    import { ClusterClient, JobRefusedError, StreamExecutionEnvironment } from 'flinklet'
    import { startCluster } from 'flinklet/testing'

    await (await startCluster()).close()
    const env = StreamExecutionEnvironment.getExecutionEnvironment({ 'sim.job.mode': 'simulated' })
    const lengths = env.fromData('a', 'bb').map((word) => word.length)
    // @ts-expect-error a number has no length
    lengths.filter((length) => length.length > 0).print()
    const job = await env.executeAsync('typed')
    await job.result()
    console.log(await job.status(), job.client instanceof ClusterClient, JobRefusedError.name)
  `
  fs.writeFileSync(join(project, 'job.ts'), program)
  const options = '--strict --module nodenext --target es2022 --types node'.split(' ')
  await run(
    project,
    process.execPath,
    repoPath('node_modules/typescript/lib/tsc.js'),
    ...options,
    'job.ts',
  )
  t.equal(await run(project, process.execPath, 'job.js'), 'FINISHED true JobRefusedError\n')
})
