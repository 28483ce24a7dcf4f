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
