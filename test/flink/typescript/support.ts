import assert from 'node:assert/strict'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { flinklet } from '../../support/cli.js'
import { repoPath } from '../../support/recordings.js'
import { type Flink, scratchFolder } from '../support.js'

export const jobFile = (name: string) => repoPath(`build/test/flink/typescript/${name}.js`)

/** Runs the command, which must succeed. */
export async function command(flink: Flink, ...args: string[]) {
  const outcome = await flinklet(args, { env: { FLINK_HOME: flink.home } })
  assert.equal(outcome.code, 0, outcome.stdout + outcome.stderr)
  return outcome
}

export async function packaged(flink: Flink, file: string, ...args: string[]) {
  const jar = join(scratchFolder(), 'job.jar')
  await command(flink, 'package', file, '-o', jar, ...args)
  return jar
}

/** The committed lines, sorted. */
export function linesIn(...path: string[]) {
  return readdirSync(join(...path))
    .filter((name) => name.startsWith('part-'))
    .flatMap((name) => readFileSync(join(...path, name), 'utf8').split('\n'))
    .filter(Boolean)
    .sort()
}

/** One whose parent was killed may stay a zombie, where nothing collects it. */
export function isRunning(pid: number) {
  try {
    if (process.platform !== 'linux') return process.kill(pid, 0)
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'))
  } catch {
    return false
  }
}
