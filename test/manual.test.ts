import { execFile } from 'node:child_process'
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import t from 'tap'
import { startCluster } from '../src/cluster/cluster.js'
import { SIM_OPTIONS } from '../src/cluster/cluster-options.js'
import { flinklet } from './support/cli.js'
import { temporaryFolder } from './support/folders.js'
import { repoPath } from './support/recordings.js'

const run = promisify(execFile)
const read = (path: string) => readFileSync(repoPath(path), 'utf8')
const pages = ['README.md', ...readdirSync(repoPath('docs')).map((name) => `docs/${name}`)].filter(
  (path) => path.endsWith('.md'),
)
const examples = (language: string) =>
  [...read('README.md').matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 'gs'))].map(
    (m) => m[1]!,
  )

const skip = await run('sh', ['-c', 'command -v curl']).then(
  () => false,
  () => 'needs sh and curl',
)

t.test("the README's curl commands print what their comments say", { skip }, async (t) => {
  const cluster = await startCluster({ clock: 'manual' })
  t.teardown(cluster.close)
  const script = examples('sh')
    .filter((example) => example.includes('curl'))
    .join('')
  const options = { cwd: repoPath(''), env: { ...process.env, no_proxy: '*' } }
  const local = script.replaceAll('localhost:8081', `127.0.0.1:${cluster.port}`)
  const { stdout } = await run('sh', ['-c', local], options)
  const said = [...script.matchAll(/^# (.*)/gm)].map((match) => match[1])
  t.equal(said.length, 2)
  t.same(stdout.match(/{"status".*?}/g), said)
})

t.test("the README's recorded savepoint is refused, with the fix", async (t) => {
  const example = examples('sh').find((text) => text.startsWith('R='))!
  const [assignment, command] = example.split('\n')
  const args = command!.replaceAll('$R', assignment!.slice(2)).split(' ').slice(1)
  const result = await flinklet(args, { cwd: repoPath('') })
  t.match(result, { code: 1, stdout: /call uid\("count"\)/ })
})

t.test("the README's job counts words into files", async (t) => {
  const cwd = temporaryFolder(t)
  writeFileSync(join(cwd, 'job.ts'), examples('ts')[0]!)
  writeFileSync(join(cwd, 'in.txt'), 'To be, to\n')
  t.match(await flinklet(['run', 'job.ts', '--', 'in.txt', 'out'], { cwd }), { code: 0 })
  const parts = readdirSync(join(cwd, 'out')).filter((name) => name.startsWith('part-'))
  const lines = parts.flatMap((name) =>
    readFileSync(join(cwd, 'out', name), 'utf8')
      .trim()
      .split('\n'),
  )
  t.same(lines.map((line) => Object.values(JSON.parse(line)).join(' ')).sort(), [
    'be 1',
    'to 1',
    'to 2',
  ])
})

t.test("every option of Flinklet's own is in the manual", async (t) => {
  const page = read('docs/configuration.md')
  t.same(
    SIM_OPTIONS.map(({ key }) => key).filter((key) => !page.includes(`\`${key}\``)),
    [],
  )
})

t.test('every link leads somewhere, and the README links every page', async (t) => {
  const anchors = (path: string) =>
    [...read(path).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title!
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    )
  const broken = [...pages, 'CHANGELOG.md', 'CONTRIBUTING.md'].flatMap((page) => {
    const prose = read(page).replace(/```.*?```/gs, '')
    return [...prose.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].flatMap(
      ([link, file, anchor]) => {
        const target = file ? join(dirname(page), file) : page
        const found = existsSync(repoPath(target)) && (!anchor || anchors(target).includes(anchor))
        return found ? [] : `${page}: ${link}`
      },
    )
  })
  t.same(broken, [])
  t.same(
    pages.slice(1).filter((page) => !read('README.md').includes(`(${page})`)),
    [],
  )
})
