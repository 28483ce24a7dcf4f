import { spawnSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { parse } from 'yaml'
import { EFFECTS, EVENTS, HELD_STATES, RULE_FIELDS } from '../../src/api/fault-rule.js'
import { flinklet } from '../support/cli.js'
import { repoPath } from '../support/recordings.js'
import { simCluster } from './support.js'

const page = ['testing', 'faults', 'journal']
  .map((name) => readFileSync(repoPath(`docs/${name}.md`), 'utf8'))
  .join('')
const blocks = (language: string) =>
  [...page.matchAll(new RegExp(`\`\`\`${language}\\n(.*?)\`\`\``, 'gs'))].map((match) => match[1]!)

t.test('the programs of the pages on testing print what their comments say', async (t) => {
  // Inside the package, where its own name resolves.
  const folder = mkdtempSync(repoPath('build/docs-'))
  t.teardown(() => rmSync(folder, { recursive: true }))
  t.equal(blocks('js').length, 5)
  for (const example of blocks('js')) {
    const script = join(folder, 'example.js')
    writeFileSync(script, example)
    const said = [...example.matchAll(/console\.log.* \/\/ (.*\n)/g)].map((match) => match[1])
    t.strictSame(await flinklet([], { script }), { code: 0, stdout: said.join(''), stderr: '' })
  }
})

t.test('their scenario and rules are accepted, and they name every effect and field', async (t) => {
  const { sim } = await simCluster(t, { scenario: parse(blocks('yaml')[0]!) })
  for (const rule of blocks('json')) await sim.addFault(JSON.parse(rule))
  t.equal((await sim.faults()).length, 7)
  const names = [...Object.keys(RULE_FIELDS), ...Object.keys(EFFECTS), ...EVENTS, ...HELD_STATES]
  t.strictSame(
    names.filter((name) => !new RegExp(`[\`"]${name}[\`"]`).test(page)),
    [],
  )
})

t.test('the TypeScript recipe passes', async (t) => {
  const outcome = await flinklet([], { script: repoPath('build/examples/recipes/deployer.js') })
  t.match(outcome, { code: 0, stdout: /survived/, stderr: /^$/ })
})

const skip = spawnSync('python3', ['--version']).status !== 0 && 'python3 is not installed'

t.test('the Python recipe passes', { skip }, async (t) => {
  const command = [process.execPath, repoPath('build/src/cli/main.js')]
  const outcome = spawnSync('python3', [repoPath('examples/recipes/deployer.py'), ...command], {
    encoding: 'utf8',
    env: { ...process.env, NODE_OPTIONS: '' },
    timeout: 60_000,
  })
  t.match(outcome, { status: 0, stderr: /Ran 3 tests.*OK/s })
})
