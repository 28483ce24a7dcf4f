import { type Activity, type Page, pageOf, type Tally } from '../api/dashboard.js'
import { type Child, h, type Props, type View } from './dom.js'
import { percent, whole } from './format.js'
import { live } from './live.js'

/** A disabled button keeps its focus, which a pager's would otherwise lose on the last page. */
export function button(label: Child, action: () => unknown, props: Props = {}): View {
  const { disabled, ...others } = props
  const click = (): unknown => disabled || action()
  const state = { 'aria-disabled': disabled ? 'true' : undefined }
  return h('button', { type: 'button', ...others, ...state, on: { click } }, label)
}

export function card(title: string, tools: Child, ...body: Child[]): View {
  return h(
    'section.card',
    { key: title, 'aria-label': title },
    h('header', {}, h('h2', {}, title), h('div.tools', {}, tools)),
    body,
  )
}

export const badge = (state: string): View => h('span.badge', { 'data-state': state }, state)
export const note = (...text: Child[]): View => h('p.note', {}, text)
export const empty = (...text: Child[]): View => h('div.empty', {}, text)
export const notice = (...text: Child[]): View => h('p.notice', { role: 'note' }, text)
export const code = (text: string): View => h('code', {}, text)

export function tiles(...items: readonly (readonly [string, string, string?])[]): View {
  const tile = ([label, value, detail]: (typeof items)[number]): View =>
    h('div', {}, h('dt', {}, label), h('dd', {}, value, detail && h('small', {}, ` ${detail}`)))
  return h('dl.tiles', {}, items.map(tile))
}

/** A heading that starts with `>` is of a column of numbers. */
export function table(
  label: string,
  headings: readonly string[],
  rows: readonly { readonly key: string | number; readonly cells: readonly Child[] }[],
): View {
  const align = (column: number): Props => ({ class: headings[column]?.[0] === '>' && 'number' })
  const head = headings.map((text, column) => h('th', align(column), text.replace(/^>/, '')))
  const body = rows.map(({ key, cells }) =>
    h('tr', { key }, ...cells.map((cell, column) => h('td', align(column), cell))),
  )
  return h(
    'div.scroller',
    {},
    h('table', { 'aria-label': label }, h('thead', {}, h('tr', {}, head)), h('tbody', {}, body)),
  )
}

/** A person's place in a list that the page has whole. */
export class Paging {
  offset = 0

  /** The items at that place, and the buttons that lead to another. */
  of<T>(noun: string, all: readonly T[], size: number): { items: readonly T[]; pager: Child } {
    const page = pageOf(all, this.offset, size)
    const go = (offset: number): void => {
      this.offset = offset
      live.redraw()
    }
    return { items: page.items, pager: pager(noun, page, go) }
  }
}

export function pager(noun: string, page: Page<unknown>, go: (offset: number) => unknown): Child {
  const { offset, size, total, items } = page
  if (total <= size) return undefined
  return h(
    'div.pager',
    {},
    h('span', {}, `${whole(offset + 1)}–${whole(offset + items.length)} of ${whole(total)}`),
    button('‹', () => go(offset - size), {
      'aria-label': `Previous ${noun}`,
      disabled: offset === 0,
    }),
    button('›', () => go(offset + size), {
      'aria-label': `Next ${noun}`,
      disabled: offset + size >= total,
    }),
  )
}

export function tallyText(tasks: Tally): string {
  const parts = Object.entries(tasks).map(([state, n]) => `${whole(n)} ${state.toLowerCase()}`)
  return parts.join(', ') || 'no tasks'
}

export function taskBar(tasks: Tally): View {
  const text = tallyText(tasks)
  const parts = Object.entries(tasks).map(([state, count]) =>
    h('i', { 'data-state': state, style: { 'flex-grow': String(count) } }),
  )
  return h('span.bar', { role: 'img', 'aria-label': text, title: text }, parts)
}

export function timeText({
  busy,
  backPressured,
}: Pick<Activity, 'busy' | 'backPressured'>): string {
  return `busy ${percent(busy)}, back-pressured ${percent(backPressured)}`
}

/** How a second is spent. What is left is idle. */
export function timeBar(shares: Pick<Activity, 'busy' | 'backPressured'>): View {
  return h(
    'span.bar',
    { role: 'img', 'aria-label': timeText(shares), title: timeText(shares) },
    h('i.busy', { style: { width: percent(shares.busy) } }),
    h('i.pressured', { style: { width: percent(shares.backPressured) } }),
  )
}

export function legend(...items: readonly (readonly [className: string, label: string])[]): View {
  const entries = items.map(([name, label]) => h('span', {}, h('i', { class: name }), label))
  return h('div.legend', {}, entries)
}
