import { closeSync, openSync, rmdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { makeFolder } from '../../src/core/make-folder.js'
import { temporaryFolder } from '../support/folders.js'

t.test('makes the folders that are missing, and accepts those that are there', async (t) => {
  const path = join(temporaryFolder(t), 'a', 'b', 'c')
  makeFolder(path)
  makeFolder(path)
  t.ok(statSync(path).isDirectory())
})

t.test('refuses a file or a dangling link in the way', async (t) => {
  const folder = temporaryFolder(t)
  writeFileSync(join(folder, 'file'), '')
  symlinkSync(join(folder, 'nowhere'), join(folder, 'link'))
  for (const path of ['file', 'file/below', 'link', 'link/below'])
    t.throws(() => makeFolder(join(folder, path)), path)
})

const skip = process.platform !== 'linux'

t.test('gives up on a folder that exists and takes no child', { skip }, async (t) => {
  // A deleted folder that is still open answers as /proc does.
  const deleted = temporaryFolder(t)
  const descriptor = openSync(deleted, 'r')
  t.teardown(() => closeSync(descriptor))
  rmdirSync(deleted)
  t.throws(() => makeFolder(`/dev/fd/${descriptor}/a/b`), { code: 'ENOENT' })
})
