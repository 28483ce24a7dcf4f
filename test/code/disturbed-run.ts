import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Test } from 'tap'
import { Random } from '../../src/core/random.js'
import { flinklet } from '../support/cli.js'
import { committedLines, folderWith, jobIdIn, PATIENCE, serverProcess, until } from './support.js'

export type Fault = 'task' | 'taskManager' | 'process' | 'server' | 'rescale'

const ROWS = 3000

/** It crawls until the file `go` exists, so that every fault meets it midway. */
const JOB = `import { existsSync, writeFileSync } from 'node:fs'
import { fileSink, StreamExecutionEnvironment } from 'flinklet'
const [format, exchange] = process.argv.slice(2)
const env = StreamExecutionEnvironment.getExecutionEnvironment()
env.enableCheckpointing(30).setRestartStrategy({ type: 'fixed-delay', attempts: 100, delayMs: 0 })
let announced = false
const source = (format === 'csv' ? env.readCsvFile('input') : env.readJsonLines('input')).uid('rows')
const slowed = source.map((row) => {
  if (!announced) writeFileSync('pid', String(process.pid))
  announced = true
  if (!existsSync('go')) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10)
  return row
})
const rows = exchange === 'forward' ? slowed : slowed[exchange]()
rows.sinkTo(fileSink('copy')).uid('copy')
rows.map(({ key }) => ({ key, count: 1 })).keyBy('key').sum('count').uid('counts')
  .sinkTo(fileSink('counts')).uid('files')
await env.execute()`

/** Runs a job through the faults, in the seed's order, and compares its files with a plain loop. */
export async function disturbedRun(t: Test, seed: number, faults: readonly Fault[]) {
  const random = new Random(seed)
  const pick = <T>(items: readonly T[]) => items[random.between(0, items.length - 1)]!
  const rows = Array.from({ length: ROWS }, (_, id) => ({
    id: String(id),
    key: `key\n${random.between(1, 40)}`,
  }))
  const args = [pick(['csv', 'json']), pick(['forward', 'rebalance', 'rescale'])]
  const csv = ['id;key', ...rows.map(({ id, key }) => `${id};"${key}"`)]
  const input = (args[0] === 'csv' ? csv : rows.map((row) => JSON.stringify(row))).join('\r\n')
  const cwd = folderWith(t, { 'job.ts': JOB, input })
  const start = () => serverProcess(t, ['--data-dir', join(cwd, 'data'), '--task-managers', '3'])
  let server = await start()
  const submit = async (...flags: string[]) => {
    const options = [...server.flags, '-d', '-p', String(random.between(1, 4)), ...flags]
    const run = await flinklet(['run', 'job.ts', ...options, '--', ...args], { cwd })
    if (run.code !== 0) throw new Error(run.stderr)
    return jobIdIn(run.stdout)
  }
  let jobId = await submit()
  const job = () => server.client.job(jobId)
  const request = (method: any, path: string) => server.client.request<any>(method, path)
  const inject: Record<Fault, () => unknown> = {
    task: () => request('POST', `/sim/jobs/${jobId}/fail`),
    async taskManager() {
      const { taskmanagers } = await request('GET', '/taskmanagers')
      const used = taskmanagers.find((each: any) => each.freeSlots < each.slotsNumber)
      await request('DELETE', `/sim/taskmanagers/${used.id}`)
      await request('POST', '/sim/taskmanagers')
    },
    async process() {
      const failures = (await job().exceptions()).length
      process.kill(Number(readFileSync(join(cwd, 'pid'), 'utf8')), 'SIGKILL')
      await until(async () => (await job().exceptions()).length > failures)
    },
    async server() {
      await server.kill()
      server = await start()
    },
    async rescale() {
      const savepoint = await job().stop({ targetDirectory: join(cwd, 'savepoints'), ...PATIENCE })
      jobId = await submit('-s', savepoint)
    },
  }
  const order = faults
    .map((fault) => ({ fault, rank: random.next() }))
    .sort((a, b) => a.rank - b.rank)
  for (const { fault } of order) {
    await job().waitForTasks(PATIENCE)
    const enough = committedLines(join(cwd, 'copy')).length + random.between(1, 20)
    await until(() => committedLines(join(cwd, 'copy')).length >= enough)
    await inject[fault]()
  }
  t.ok(committedLines(join(cwd, 'copy')).length < ROWS, 'the faults came midway')
  writeFileSync(join(cwd, 'go'), '')
  await job().result(PATIENCE)

  const counts = new Map<string, number>()
  const counted = rows.map(({ key }) => ({
    key,
    count: counts.set(key, (counts.get(key) ?? 0) + 1).get(key),
  }))
  const story = `seed ${seed}, ${args.join(', ')}: ${order.map(({ fault }) => fault).join(', ')}`
  for (const [folder, records] of Object.entries({ copy: rows, counts: counted })) {
    const expected = records.map((record) => JSON.stringify(record)).sort()
    t.strictSame(committedLines(join(cwd, folder)).sort(), expected, `${folder}, ${story}`)
    t.strictSame(
      readdirSync(join(cwd, folder)).filter((name) => !/^(part-|\.)/.test(name)),
      [],
    )
  }
}

/** `SEEDS=1-50` runs those instead of the usual ones. */
export function seeds(...usual: number[]): number[] {
  if (!process.env.SEEDS) return usual
  const [from = 1, to = from] = process.env.SEEDS.split('-').map(Number)
  return Array.from({ length: to - from + 1 }, (_, index) => from + index)
}
