import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join, relative, sep } from 'node:path'
import t from 'tap'
import { repoPath } from './support/recordings.js'

const ORDER = (
  'core graph checkpoint java jvm streaming runtime packaging taskmanager scheduler jobmaster dispatcher ' +
  'storage jars simulation api routes cluster client environments workers loading check dashboard cli'
).split(' ')

const src = repoPath('src')
const folderOf = (file: string) => relative(src, file).split(sep)[0]!
const files = readdirSync(src, { recursive: true, encoding: 'utf8' })
  .filter((file) => file.endsWith('.ts') && file.includes(sep))
  .map((file) => join(src, file))

t.test('each folder of src imports only from those before it', async (t) => {
  const faults = files.flatMap((file) => {
    const rank = ORDER.indexOf(folderOf(file))
    if (rank < 0) return [`${folderOf(file)} has no place in the order`]
    const imports = readFileSync(file, 'utf8').matchAll(/(?:from |import\(?\s*)'(\.[^']+)'/g)
    return [...imports]
      .map(([, path]) => folderOf(join(dirname(file), path!)))
      .filter((folder) => ORDER.indexOf(folder) > rank)
      .map((folder) => `${relative(src, file)} imports from ${folder}`)
  })
  t.ok(files.length > 100)
  t.same(faults, [])
})
