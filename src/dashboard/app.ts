import type { ServerInfo } from '../api/dashboard.js'
import { advanceClock } from './cluster-actions.js'
import { ClusterScreen } from './cluster-screen.js'
import { type Child, h, render, type View } from './dom.js'
import { dateAndTime, duration, instant } from './format.js'
import { JobScreen } from './job-screen.js'
import { JournalScreen } from './journal-screen.js'
import { live, type Screen } from './live.js'
import { submitPlan } from './plan-dialog.js'
import { isDark, restoreTheme, switchTheme } from './theme.js'
import { button } from './widgets.js'

const ADVANCES_MS = [1000, 10_000, 60_000, 3_600_000]

/** One of each for the life of the page, so that searches and places in lists stay. */
const clusterScreen = new ClusterScreen()
const journalScreen = new JournalScreen()

function screenOf(hash: string): Screen {
  const jobId = /^#\/jobs\/([0-9a-f]{32})$/i.exec(hash)?.[1]
  if (jobId) return new JobScreen(jobId.toLowerCase())
  return /^#\/journal(\?|$)/.test(hash) ? journalScreen.open(hash) : clusterScreen
}

function clock({ now, clock: kind }: ServerInfo): Child {
  const advance = (millis: number): View =>
    button(`+${duration(millis)}`, () => advanceClock(millis), {
      'aria-label': `Advance the clock by ${duration(millis)}`,
    })
  return [
    h('time.clock', { title: `The cluster's ${kind} clock` }, `${dateAndTime(now)} UTC`),
    kind === 'manual' && h('div.segments', {}, ADVANCES_MS.map(advance)),
  ]
}

function topBar(section: Screen['section'], server: ServerInfo | undefined): View {
  const link = (href: string, label: string, isCurrent = false): View =>
    h('a', { href, 'aria-current': isCurrent && 'page' }, label)
  const toggleTheme = (): void => {
    switchTheme()
    live.redraw()
  }
  return h(
    'header.top',
    {},
    h(
      'div.brand',
      {},
      h('img', { src: 'sim/dashboard/icon.svg', alt: '' }),
      h('b', {}, 'Flinklet'),
      server && h('small', {}, `as Flink ${server.flinkVersion}`),
    ),
    h(
      'nav',
      {},
      link('#/', 'Cluster', section === 'cluster'),
      link(journalScreen.hash, 'Journal', section === 'journal'),
      link('docs', 'API'),
      server?.hasFlinkUi && link('sim/flink/', "Flink's web UI"),
    ),
    h(
      'div.tools',
      {},
      server && clock(server),
      button(h('i.half'), toggleTheme, {
        'aria-label': `Switch to the ${isDark() ? 'light' : 'dark'} theme`,
      }),
      button('Submit a plan', () => submitPlan(), { class: 'primary' }),
    ),
  )
}

function outageNotice({ outage, now }: ServerInfo): Child {
  if (!outage) return undefined
  const times = `since ${instant(outage.since, now)}, until ${instant(outage.until, now)}`
  const effect = "Flink's API answers 503, and no task runs."
  return h(
    'p.notice.error',
    { role: 'alert' },
    h('b', {}, 'The JobManager is down '),
    `${times}. ${effect}`,
  )
}

live.onSubmitted = (): void => clusterScreen.showAll()

live.redraw = (): void => {
  const { screen, server, fault } = live
  const root = document.getElementById('app')
  if (!screen || !root) return
  document.title = `${screen.title()} · Flinklet`
  const shown = server ? ` This is how things stood at ${dateAndTime(server.now)} UTC.` : ''
  const main = h(
    'main',
    { key: location.hash.split('?')[0], tabindex: -1, class: fault && 'stale' },
    fault && h('p.notice.error', { role: 'alert' }, `${fault}${shown} Trying again.`),
    server && [outageNotice(server), screen.view(server)],
  )
  render(root, [topBar(screen.section, server), main])
}

function navigate(): void {
  live.screen = screenOf(location.hash)
  live.redraw()
  void live.refresh()
}

addEventListener('hashchange', () => {
  navigate()
  scrollTo(0, 0)
  document.querySelector('main')?.focus({ preventScroll: true })
})
addEventListener('resize', () => live.redraw())
document.addEventListener('visibilitychange', () => void live.refresh())
restoreTheme()
navigate()
void live.poll()
