import { spawnSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { flinklet } from '../support/cli.js'
import { repoPath } from '../support/recordings.js'

t.test('the examples of the pages on writing jobs compile, and print their comments', async (t) => {
  const names = 'writing-jobs state windows joins async-io files testing-functions'.split(' ')
  const page = names.map((name) => readFileSync(repoPath(`docs/${name}.md`), 'utf8')).join('')
  const examples = [...page.matchAll(/```ts\n(.*?)```/gs)].map((match) => match[1]!)
  t.ok(examples.length > 0)
  // Inside the package, where its own name resolves.
  const folder = mkdtempSync(repoPath('build/docs-'))
  t.teardown(() => rmSync(folder, { recursive: true }))
  for (const [index, example] of examples.entries()) {
    writeFileSync(join(folder, `${index}.ts`), example)
  }
  const options = { strict: true, module: 'nodenext', types: ['node'], skipLibCheck: true }
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify({ compilerOptions: options }))
  const compiler = repoPath('node_modules/typescript/lib/tsc.js')
  const compiled = spawnSync(process.execPath, [compiler, '-p', folder], { encoding: 'utf8' })
  t.has(compiled, { status: 0, stdout: '' })

  for (const [index, example] of examples.entries()) {
    const stdout = [...example.matchAll(/^\/\/ (.*\n)/gm)].map((match) => match[1]).join('')
    const outcome = await flinklet([], { script: join(folder, `${index}.js`), cwd: folder })
    t.strictSame(outcome, { code: 0, stdout, stderr: '' })
  }
})
