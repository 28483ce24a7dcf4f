import assert from 'node:assert/strict'
import { after, test } from 'node:test'
import type { Locator } from 'playwright-core'
import { scratchFolder } from '../flink/support.js'
import { repoPath } from '../support/recordings.js'
import { launchBrowser, pipeline, RESTARTS, session, shows } from './support.js'

const browser = await launchBrowser()
after(() => browser.close())

const [MINUTE, HOUR] = [60_000, 3_600_000]
const BAD_NIGHT = { cluster: { scenario: repoPath('examples/scenarios/bad-night.yaml') } }

/** Points at a share of a plot's width, and waits for what its legend reads there. */
async function readsAt(plot: Locator, share: number, text: RegExp) {
  const area = plot.locator('.u-over')
  await area.waitFor()
  const { width } = (await area.boundingBox())!
  await area.hover({ position: { x: share * width, y: 20 } })
  await shows(plot.locator('.u-legend'), text)
}

test('a bad night is told to someone who comes an hour later', async (t) => {
  const { page, open, pass, rows, card } = await session(t, browser, BAD_NIGHT)
  await pass(HOUR)
  await open()
  await shows(
    card('Events'),
    /The JobManager went down for 20 s.*00:05:00.*was lost.*Connection reset/,
  )
  await rows('Jobs').getByRole('link').click()
  await shows(page.locator('header.job'), '2 restarts · 1 JobManager outage')
  await shows(
    card('Failures'),
    /Connection reset00:01:00 · totals.*no longer reachable.00:02:00.*went down for 20 s00:05:00/,
  )
  const count = (name: RegExp) => card('Timeline').getByRole('img', { name }).count()
  assert.equal(await count(/^No JobManager: from 00:05:00 for 20 s/), 1)
  assert.equal(await count(/Restored from checkpoint/), 3)
  assert.equal(await count(/Fault \d fired/), 3)
  assert.equal(await count(/^00:03:00 TaskManager \S+ joined/), 1)

  assert.equal(await count(/^00:02:00 attempt 1 failed/), 1)

  const totals = card('Timeline').getByRole('group', { name: 'totals' })
  assert.equal(await totals.locator('.stretch:not([data-state=RUNNING])').count(), 0)
  assert.deepEqual(
    await totals.locator('.failure').evaluateAll((marks) => marks.map((mark) => mark.ariaLabel)),
    ['00:01:00 attempt 0 failed'],
  )
})

test('a restart loop keeps its first cause, and folds the repeats', async (t) => {
  const { open, submit, call, fault, pass, card } = await session(t, browser)
  const id = await submit(pipeline('loop', [1], RESTARTS))
  await call('POST', `/sim/jobs/${id}/fail`, { message: 'Disk full' })
  await fault({ effect: 'fail-task', every: '10 s', times: 300, message: 'No such file' })
  await pass(HOUR)
  await open(`jobs/${id}`)
  await shows(card('Failures'), /Disk full00:00:00.*No such file00:00:\d\d, 300 times until 00:/)
  assert.equal(await card('Failures').locator('.failure').count(), 2)
  assert.equal(
    await card('Timeline')
      .getByRole('img', { name: /^attempts 20 to 221/ })
      .count(),
    1,
  )
})

test('the keyboard reads a wait for slots, a new TaskManager and a rescale', async (t) => {
  const { page, open, submit, call, pass, card } = await session(t, browser)
  const id = await submit(pipeline('elastic', [10], { 'jobmanager.scheduler': 'adaptive' }))
  await pass(MINUTE)
  await call('POST', '/sim/taskmanagers', {})
  await pass(5 * MINUTE)
  await open(`jobs/${id}`)
  await card('Timeline').getByRole('img').first().focus()
  for (const [key, text] of [
    ['Home', /^Waiting for slots: wants 10 slots, has 8.* for 10 s/],
    ['Tab', /^00:01:00 TaskManager \S+ joined with 4 slots/],
    ['Tab', /^00:00:00 Waiting for slots/],
    ['ArrowRight', /Rescaled step 0 from 8 to 10/],
  ] as const) {
    await page.keyboard.press(key)
    await shows(card('Timeline').locator('.caption'), text)
  }
  const count = (name: RegExp) => card('Timeline').getByRole('img', { name }).count()
  assert.equal(await count(/^attempt 0 · 8 subtasks · 8 canceled: from 00:00:10/), 1)
  assert.equal(await count(/^attempt 0 · 2 subtasks: from/), 1)
})

