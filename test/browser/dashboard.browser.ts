import assert from 'node:assert/strict'
import { after, test } from 'node:test'
import { StreamExecutionEnvironment } from '../../src/index.js'
import { scratchFolder } from '../flink/support.js'
import { launchBrowser, pipeline, runExample, session, shows } from './support.js'

const browser = await launchBrowser()
after(() => browser.close())

test('the example is drawn at three levels', async (t) => {
  const s = await session(t, browser)
  const { page, button, rows } = s
  await runExample(s)
  const nodes = page.locator('.node')
  await shows(button('match -> score -> suspicious'), /× 4.*in 7K\/s.*out 1.75K\/s.*busy 58%/)
  assert.equal(await nodes.count(), 4)
  await shows(page.locator('.edge-label'), 'not chained: the parallelism changes from 4 to 1')

  await button('StreamGraph').click()
  const chain = button('match -> score -> suspicious').locator('.operator b')
  assert.deepEqual(await chain.allTextContents(), ['match', 'score', 'suspicious'])

  await button('ExecutionGraph').click()
  assert.equal(await page.locator('.subtask[data-state=RUNNING]').count(), 9)
  const wires = await page
    .locator('.wire')
    .evaluateAll((paths) => paths.map((path) => path.getAttribute('d')!.split('M').length - 1))
  assert.deepEqual(wires, [8, 8, 4])

  await button('match -> score -> suspicious').click()
  await shows(rows('Inputs'), /Source: payments.*the edge is HASH, not FORWARD/)
  await shows(rows('Subtasks'), /#3RUNNING0127\.0\.0\.1/)
})

test('a manual clock fills the plots and the timeline, through a failure', async (t) => {
  const s = await session(t, browser)
  const { button, card, advance, status, rows } = s
  await runExample(s)
  await advance('10 s', 10_000)
  await advance('10 s', 10_000)
  await shows(card('Throughput'), '12K read/s')
  // 16,000 records a second have arrived for 5 s, and the join takes 12,000.
  await shows(card('Backlog'), '20K records waiting')
  await card('Backlog').locator('.u-over').hover()
  await shows(card('Backlog').locator('.u-legend'), /00:00:(09|10)records waiting0/)
  await shows(button('Source: orders -> parse'), 'back-pressured 75%')

  await button('Sink: alerts').click()
  await button('Fail subtask 0').click()
  await status('RESTARTING')
  await shows(card('Failures'), /Simulated task failure.*Sink: alerts \(1\/1\)/)
  await advance('10 s', 10_000)
  await status('RUNNING')
  for (const name of [
    /^RESTARTING: from 00:00:20 for 5 s/,
    /attempt 0 · 1 subtask · 1 failed/,
    /attempt 1 · 4 subtasks: from 00:00:25/,
    /00:00:03 A checkpoint completed/,
    /00:00:20 .*Simulated task failure/,
    /Restored from checkpoint 2/,
  ])
    assert.equal(await card('Timeline').getByRole('img', { name }).count(), 1, `${name}`)
  await shows(rows('Subtasks'), '#0RUNNING1')

  await button('Change the load').click()
  await s.dialog.getByLabel('Capacity').fill('500')
  await s.confirm('Change')
  await shows(card('Throughput'), '500 into sinks/s')
})

test('a job is saved, stopped, restored without one operator, and cancelled', async (t) => {
  const s = await session(t, browser)
  const { page, button, dialog, confirm, status, rows } = s
  const first = await runExample(s)
  await button('Savepoint').click()
  await dialog.getByLabel('Directory').fill(scratchFolder())
  await confirm('Take savepoint')
  await shows(page.getByRole('status'), /Savepoint written to .*savepoint-/)
  await button('Stop').click()
  await confirm('Stop')
  await status('FINISHED')

  async function restoreRenamed(lenient: boolean) {
    await s.open(`jobs/${first}`)
    await button('Restore from savepoint 2').click()
    const editor = dialog.getByLabel('Plan as JSON')
    await editor.fill((await editor.inputValue()).replace('"uid": "match"', '"uid": "join"'))
    await dialog.getByLabel('Allow state').setChecked(lenient)
    await confirm('Submit')
  }
  await restoreRenamed(false)
  await shows(page.getByRole('note'), /Failed: .*Cannot map checkpoint\/savepoint state/)
  await restoreRenamed(true)
  await shows(page.getByRole('note'), 'dropped the state of 1 operator')
  for (const row of [/matchdropped/, /joinnew/, /Source: ordersordersrestored512 B/])
    await shows(rows('Restored operators'), row)

  await button('Cancel').click()
  await confirm('Cancel job')
  await status('CANCELED')
})

test('a job waits for a TaskManager, holds its slots, and fails when it is killed', async (t) => {
  const { page, submit, open, button, dialog, confirm, rows, call } = await session(t, browser)
  const id = await submit(pipeline('big', [10, 10]))
  await open(`jobs/${id}`)
  await shows(page.getByRole('note'), 'Waiting: needs 10 slots, has 8')
  await page.getByRole('link', { name: 'Cluster' }).click()
  await button('Add a TaskManager').click()
  await dialog.getByLabel('Slots').fill('3')
  await confirm('Add')
  await shows(rows('Jobs'), '20 running')
  const added = (await call('GET', '/taskmanagers')).taskmanagers[2].id
  await shows(page.getByRole('article', { name: added }), /2 of 3 slots in use.*big2 slots/)
  await button(`Kill ${added}`).click()
  await confirm('Kill')
  await shows(rows('Jobs'), 'FAILED')
  assert.equal(await page.getByRole('article').count(), 2)
})

test('a bad plan is explained and kept, and a file is read as Windows saves it', async (t) => {
  const { open, button, dialog, confirm, page, problems } = await session(t, browser)
  await open()
  await button('Submit a plan').click()
  const editor = dialog.getByLabel('Plan as JSON')
  const unknownInput =
    '{"nodes":[{"id":1,"type":"a","parallelism":1,"predecessors":[{"id":7,"ship_strategy":"HASH"}]}]}'
  for (const [plan, fault] of [
    ['{\n"nodes": [,]}', /line 2, column 11/],
    [unknownInput, /^Unknown predecessor 7/],
  ] as const) {
    await editor.fill(plan)
    await button('Submit').click()
    await shows(dialog.getByRole('alert'), fault)
    assert.equal(await editor.inputValue(), plan)
  }
  const text = `\ufeff${JSON.stringify(pipeline('Größe', [1]), null, 1).replaceAll('\n', '\r\n')}`
  const file = {
    name: 'plan.json',
    mimeType: 'application/json',
    buffer: Buffer.from(text),
  }
  await dialog.getByLabel('from a file').setInputFiles(file)
  await page.waitForFunction(() => document.querySelector('textarea')!.value.includes('Größe'))
  await confirm('Submit')
  await shows(page.locator('h1'), 'Größe')
  assert.match(problems.splice(0).join('\n'), /^[^\n]*status of 400[^\n]*$/)
})

test('the journal shows requests and their flags, and none of the polling', async (t) => {
  const s = await session(t, browser)
  const { page, rows, call } = s
  const id = await runExample(s)
  await s.advance('10 s', 10_000)
  await call('GET', `/jobs/${id}?verbose=true`)
  await page.getByRole('link', { name: 'Journal' }).click()
  await shows(rows('Requests'), /ignores the query parameter verbose/)
  assert.equal(await rows('Requests').count(), 2)
  await rows('Requests').getByText('POST /jobs').click()
  await shows(page.locator('pre'), 'fraud detection')
  await page.getByLabel('Only flagged').check()
  await rows('Requests').nth(1).waitFor({ state: 'detached' })
  assert.equal((await call('GET', '/sim/journal')).entries.length, 2)
})

test('a job named like a script tag stays text everywhere', async (t) => {
  const { page, submit, open, button, call, card, rows, dialog } = await session(t, browser)
  const name = '<script>document.title="ran"</script><img src=x onerror=alert(1)>'
  const plan = pipeline(name, [1, 1])
  Object.assign(plan.nodes[0]!, { type: name, uid: name })
  const id = await submit(plan)
  const hasNoMarkup = async () =>
    assert.equal(await page.locator('body script, main img, dialog img').count(), 0)

  await open()
  await shows(page.getByRole('article'), name)
  await hasNoMarkup()
  await rows('Jobs').getByRole('link', { name }).click()
  await button(name).click()
  await shows(rows('Operators'), name + name)
  assert.equal(await page.title(), `${name} · Flinklet`)
  for (const level of ['StreamGraph', 'JobGraph', 'ExecutionGraph']) {
    await button(level).click()
    await shows(page.locator('.node b'), name)
    await hasNoMarkup()
  }
  await button('Cancel').click()
  await shows(dialog, name)
  await call('POST', `/sim/jobs/${id}/fail`, { message: name })
  await shows(card('Failures'), name)
  await hasNoMarkup()
  await button('Close').click()
  await open('journal')
  await shows(rows('Requests'), '<script>')
  await hasNoMarkup()
})

test('a job that runs its own code is watched live on the real clock', async (t) => {
  const { cluster, open, card, page, button, call } = await session(t, browser, {
    cluster: { clock: 'real' },
  })
  process.env.FLINKLET_TOKEN = cluster.token
  const env = StreamExecutionEnvironment.createRemoteEnvironment(cluster.host, cluster.port)
  env
    .fromSequence(1, 1e15)
    .keyBy((n) => n % 10)
    .filter((n) => n < 0)
    .print()
  const job = await env.executeAsync('endless')
  await open(`jobs/${job.jobId}`)
  await shows(page.locator('header.job'), 'Executed streaming job')
  await shows(card('Throughput'), /[1-9][\d.]*[KM] read\/s/)
  await shows(card('Backlog'), 'reports no backlog')
  assert.equal(await button('Advance the clock by 1 s').count(), 0)
  await card('Throughput').locator('canvas').waitFor()
  await job.cancel()
  await shows(page.locator('header.job'), 'CANCELED')
  const { stretches } = await call('GET', `/sim/jobs/${job.jobId}/series`)
  const { vertices } = await call('GET', `/jobs/${job.jobId}`)
  const plotted = stretches.reduce(
    (sum: number, { from, to, written }: any) => sum + (written * (to - from)) / 1000,
    0,
  )
  assert.equal(Math.round(plotted), vertices[1].metrics['read-records'])
})

test('the page says when its job or its server is gone', async (t) => {
  const s = await session(t, browser)
  await runExample(s)
  await s.call('POST', '/sim/reset')
  await shows(s.page.locator('h1'), 'No such job')
  await s.cluster.close()
  await shows(s.page.getByRole('alert'), 'The server does not answer')
  await s.page.close()
  assert.deepEqual(
    s.problems.splice(0).filter((problem) => !problem.includes('net::ERR_')),
    [],
  )
})
