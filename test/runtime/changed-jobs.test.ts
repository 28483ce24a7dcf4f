import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import t from 'tap'
import { fileSink, type SingleOutputStreamOperator } from '../../src/index.js'
import { committedLines } from '../code/support.js'
import { temporaryFolder } from '../support/folders.js'
import { collect, failureOf, Log, localEnv, range, tap, until } from './support.js'

const folder = temporaryFolder(t)
const restored = (path: string) => localEnv(3).setSavepointRestoreSettings({ path })

t.test('a source refuses the state of another kind, and does not read it as empty', async (t) => {
  const file = join(folder, 'lines.txt')
  writeFileSync(file, range(1, 99_999).join('\n'))
  const env = localEnv()
  env
    .readTextFile(file)
    .uid('in')
    .addSink(() => sleep(1))
  const job = await env.executeAsync()
  await job.waitForTasks()
  const path = await job.stop({ targetDirectory: folder })

  const sources: SingleOutputStreamOperator<unknown>[] = [
    restored(path).fromSequence(1, 5),
    restored(path).fromData(1),
    restored(path).fromGenerator((n) => n),
    restored(path).readCsvFile(file),
  ]
  for (const source of sources) {
    t.match(await failureOf(collect(source.uid('in'))), { message: /another kind of source/ })
  }
})

t.test('an endless job restores into one that ends and collects its records', async (t) => {
  const counting = (env: ReturnType<typeof localEnv>, limits: object) =>
    env
      .fromGenerator(() => 1, limits)
      .uid('ones')
      .keyBy(() => 0)
      .sum()
      .uid('count')
  const env = localEnv(2)
  const before = tap(counting(env, { recordsPerSecond: 100 }))
  const job = await env.executeAsync()
  await until(() => before.length > 0)
  const path = await job.stop({ targetDirectory: folder })

  const after = await collect(counting(restored(path), { count: 20_000 }))
  t.strictSame(
    [...before, ...after].sort((a, b) => a - b),
    range(1, 20_000),
  )
})

const setups = {
  'checkpoints after finished tasks are turned off': {
    'execution.checkpointing.interval': '10 ms',
    'execution.checkpointing.checkpoints-after-tasks-finish': false,
  },
  'the only checkpoint was asked for by hand': {},
}
for (const [setup, configuration] of Object.entries(setups)) {
  t.test(`a restart after a subtask's last commit repeats no file if ${setup}`, async (t) => {
    const output = temporaryFolder(t)
    const env = localEnv()
      .setRestartStrategy({ type: 'fixed-delay', delayMs: 1 })
      .configure({ ...configuration, 'jobmanager.execution.failover-strategy': 'full' })
    const [numbers, trigger] = [new Log<number>(), new Log<string>()]
    const written = env.fromSource(numbers.source)
    const seen = tap(written)
    written.sinkTo(fileSink(output))
    env.fromSource(trigger.source).addSink((_, { attemptNumber }) => {
      if (attemptNumber === 0) throw new Error('after the last commit')
    })
    const job = await env.executeAsync()
    await job.waitForTasks()
    numbers.append([1, 2])
    await until(() => seen.length === 2)
    await job.checkpoint()
    numbers.append([3, 4])
    numbers.end()
    await until(async () => (await job.details()).tasks.finished === 1)
    trigger.append(['fail'])
    trigger.end()
    await job.result()
    t.equal((await job.exceptions()).length, 1)
    t.strictSame(committedLines(output), ['1', '2', '3', '4'])
  })
}
