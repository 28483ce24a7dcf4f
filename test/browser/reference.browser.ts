import assert from 'node:assert/strict'
import { test } from 'node:test'
import { startCluster } from '../../src/testing.js'
import { launchBrowser } from './support.js'

test('/docs shows the routes and tries one, within its content security policy', async (t) => {
  const [browser, cluster] = await Promise.all([launchBrowser(), startCluster()])
  t.after(() => Promise.all([browser.close(), cluster.close()]))
  const page = await browser.newPage()
  const refused: string[] = []
  page.on('console', (line) => {
    if (/Content Security Policy/.test(line.text())) refused.push(line.text())
  })
  await page.goto(`${cluster.url}/docs`)
  await page.locator('[data-path="/overview"]').click()
  await page.getByRole('button', { name: 'Try it out' }).click()
  await page.getByRole('button', { name: 'Execute', exact: true }).click()
  const answer = page.locator('.live-responses-table .highlight-code')
  assert.match(await answer.innerText(), /"slots-total": 8/)
  assert.deepEqual(refused, [])
})
