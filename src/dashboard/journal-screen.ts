import type { Answer, JournalRow, ServerInfo } from '../api/dashboard.js'
import { pageOf } from '../api/dashboard.js'
import { get } from './api.js'
import { field } from './dialog.js'
import { type Child, h } from './dom.js'
import { clipped, timeOfDay, whole } from './format.js'
import { live, type Screen } from './live.js'
import { card, code, empty, note, pager, table } from './widgets.js'

const LATEST = 500
const ENTRIES_A_PAGE = 50

function cells(entry: JournalRow): Child[] {
  const { sequence, time, method, path, status, fault, flags, body, files, response } = entry
  const parts = Object.entries({ Body: body, Files: files, Answer: response })
    .filter(([, json]) => json !== undefined)
    .map(([name, json]) => [h('h3', {}, name), h('pre', {}, JSON.stringify(json, null, 2))])
  const request = code(`${method} ${clipped(path, 500)}`)
  const outcome = status === null ? 'CREATED' : status >= 400 ? 'FAILED' : 'RUNNING'
  return [
    whole(sequence),
    h('time', {}, timeOfDay(time)),
    [
      parts.length > 0 ? h('details', {}, h('summary', {}, request), parts) : request,
      fault && h('p.notice', {}, `Fault ${fault.id}: ${fault.effect}`),
      flags.map(({ message }) => h('p.notice', {}, message)),
    ],
    h('span.badge', { 'data-state': outcome }, status ?? 'no answer'),
  ]
}

export class JournalScreen implements Screen {
  readonly section = 'journal'
  #entries: readonly JournalRow[] | undefined
  #flagged = false
  #paused = false
  #offset = 0

  title(): string {
    return 'Journal'
  }

  async load(): Promise<ServerInfo> {
    if (!this.#paused) {
      const query = { limit: LATEST, flagged: String(this.#flagged) }
      this.#entries = (
        await get<{ entries: JournalRow[] }>('sim/journal', query)
      ).entries.toReversed()
    }
    return (await get<Answer<null>>('sim/dashboard/server')).server
  }

  view(): Child {
    if (!this.#entries) return undefined
    const page = pageOf(this.#entries, this.#offset, ENTRIES_A_PAGE)
    const toggle = (label: string, set: (on: boolean) => void, disabled = false): Child => {
      const change = ({ target }: Event): void => {
        set((target as HTMLInputElement).checked)
        void live.refresh()
      }
      return field(label, { type: 'checkbox', disabled, on: { change } })
    }
    const tools = [
      toggle('Only flagged', (on) => (this.#flagged = on), this.#paused),
      toggle('Pause', (on) => (this.#paused = on)),
      pager('requests', page, (offset) => {
        this.#offset = offset
        live.redraw()
      }),
    ]
    const rows = page.items.map((entry) => ({ key: entry.sequence, cells: cells(entry) }))
    return [
      h('h1.unseen', {}, 'Journal'),
      card(
        'Requests',
        tools,
        note(
          `The latest ${LATEST} requests to Flink's API, newest first. Flags mark what a hand-made mock would have let pass.`,
        ),
        rows.length > 0
          ? table('Requests', ['>No.', 'Time', 'Request', 'Status'], rows)
          : empty('No requests.'),
      ),
    ]
  }
}
