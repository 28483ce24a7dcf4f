import t from 'tap'
import type { DataStream } from '../../src/index.js'
import { temporaryFolder } from '../support/folders.js'
import {
  collect,
  failureOf,
  Log,
  localEnv,
  nextCheckpoint,
  range,
  resilientEnv,
  sorted,
  transactionalSink,
  until,
} from './support.js'

t.test('every subtask has the state, through a failure, a stop and a rescale', async (t) => {
  const [events, rules] = [new Log<number>(), new Log<number>()]
  const { sink, committed } = transactionalSink<string>()
  const poison = new Set([5])
  const start = (env: ReturnType<typeof localEnv>) => {
    env
      .fromSource(events.source)
      .uid('events')
      .keyBy((n) => n)
      .connect(env.fromSource(rules.source).uid('rules').broadcast('sums'))
      .process<string>({
        processElement(n, context) {
          if (poison.delete(n)) throw new Error('poison')
          return [`${context.key}: ${context.broadcastState('sums').get('all')}`]
        },
        processBroadcastElement(n, context) {
          const sums = context.broadcastState<string, number>('sums')
          sums.put('all', (sums.get('all') ?? 0) + n)
          return context.subtaskIndex === 0 ? [`rule ${n}`] : []
        },
      })
      .uid('apply')
      .sinkTo(sink)
      .uid('out')
    return env.executeAsync()
  }
  const ruleApplied = async (job: Awaited<ReturnType<typeof start>>, n: number) => {
    rules.append([n])
    await until(() => committed().includes(`rule ${n}`))
    await nextCheckpoint(job)
  }
  const job = await start(resilientEnv(2))
  await ruleApplied(job, 100)
  events.append(range(1, 10))
  await until(() => committed().length === 11)
  const path = await job.stop({ targetDirectory: temporaryFolder(t) })
  const wider = await start(resilientEnv(5).setSavepointRestoreSettings({ path }))
  await ruleApplied(wider, 20)
  events.append(range(11, 40))
  for (const log of [events, rules]) log.end()
  await wider.result()
  const expected = range(1, 40).map((n) => `${n}: ${n > 10 ? 120 : 100}`)
  t.strictSame(sorted(committed()), sorted(['rule 100', 'rule 20', ...expected]))
})

const lookUp = (numbers: DataStream<number>, table: DataStream<number>, name = 'table') =>
  numbers.connect(table.broadcast('table')).process<boolean>({
    processElement: (n, context) => [context.broadcastState(name).contains(n)],
    processBroadcastElement: (n, context) => context.broadcastState('table').put(n, true),
  })

t.test('BATCH reads the broadcast side first', async (t) => {
  for (const mode of ['ALL_EXCHANGES_BLOCKING', 'ALL_EXCHANGES_PIPELINED']) {
    const env = localEnv(2)
      .setRuntimeMode('BATCH')
      .configure({ 'execution.batch-shuffle-mode': mode })
    const found = await collect(lookUp(env.fromSequence(4901, 5000), env.fromSequence(1, 5000)))
    t.strictSame(found, Array(100).fill(true))
  }
})

t.test('a wrong name, and a change from the other side, fail the job', async (t) => {
  let env = localEnv()
  t.match(await failureOf(collect(lookUp(env.fromData(1), env.fromData(1), 'tabel'))), {
    message: /"tabel", but is connected to no broadcast of that name/,
  })
  env = localEnv()
  const changing = env
    .fromData(1)
    .connect(env.fromData(1).broadcast('table'))
    .process({
      // @ts-expect-error It is read-only there.
      processElement: (n, context) => context.broadcastState('table').put(n, n),
      processBroadcastElement() {},
    })
  t.match(await failureOf(collect(changing)), { message: /only in processBroadcastElement/ })
})
