import type { Answer, JournalEntry, ServerInfo } from '../api/dashboard.js'
import { get } from './api.js'
import { field } from './dialog.js'
import { type Child, h } from './dom.js'
import { clipped, instant, whole } from './format.js'
import { live, type Screen } from './live.js'
import { card, code, empty, note, Paging, table } from './widgets.js'

const LATEST = 500
const ENTRIES_A_PAGE = 50
const STATUSES = new Map([
  ['', 'Any status'],
  ['2xx', '2xx: accepted'],
  ['4xx', '4xx: refused'],
  ['5xx', '5xx: server error'],
  ['none', 'No answer'],
])

function cells(entry: JournalEntry, now: number): Child[] {
  const { sequence, time, method, path, status, fault, flags } = entry
  const json = (value: unknown): string | undefined => JSON.stringify(value, null, 2)
  const parts = Object.entries({
    Body: json(entry.body),
    'Body, not read as JSON': entry.bodyText,
    Files: json(entry.files),
    Answer: json(entry.response) ?? entry.responseText,
  }).flatMap(([name, text]) => (text ? [[h('h3', {}, name), h('pre', {}, text)]] : []))
  const request = code(`${method} ${clipped(path, 500)}`)
  const outcome = status === null ? 'CREATED' : status >= 400 ? 'FAILED' : 'RUNNING'
  return [
    whole(sequence),
    h('time', {}, instant(time, now)),
    [
      parts.length > 0 ? h('details', {}, h('summary', {}, request), parts) : request,
      fault && h('p.notice', {}, `Fault ${fault.id}: ${fault.effect}`),
      flags.map(({ message }) => h('p.notice', {}, message)),
    ],
    h('span.badge', { 'data-state': outcome }, status ?? 'no answer'),
  ]
}

type Filter = Readonly<Record<string, string>>

export class JournalScreen implements Screen {
  readonly section = 'journal'
  /** The query of `GET /sim/journal`. It stands in the address, so that it outlasts a reload. */
  #filter: Filter = {}
  #shown: { readonly filter: Filter; readonly entries: readonly JournalEntry[] } | undefined
  #paused = false
  readonly #paging = new Paging()

  get hash(): string {
    const query = new URLSearchParams(this.#filter)
    return query.size > 0 ? `#/journal?${query}` : '#/journal'
  }

  open(hash: string): this {
    if (hash === this.hash) return this
    const query = new URLSearchParams(hash.slice('#/journal'.length))
    const [search, status] = [query.get('search') ?? '', query.get('status') ?? '']
    const flagged = query.get('flagged') === 'true' ? 'true' : ''
    this.#setFilter({ search, status: STATUSES.has(status) ? status : '', flagged })
    return this
  }

  title(): string {
    return 'Journal'
  }

  async load(): Promise<ServerInfo> {
    const filter = this.#filter
    if (!this.#paused || filter !== this.#shown?.filter) {
      const page = await get<{ entries: JournalEntry[] }>('sim/journal', {
        limit: LATEST,
        ...filter,
      })
      this.#shown = { filter, entries: page.entries.toReversed() }
    }
    return (await get<Answer<null>>('sim/dashboard/server')).server
  }

  view({ now }: ServerInfo): Child {
    if (!this.#shown) return undefined
    const page = this.#paging.of('requests', this.#shown.entries, ENTRIES_A_PAGE)
    const rows = page.items.map((entry) => ({ key: entry.sequence, cells: cells(entry, now) }))
    const isFiltered = Object.keys(this.#shown.filter).length > 0
    return [
      h('h1.unseen', {}, 'Journal'),
      card(
        'Requests',
        [this.#tools(), page.pager],
        note(
          `The latest ${LATEST} requests to Flink's API that fit, newest first. Flags mark what a hand-made mock would have let pass.`,
        ),
        rows.length > 0
          ? h('div.journal', {}, table('Requests', ['>No.', 'Time', 'Request', 'Status'], rows))
          : empty(isFiltered ? 'No request fits the filter.' : 'No requests.'),
      ),
    ]
  }

  #setFilter(change: Filter): void {
    const entries = Object.entries({ ...this.#filter, ...change })
    this.#filter = Object.fromEntries(entries.filter(([, value]) => value !== ''))
    this.#paging.offset = 0
    history.replaceState(null, '', this.hash)
  }

  #tools(): Child {
    const { search = '', status = '', flagged } = this.#filter
    const filterBy =
      (change: (input: HTMLInputElement) => Filter) =>
      ({ target }: Event): void => {
        this.#setFilter(change(target as HTMLInputElement))
        void live.refresh()
      }
    const pause = ({ target }: Event): void => {
      this.#paused = (target as HTMLInputElement).checked
      void live.refresh()
    }
    return [
      h('input', {
        type: 'search',
        'aria-label': 'Find requests',
        placeholder: 'Path, body or flag',
        maxlength: 300,
        value: search,
        on: { input: filterBy(({ value }) => ({ search: value })) },
      }),
      h(
        'select',
        { 'aria-label': 'Status', on: { change: filterBy(({ value }) => ({ status: value })) } },
        [...STATUSES].map(([value, text]) =>
          h('option', { value, selected: value === status }, text),
        ),
      ),
      field('Only flagged', {
        type: 'checkbox',
        checked: flagged !== undefined,
        on: { change: filterBy(({ checked }) => ({ flagged: checked ? 'true' : '' })) },
      }),
      field('Pause', { type: 'checkbox', checked: this.#paused, on: { change: pause } }),
    ]
  }
}
