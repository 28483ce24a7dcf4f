import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import type { TestContext } from 'node:test'
import { type Browser, type BrowserContextOptions, chromium, type Locator } from 'playwright-core'
import { type ClusterOptions, startCluster } from '../../src/cluster/cluster.js'

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable']
/** Generous, since it only ends what is already broken. */
const PATIENCE_MS = 60_000

export function launchBrowser() {
  const folders = (process.env.PATH ?? '').split(delimiter)
  const onPath = NAMES.flatMap((name) => folders.map((folder) => join(folder, name)))
  const executablePath = process.env.CHROMIUM || onPath.find((path) => existsSync(path))
  if (!executablePath) throw new Error('Install Chromium, or set CHROMIUM to its executable.')
  const offline = '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'
  return chromium.launch({ executablePath, args: ['--disable-gpu', offline] })
}

export interface Setting {
  cluster?: ClusterOptions
  window?: BrowserContextOptions
}

/** A cluster on a manual clock, and a window that can reach nothing else. */
export async function startSession(browser: Browser, setting: Setting = {}) {
  const cluster = await startCluster({
    clock: 'manual',
    seed: 1,
    token: 'test',
    ...setting.cluster,
  })
  const context = await browser.newContext({
    viewport: { width: 1280, height: 900 },
    ...setting.window,
  })
  context.setDefaultTimeout(PATIENCE_MS)
  const problems: string[] = []
  context.on('request', (request) => {
    const { origin, protocol } = new URL(request.url())
    if (origin !== cluster.url && protocol !== 'data:')
      problems.push(`Left the server: ${request.url()}`)
  })
  const page = await context.newPage()
  page.on('pageerror', (error) => problems.push(`${error.stack}`))
  page.on('console', (message) => {
    if (message.type() === 'error') problems.push(`${message.text()} ${message.location().url}`)
  })

  async function call(method: string, path: string, body?: object): Promise<any> {
    const answer = await fetch(cluster.url + path, { method, body: body && JSON.stringify(body) })
    assert.ok(answer.ok, `${method} ${path}: ${await answer.clone().text()}`)
    return answer.json()
  }
  const button = (name: string) => page.getByRole('button', { name, exact: true })
  const dialog = page.getByRole('dialog')

  return {
    cluster,
    page,
    problems,
    call,
    button,
    dialog,
    card: (name: string) => page.getByRole('region', { name, exact: true }),
    rows: (name: string) => page.getByRole('table', { name, exact: true }).locator('tbody tr'),
    open: (hash = '') => page.goto(`${cluster.url}/#/${hash}`),
    submit: async (plan: object): Promise<string> =>
      (await call('POST', '/jobs', plan)).jobUrl.slice('/jobs/'.length),
    status: (status: string) => shows(page.locator('header.job .badge'), status),
    async confirm(name: string) {
      await dialog.getByRole('button', { name, exact: true }).click()
      await dialog.waitFor({ state: 'detached' })
    },
    /** Presses a button of the clock, and waits for the page to follow. */
    async advance(label: string, millis: number) {
      const { now } = await call('POST', '/sim/clock/advance', { millis: 0 })
      await button(`Advance the clock by ${label}`).click()
      await shows(page.locator('.clock'), new Date(now + millis).toISOString().slice(11, 19))
    },
    /** Moves the clock from elsewhere, as when nobody watches. */
    pass: (millis: number) => call('POST', '/sim/clock/advance', { millis }),
    fault: (rule: object) => call('POST', '/sim/faults', rule),
    /** The browser logs each request that fails. These were meant to. */
    expectFailedRequests() {
      const others = problems
        .splice(0)
        .filter((text) => !text.startsWith('Failed to load resource'))
      problems.push(...others)
    },
    async close() {
      await context.close()
      await cluster.close()
    },
  }
}

export type Session = Awaited<ReturnType<typeof startSession>>

/** The test fails if the page logged an error or asked another server for anything. */
export async function session(t: TestContext, browser: Browser, setting?: Setting) {
  const started = await startSession(browser, setting)
  t.after(async () => {
    const problems = [...started.problems]
    await started.close()
    assert.deepEqual(problems, [])
  })
  return started
}

/** Waits until one of the locator's elements is visible and has the text. */
export async function shows(locator: Locator, hasText: string | RegExp) {
  try {
    await locator.filter({ hasText, visible: true }).first().waitFor()
  } catch (cause) {
    const found = JSON.stringify(await locator.allTextContents()).slice(0, 2000)
    throw new Error(`Expected ${hasText} in ${locator}, which has ${found}`, { cause })
  }
}

/** Submits the built-in example through the page. */
export async function runExample({ open, button, confirm, status, page }: Session) {
  await open()
  await button('Try the example').click()
  await confirm('Submit')
  await status('RUNNING')
  return page.url().slice(-32)
}

export const RESTARTS = {
  'restart-strategy.type': 'fixed-delay',
  'restart-strategy.fixed-delay.attempts': '1000',
  'restart-strategy.fixed-delay.delay': '5 s',
}

/** Vertices in a row, with a shuffle between each two. */
export function pipeline(jobName: string, parallelisms: number[], configuration = {}) {
  const nodes = parallelisms.map((parallelism, index) => ({
    id: index + 1,
    type: `step ${index}`,
    uid: `step-${index}`,
    parallelism,
    keyed: index > 0,
    predecessors: index > 0 ? [{ id: index, ship_strategy: 'HASH' }] : [],
  }))
  return { jobName, configuration, nodes }
}
