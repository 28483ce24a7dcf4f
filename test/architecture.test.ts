import { readdirSync, readFileSync } from 'node:fs'
import { posix, sep } from 'node:path'
import t from 'tap'
import * as publicApi from '../src/index.js'
import { MODULE_API } from '../src/workers/load-module.js'
import { repoPath } from './support/recordings.js'

/** What each folder of src imports. Only those above it may be listed. */
const IMPORTS: Record<string, string> = {
  core: '',
  graph: 'core',
  api: 'core graph',
  checkpoint: 'core graph',
  java: 'core graph checkpoint',
  jvm: 'core graph',
  streaming: 'core graph api',
  runtime: 'core graph checkpoint streaming',
  packaging: 'core graph checkpoint java jvm streaming runtime',
  taskmanager: 'core graph api checkpoint streaming runtime packaging',
  scheduler: 'core graph checkpoint taskmanager',
  jobmaster: 'core graph checkpoint taskmanager scheduler',
  dispatcher: 'core graph checkpoint taskmanager scheduler jobmaster',
  storage: 'core graph checkpoint java dispatcher',
  jars: 'core graph api checkpoint java jvm taskmanager scheduler jobmaster dispatcher storage',
  simulation: 'core graph api checkpoint java taskmanager scheduler jobmaster dispatcher jars',
  routes:
    'core graph api checkpoint java jvm taskmanager scheduler jobmaster dispatcher storage jars simulation',
  cluster:
    'core graph api jvm taskmanager scheduler jobmaster dispatcher storage jars simulation routes',
  check: 'core graph checkpoint java jvm packaging taskmanager storage',
  client: 'core graph api java',
  environments: 'core graph api streaming packaging taskmanager cluster client',
  workers: 'core graph api streaming runtime packaging dispatcher check client environments',
  dashboard: 'core graph api',
  cli: 'core graph api jvm streaming runtime packaging taskmanager dispatcher storage jars simulation cluster check client environments workers',
  'index.ts': 'streaming check client environments',
  'testing.ts': 'runtime simulation cluster client',
}

/** Whose built files a folder starts as a process or serves, without importing them. */
const NAMES_BY_PATH: Record<string, string> = {
  packaging: 'workers bundled',
  routes: 'dashboard swagger-ui',
  cli: 'bundled',
}

/** A method of each kind of stream returns another kind, as in Flink's API, so their types meet. */
const STREAM_CLASSES =
  /^streaming\/(windowed-stream|connected-streams|broadcast-streams|joins)\.ts$/

const sources = new Map(
  readdirSync(repoPath('src'), { recursive: true, encoding: 'utf8' })
    .filter((file) => /\.c?ts$/.test(file))
    .map((file) => [file.replaceAll(sep, '/'), readFileSync(repoPath(`src/${file}`), 'utf8')]),
)
const folderOf = (file: string) => file.split('/')[0]!
const listed = (names = '') => names.split(' ').filter(Boolean)
const matches = (file: string, pattern: RegExp) =>
  Array.from(sources.get(file)!.matchAll(pattern), ([, path]) => path!)

/** Types and dynamic imports count too. */
const importsOf = (file: string) =>
  matches(file, /(?:from |import\(?\s*)'(\.[^']+)\.js'/g).map((path) =>
    posix.join(posix.dirname(file), `${path}.ts`),
  )

function breaches(allowed: Record<string, string>, targetsOf: (file: string) => string[]) {
  return [...sources.keys()].flatMap((file) => {
    const folders = [folderOf(file), ...listed(allowed[folderOf(file)])]
    const others = targetsOf(file).filter((target) => !folders.includes(folderOf(target)))
    return others.map((target) => `${file} -> ${target}`)
  })
}

t.test('the list has every folder, each after those that it imports', async (t) => {
  const order = Object.keys(IMPORTS)
  t.strictSame([...new Set([...sources.keys()].map(folderOf))].sort(), order.toSorted())
  const upward = order.flatMap((folder, rank) =>
    listed(IMPORTS[folder])
      .filter((other) => !order.slice(0, rank).includes(other))
      .map((other) => `${folder} -> ${other}`),
  )
  t.strictSame(upward, [])
})

t.test('a folder imports only what is listed for it', async (t) => {
  t.strictSame(breaches(IMPORTS, importsOf), [])
})

t.test('a folder names by path only what is listed for it', async (t) => {
  const pathsOf = (file: string) => matches(file, /['`]build\/src\/([\w-]+\/[^'`]*)/g)
  t.ok(pathsOf('packaging/process-messages.ts').includes('workers/job-process.js'))
  t.strictSame(breaches(NAMES_BY_PATH, pathsOf), [])
})

t.test('no files import each other in a circle', async (t) => {
  const onlyNamesType = (file: string, next: string) =>
    STREAM_CLASSES.test(file) &&
    next === 'streaming/data-stream.ts' &&
    !/^import (?!type )[^']*'\.\/data-stream\.js'/m.test(sources.get(file)!)
  const circles: string[] = []
  const done = new Set<string>()
  const visit = (file: string, trail: string[]) => {
    if (trail.includes(file)) circles.push(trail.slice(trail.indexOf(file)).join(' -> '))
    else if (!done.has(file)) {
      for (const next of importsOf(file))
        if (!onlyNamesType(file, next)) visit(next, [...trail, file])
      done.add(file)
    }
  }
  for (const file of sources.keys()) visit(file, [])
  t.strictSame(circles, [])
})

t.test("a job's module is handed all that the package exports", async (t) => {
  t.strictSame(MODULE_API, { ...publicApi })
})
