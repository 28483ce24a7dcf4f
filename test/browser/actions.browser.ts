import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { scratchFolder } from '../flink/support.js'
import { launchBrowser, pipeline, runExample, session, shows } from './support.js'

const browser = await launchBrowser()
after(() => browser.close())

const PHONE = { window: { viewport: { width: 360, height: 640 } } }

test('with a lost reply, one click starts one job or takes one savepoint', async (t) => {
  const s = await session(t, browser)
  const { button, confirm, call, fault, dialog } = s
  const loseReply = (path: string, how: object) =>
    fault({ request: { method: 'POST', path }, effect: 'lose-reply', ...how })
  for (const [index, how] of [{}, { status: 504 }].entries()) {
    await s.open()
    await loseReply('/jobs', how)
    await button('Submit a plan').click()
    await confirm('Submit')
    await s.status('RUNNING')
    assert.equal((await call('GET', '/jobs')).jobs.length, index + 1)

    await loseReply('/jobs/*/savepoints', how)
    await button('Savepoint').click()
    await dialog.getByLabel('Directory').fill(scratchFolder())
    await confirm('Take savepoint')
    await shows(s.rows('Savepoints'), 'COMPLETED')
    assert.equal(await s.rows('Savepoints').count(), 1)
  }
  const [{ id: jobId }] = (await call('GET', '/jobs')).jobs
  await button('Submit a plan').click()
  await dialog.getByLabel('Plan as JSON').fill(JSON.stringify({ ...pipeline('twin', [1]), jobId }))
  await button('Submit').click()
  await shows(dialog.getByRole('alert'), /already been submitted/)
  s.expectFailedRequests()
})

test('an edited plan outlasts Esc, Close and a bad file, and a file is read anew', async (t) => {
  const { page, open, button, dialog } = await session(t, browser)
  const editor = dialog.getByLabel('Plan as JSON')
  const holds = (text: string) =>
    page.waitForFunction((part) => document.querySelector('textarea')!.value.includes(part), text)
  await open()
  await button('Submit a plan').click()
  await editor.fill('{"mine": ')
  for (const close of [() => page.keyboard.press('Escape'), () => button('Close').click()]) {
    await close()
    await dialog.waitFor({ state: 'detached' })
    await button('Submit a plan').click()
    assert.equal(await editor.inputValue(), '{"mine": ')
  }
  const file = join(scratchFolder(), 'plan.json')
  const choose = (content: string | Buffer) => {
    writeFileSync(file, content)
    return dialog.getByLabel('from a file').setInputFiles(file)
  }
  for (const [content, fault] of [
    [Buffer.from([0x7b, 0x22, 0xe4, 0x22]), /plan.json .*UTF-8/],
    ['nodes: []', /plan.json is not valid JSON: unexpected/],
  ] as const) {
    await choose(content)
    await shows(dialog.getByRole('alert'), fault)
    assert.equal(await editor.inputValue(), '{"mine": ')
  }
  for (const name of ['first', 'second']) {
    await choose(JSON.stringify(pipeline(name, [1])))
    await holds(name)
    assert.equal(await dialog.getByLabel('from a file').inputValue(), '')
  }
  await button('Discard them').click()
  await holds('fraud detection')
})

test("a dialog's error and its buttons are in view in a low window", async (t) => {
  const window = { viewport: { width: 360, height: 400 } }
  const { page, open, button, dialog } = await session(t, browser, { window })
  await open()
  await button('Submit a plan').click()
  await dialog.getByLabel('Plan as JSON').fill('{')
  await dialog.getByLabel('Restore from').focus()
  await page.keyboard.press('Enter')
  for (const part of [dialog.getByRole('alert'), button('Submit')]) {
    await part.waitFor()
    const { y, height } = (await part.boundingBox())!
    assert.ok(y >= 0 && y + height <= 400, `${part}`)
  }
})

test('a restore asks about the running job, and uses the load and parallelism it shows', async (t) => {
  const s = await session(t, browser, { cluster: { slots: 8 } })
  const { button, dialog, confirm, call, rows, page } = s
  const first = await runExample(s)
  await call('PUT', `/sim/jobs/${first}/load`, { match: { capacity: 777 } })
  await call('POST', `/jobs/${first}/savepoints`, { 'target-directory': scratchFolder() })
  await call('PUT', `/sim/jobs/${first}/load`, { match: { capacity: 5 } })
  const restore = async () => {
    await s.open(`jobs/${first}`)
    await button('Restore from savepoint 1').click()
    await shows(dialog, 'The job still runs')
    await button('Restore beside it').click()
    await shows(rows('Load'), /match–777/)
  }
  const capacities = async () => {
    await page.waitForURL((url) => !url.hash.endsWith(first))
    const { vertices } = await call('GET', `/sim/jobs/${page.url().slice(-32)}/load`)
    return Object.values(vertices).map(({ capacity }: any) => capacity)
  }
  await restore()
  await dialog.getByLabel('Parallelism').fill('3')
  await confirm('Submit')
  assert.deepEqual(await capacities(), [20_000, 20_000, 777, 8000])
  const { vertices } = await call('GET', page.url().split('#')[1]!)
  assert.deepEqual(
    vertices.map(({ parallelism }: any) => parallelism),
    [3, 3, 3, 3],
  )

  await restore()
  const editor = dialog.getByLabel('Plan as JSON')
  await editor.fill((await editor.inputValue()).replace('777', '3000'))
  await shows(rows('Load'), /match–3,000/)
  await confirm('Submit')
  assert.deepEqual(await capacities(), [20_000, 20_000, 3000, 8000])
})

