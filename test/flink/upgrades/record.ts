import assert from 'node:assert/strict'
import * as fs from 'node:fs'
import { dirname, join } from 'node:path'
import { type Flink, scratchFolder, until } from '../support.js'
import type { Upgrade } from './cases.js'
import { type Job, sourcesOf } from './job.js'

export interface Recorded {
  /** The job after. */
  readonly jar: string
  readonly snapshot: string
  /** What it failed with on Flink. */
  readonly failure?: string | null
}

function writeSources(job: Job, folder: string, { version }: Flink) {
  for (const [name, text] of Object.entries(sourcesOf(job))) {
    const file = join(folder, `${name.replaceAll('.', '/')}.java`)
    fs.mkdirSync(dirname(file), { recursive: true })
    fs.writeFileSync(file, version === '1.20' ? text.replace(/\/\*1\.20(.*)\*\//g, '$1') : text)
  }
}

/** Puts the upgrades through real Flink, in one JVM. */
export async function record(flink: Flink, upgrades: [string, Upgrade][], root = scratchFolder()) {
  const requests = upgrades.map(([name, { before, after = before, taken, flink: outcome }]) => {
    const folder = join(root, name)
    writeSources(before, join(folder, 'before'), flink)
    writeSources(after, join(folder, 'after'), flink)
    return { folder, taken: taken ?? 'canonical', restore: outcome !== 'unasked' }
  })
  const list = join(root, 'upgrades.json')
  fs.writeFileSync(list, JSON.stringify(requests))
  const jar = await flink.jar('test/flink/upgrades/Upgrades.java')
  const options = [`-Djava.io.tmpdir=${root}`, '-Dorg.apache.logging.log4j.level=OFF']
  const running = flink.java([...options, 'Upgrades', list], [jar])
  const { printed } = running
  await until('the upgrades', () => /^(recorded|failed)$/m.test(printed.stdout)).finally(
    running.kill,
  )
  await running
  assert.match(printed.stdout, /^recorded$/m, printed.stderr)
  return (name: string): Recorded => ({
    jar: join(root, name, 'after.jar'),
    ...JSON.parse(fs.readFileSync(join(root, name, 'outcome.json'), 'utf8')),
  })
}
