import { mkdirSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { flinklet } from '../support/cli.js'
import { temporaryFolder } from '../support/folders.js'
import { jarOf } from '../support/uploads.js'

t.test('a jar on the command line says what it lacks', async (t) => {
  t.setTimeout(120_000)
  const home = temporaryFolder(t)
  const jar = join(home, 'a.jar')
  writeFileSync(jar, jarOf('A'))
  const plan = (env: Record<string, string>) => flinklet(['plan', jar], { env })

  t.match(await plan({ FLINK_HOME: '' }), { code: 2, stderr: /Set FLINK_HOME/ })
  t.match(await plan({ FLINK_HOME: home }), { code: 2, stderr: /has no lib\/flink-dist/ })
  mkdirSync(join(home, 'lib'))
  writeFileSync(join(home, 'lib', 'flink-dist-2.2.0.jar'), '')
  t.match(await plan({ FLINK_HOME: home, JAVA_HOME: home, XDG_CACHE_HOME: home }), {
    code: 2,
    stderr: /Cannot start Java.*Install a JDK/,
  })
  t.same(readdirSync(join(home, 'flinklet')), [])
  writeFileSync(join(home, 'lib', 'flink-dist-1.19.2.jar'), '')
  t.match(await plan({ FLINK_HOME: home }), {
    code: 2,
    stderr: /holds Flink 1\.19\.2.*only on Flink 2\.2 or 1\.20/,
  })
})