test('the load dialog shows what holds now, by name, and changes only what is edited', async (t) => {
  const s = await session(t, browser)
  const { button, dialog, card } = s
  const id = await runExample(s)
  await s.pass(20_000)
  await button('Load').click()
  const payments = dialog.getByRole('group', { name: 'Source: payments' })
  assert.equal(await payments.getByLabel('Rate').inputValue(), '2000')
  assert.equal(await payments.getByLabel('Capacity').inputValue(), '20000')
  await shows(dialog.getByRole('group', { name: 'Source: orders' }), '14,000 now, on a schedule')
  await payments.getByLabel('Capacity').fill('0')
  await button('Change').click()
  await shows(dialog.getByRole('alert'), 'Source: payments')
  await payments.getByLabel('Capacity').fill('900')
  await s.confirm('Change')
  await shows(card('Events'), /changed: the capacity of Source: payments to 90000:00:20/)
  const { vertices } = await s.call('GET', `/sim/jobs/${id}/load`)
  assert.ok(Object.values(vertices).some(({ rate }: any) => rate?.steps))
  s.expectFailedRequests()
})

test('only a directory that worked becomes the default', async (t) => {
  const s = await session(t, browser)
  const { page, button, dialog } = s
  await runExample(s)
  const [good, directory] = [scratchFolder(), dialog.getByLabel('Directory')]
  await button('Savepoint').click()
  await directory.fill(good)
  await s.confirm('Take savepoint')
  await shows(page.getByRole('status'), 'Savepoint written')
  await s.fault({ effect: 'fail-savepoint', message: 'Access Denied' })
  await button('Savepoint').click()
  await directory.fill('s3://bucket/locked')
  await s.confirm('Take savepoint')
  await shows(page.getByRole('status'), /failed.*Access Denied/)
  await shows(s.card('Failures'), /A savepoint failed.*Access Denied/)
  await shows(s.rows('Savepoints'), /Access DeniedFAILED/)
  await button('Stop').click()
  assert.equal(await directory.inputValue(), good)
})

test('a leftover search hides no job in silence', async (t) => {
  const { page, open, submit, button, confirm, status, card, rows } = await session(t, browser)
  await submit(pipeline('old', [1]))
  await open()
  await page.getByLabel('Find jobs').fill('old')
  await submit(pipeline('from elsewhere', [1]))
  await shows(card('Jobs'), 'The search hides 1 job')
  await button('Submit a plan').click()
  await confirm('Submit')
  await status('RUNNING')
  await page.getByRole('link', { name: 'Cluster' }).click()
  await shows(rows('Jobs').first(), 'fraud detection')
})

test('the journal is searched and filtered, keeps its filter, and fits a phone', async (t) => {
  const { page, open, call, cluster, rows, card, button } = await session(t, browser, PHONE)
  await fetch(`${cluster.url}/jobs`, { method: 'POST', body: 'jobName: not json' })
  for (let n = 0; n < 120; n++) await call('GET', n % 2 ? '/overview' : '/config')
  await open('journal')
  await button('Next requests').click()
  await shows(card('Requests'), '51–100 of 121')
  await page.getByLabel('Find requests').fill('/overview')
  await shows(card('Requests'), '1–50 of 60')
  await page.getByLabel('Find requests').fill('NOT JSON')
  await page.getByLabel('Status').selectOption('5xx')
  await shows(card('Requests'), 'No request fits')
  await page.getByLabel('Status').selectOption('4xx')

  await page.getByRole('link', { name: 'Cluster' }).click()
  await page.getByRole('link', { name: 'Journal' }).click()
  await page.reload()
  assert.equal(await page.getByLabel('Find requests').inputValue(), 'NOT JSON')
  assert.equal(await page.getByLabel('Status').inputValue(), '4xx')
  await rows('Requests').getByText('POST /jobs').click()
  await shows(page.locator('pre'), /^jobName: not json$/)
  assert.equal(await rows('Requests').count(), 1)
  for (const part of [page.locator('pre').first(), rows('Requests').locator('.badge')]) {
    const { x, width } = (await part.boundingBox())!
    assert.ok(x + width <= 360, `${part} is in view`)
  }
  assert.ok((await page.locator('pre').first().boundingBox())!.width > 280)
})
