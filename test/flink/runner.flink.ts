import assert from 'node:assert/strict'
import { delimiter, dirname, join } from 'node:path'
import { before, describe, test } from 'node:test'
import { openFlinkHome } from '../../src/jvm/flink-home.js'
import { repoPath } from '../support/recordings.js'
import { installFlink, run, scratchFolder } from './support.js'
import { packaged } from './typescript/support.js'

describe("a TypeScript source, driven without Flink's task", () => {
  let lines: string[]

  before(async () => {
    const flink = await installFlink()
    const { javaCommand, classPath } = openFlinkHome(flink.home)
    const jar = await packaged(flink, repoPath('build/test/flink/runner/numbers.js'))
    const classes = scratchFolder()
    const compiled = await run(join(dirname(javaCommand), 'javac'), [
      ...['-proc:none', '-cp', [classPath, jar].join(delimiter), '-d', classes],
      repoPath('test/flink/runner/Probe.java'),
    ])
    assert.equal(compiled.code, 0, compiled.stderr)
    const { code, stdout, stderr } = await flink.java(['flinklet.runner.Probe'], [jar, classes])
    assert.equal(code, 0, stdout + stderr)
    lines = stdout.trim().split('\n')
  })

  test('one that has more records is available, or it would stall as back pressure ends', () => {
    assert.equal(lines[0], 'MORE_AVAILABLE, available: true')
  })

  test('every call after a failure gives its cause, whichever thread Flink hears first', () => {
    assert.deepEqual(lines.slice(1), Array(4).fill('The sink refuses.'))
  })
})
