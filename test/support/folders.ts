import { mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Test } from 'tap'

/** Removed with the test, after whatever the test opens later has been closed. */
export function temporaryFolder(t: Test) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'flinklet-test-')))
  t.teardown(() => rmSync(folder, { recursive: true, force: true }))
  return folder
}

/**
 * A savepoint's folder can be made in this one, and no file in that: its path would be longer than
 * Linux allows. Unlike a folder without write permission, it stops root too.
 */
export function unwritableTarget(parent: string) {
  const LENGTH = 4060
  let path = parent
  while (path.length < LENGTH - 200) path += `/${'d'.repeat(99)}`
  return `${path}/`.padEnd(LENGTH, 'd')
}