test('every savepoint stays listed, through a new JobManager and the expiry', async (t) => {
  const s = await session(t, browser)
  const { call, pass, rows } = s
  const id = await s.submit(pipeline('saved', [1], { 'execution.checkpointing.interval': '1 s' }))
  const savepoint = { 'target-directory': scratchFolder() }
  for (let n = 0; n < 12; n++) {
    await call('POST', `/jobs/${id}/savepoints`, savepoint)
    await pass(MINUTE)
  }
  await s.fault({ effect: 'restart-jobmanager' })
  await call('PATCH', `/jobs/${id}`)
  const { events } = await call('GET', `/sim/jobs/${id}/history`)
  const { path } = events.find(({ snapshot }: any) => snapshot).snapshot
  await call('POST', '/savepoint-disposal', { 'savepoint-path': path })
  await pass(2 * HOUR)
  await s.open(`jobs/${id}`)
  await shows(rows('Savepoints').last(), /Savepoint 1.*DISPOSED/)
  assert.equal(await rows('Savepoints').getByRole('button').count(), 11)
  await rows('Savepoints').getByRole('button').first().click()
  await s.confirm('Submit')
  await s.status('RUNNING')
  await shows(s.card('Events'), 'Restored from savepoint')
})

test('plots show an outage and what a jump of the clock crossed, also after a reload', async (t) => {
  const { page, open, submit, fault, pass, card } = await session(t, browser)
  const steps = [{ rate: 1000 }, { after: '70 min', rate: 400 }]
  const id = await submit({ ...pipeline('plotted', [1]), load: { 'step 0': { rate: { steps } } } })
  await open(`jobs/${id}`)
  await shows(card('Throughput'), 'No time has passed')
  await fault({ effect: 'restart-jobmanager', after: '20 min', downtime: '20 min' })
  await pass(100 * MINUTE)
  for (const _ of ['watched', 'reloaded']) {
    await shows(page.locator('.clock'), '01:40:00')
    await readsAt(card('Throughput'), 0.1, /read\/s1,000into/)
    await readsAt(card('Throughput'), 0.3, /read\/s0into/)
    await readsAt(card('Throughput'), 0.9, /read\/s400into/)
    await readsAt(card('Backlog'), 0.3, /records waiting(5[6-9]|6[0-3])\d,\d{3}/)
    await page.reload()
  }

  const plot = card('Throughput')
  const area = plot.locator('.u-over')
  await readsAt(plot, 0.22, /read\/s0into/)
  await page.mouse.down()
  await readsAt(plot, 0.38, /read\/s0into/)
  await page.mouse.up()
  await pass(MINUTE)
  await shows(page.locator('.clock'), '01:41:00')
  await readsAt(plot, 0.9, /00:3\d:\d\dread\/s0into/)
  await area.dblclick()
  await readsAt(plot, 0.95, /read\/s400into/)
})

test('while the JobManager is down, both pages say so and keep the job', async (t) => {
  const { page, open, pass, rows, status, card, button } = await session(t, browser, BAD_NIGHT)
  await pass(5 * MINUTE + 10_000)
  await open()
  await shows(page.getByRole('alert'), 'The JobManager is down since 00:05:00, until 00:05:20')
  await shows(rows('Jobs'), /orders.*SUSPENDED/)
  await rows('Jobs').getByRole('link').click()
  await status('SUSPENDED')
  await shows(card('Throughput'), /^Throughput0 read\/s/)
  await shows(card('Backlog'), '15K records waiting')
  assert.ok(await button('Cancel').isDisabled())
  await pass(10_000)
  await status('RUNNING')
  assert.equal(await page.getByRole('alert').count(), 0)
})

