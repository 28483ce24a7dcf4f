import { chmodSync, statSync } from 'node:fs'
import { dirname } from 'node:path'
import t from 'tap'
import { readToken, tokenPath } from '../../src/core/token-file.js'
import { writeToken } from '../../src/storage/token-file.js'

t.beforeEach((t) => {
  process.env.TMPDIR = t.testdir()
})

t.test('a token is found by its port, and only its owner can read it', async (t) => {
  const remove = writeToken(8081, 'first')
  t.strictSame([readToken(8081), readToken(8082)], ['first', undefined])
  t.equal(statSync(tokenPath(8081)).mode & 0o777, 0o600)
  remove()
  t.equal(readToken(8081), undefined)
})

t.test("a server that closes late leaves its successor's token", async (t) => {
  const remove = writeToken(8081, 'first')
  writeToken(8081, 'second')
  remove()
  t.equal(readToken(8081), 'second')
})

t.test('a folder that others can write to is neither used nor believed', async (t) => {
  writeToken(8081, 'first')
  chmodSync(dirname(tokenPath(8081)), 0o777)
  t.equal(readToken(8081), undefined)
  t.throws(() => writeToken(8081, 'second'), /Set FLINKLET_TOKEN instead/)
})
