// Remakes the picture in the README: npm run screenshot
import { repoPath } from '../support/recordings.js'
import { launchBrowser, runExample, startSession } from './support.js'

const browser = await launchBrowser()
const session = await startSession(browser, { window: { viewport: { width: 1280, height: 1000 } } })
try {
  const { page, button, advance, status, card } = session
  await runExample(session)
  await button('StreamGraph').click()
  for (const _ of [1, 2, 3]) await advance('10 s', 10_000)
  await advance('1 s', 1000)
  await button('Fail a task').click()
  await status('RESTARTING')
  await session.fault({ effect: 'restart-jobmanager', after: '50 s', downtime: '15 s' })
  for (const _ of [1, 2]) await advance('1 min', 60_000)
  await page.mouse.move(0, 0)
  const { y, height } = (await card('Timeline').boundingBox())!
  const clip = { x: 0, y: 0, width: 1280, height: Math.ceil(y + height) + 12 }
  await page.screenshot({ path: repoPath('docs/dashboard.png'), fullPage: true, clip })
} finally {
  await session.close()
  await browser.close()
}
