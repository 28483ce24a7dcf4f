import type { ServerInfo } from '../api/dashboard.js'
import { advanceClock, submitPlan } from './cluster-actions.js'
import { ClusterScreen } from './cluster-screen.js'
import { type Child, h, render, type View } from './dom.js'
import { dateAndTime, duration } from './format.js'
import { JobScreen } from './job-screen.js'
import { JournalScreen } from './journal-screen.js'
import { live, type Screen } from './live.js'
import { isDark, restoreTheme, switchTheme } from './theme.js'
import { button } from './widgets.js'

const ADVANCES_MS = [1000, 10_000, 60_000, 3_600_000]

/** One for the life of the page, so that its search and its place in the lists stay. */
const clusterScreen = new ClusterScreen()

function screenOf(hash: string): Screen {
  const jobId = /^#\/jobs\/([0-9a-f]{32})$/i.exec(hash)?.[1]
  if (jobId) return new JobScreen(jobId.toLowerCase())
  return hash === '#/journal' ? new JournalScreen() : clusterScreen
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
      link('#/journal', 'Journal', section === 'journal'),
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

live.redraw = (): void => {
  const { screen, server, fault } = live
  const root = document.getElementById('app')
  if (!screen || !root) return
  document.title = `${screen.title()} · Flinklet`
  const alert = fault && h('p.notice.error', { role: 'alert' }, `${fault} Trying again.`)
  const main = h('main', { key: location.hash, tabindex: -1 }, alert, server && screen.view(server))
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