test('a server that hangs is named, until it answers again', async (t) => {
  const { page, open, card } = await session(t, browser)
  await open()
  await card('Jobs').waitFor()
  let release = () => {}
  const hang = new Promise<void>((resolve) => (release = resolve))
  await page.route('**/sim/dashboard/cluster*', (route) => hang.then(() => route.continue()))
  await shows(page.getByRole('alert'), /does not answer. This is how things stood at .* 00:00:00/)
  release()
  await page.getByRole('alert').waitFor({ state: 'detached' })
})

test('a job that lacked slots keeps its reason, on an old cluster and after it expires', async (t) => {
  const { page, open, submit, pass, rows, fault } = await session(t, browser)
  await pass(10 * MINUTE)
  await open(`jobs/${await submit(pipeline('greedy', [20, 20]))}`)
  await shows(page.getByRole('note'), /Failed: .*needs 20 slots, has 8/)
  await pass(2 * HOUR)
  await shows(page.getByRole('note'), 'Expired at 01:10:00')
  await shows(page.getByRole('note'), /Failed: .*needs 20 slots, has 8/)
  await submit(pipeline('unlucky', [1]))
  await fault({ effect: 'restart-jobmanager', keepJobs: false })
  await open()
  await shows(rows('Jobs'), /greedy.*needs 20 slots, has 8.*FAILEDexpired/)
  await shows(rows('Jobs'), /unlucky.*SUSPENDEDlost/)
  assert.doesNotMatch(await page.locator('.tiles').innerText(), /suspended/)
})

test('a job is told only of the outages that it went through', async (t) => {
  const { page, open, submit, fault, call, pass, card } = await session(t, browser)
  await fault({ effect: 'restart-jobmanager' })
  const [spared, hit] = [await submit(pipeline('spared', [1])), await submit(pipeline('hit', [1]))]
  await call('PATCH', `/jobs/${spared}`)
  await fault({ effect: 'restart-jobmanager', downtime: '1 h' })
  await fault({ effect: 'restart-jobmanager', after: '10 s', downtime: '10 s' })
  await pass(MINUTE)
  await open(`jobs/${hit}`)
  await shows(page.locator('header.job'), '1 JobManager outage ·')
  await shows(
    card('Failures'),
    /^Failures[^.]*for 3600 s00:00:00[^.]*ends in 10 s instead00:00:10$/,
  )
  await open(`jobs/${spared}`)
  await shows(page.locator('header.job'), /spared.*0 restarts · 0 checkpoints/)
  await shows(card('Failures'), 'None.')
})

test('a day later, an outage is not covered by its end, and its repeat is news', async (t) => {
  const { page, open, pass, fault, rows, card } = await session(t, browser, BAD_NIGHT)
  await pass(24 * HOUR)
  await fault({ effect: 'restart-jobmanager', downtime: '20 s' })
  await open()
  await shows(card('Events').locator('li:nth-child(-n+2)'), /went down for 20 s.*2 times/)
  await rows('Jobs').getByRole('link').click()
  await card('Timeline').locator('.jobmanager-down').first().hover()
  await shows(page.locator('.caption'), /00:05:00 The JobManager went down/)
})

test('in a restart loop, bursts do not flatten the plot, nor do lanes look calm', async (t) => {
  const { open, submit, fault, pass, card } = await session(t, browser)
  const plan = pipeline('bursty', [1], { ...RESTARTS, 'execution.checkpointing.interval': '5 s' })
  const id = await submit({ ...plan, load: { 'step 0': { rate: 100 } } })
  await fault({ effect: 'fail-task', every: '20 s', times: 210 })
  await pass(2 * HOUR)
  await open(`jobs/${id}`)
  await shows(card('Throughput'), 'Brief bursts of up to 1M/s run off the top.')
  await shows(card('Failures'), /210 times until .* · first in step 0/)
  await card('Timeline')
    .getByRole('img', { name: /^9 restore events no longer kept/ })
    .waitFor()
})
