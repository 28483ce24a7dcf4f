import uPlot from 'uplot'
import { type Child, h } from './dom.js'
import { dateAndTime, short, whole } from './format.js'
import { card, empty, legend } from './widgets.js'

const HEIGHT = 150

export interface Line {
  /** The class, and the variable, that give its colour. */
  readonly name: 'sources' | 'sinks' | 'backlog'
  readonly label: string
  /** One for each time. Null where nothing is known, which leaves a gap. */
  readonly values: readonly (number | null)[]
  /** At this instant, while the job lasts. */
  readonly latest?: number
}

interface Data {
  readonly times: readonly number[]
  readonly lines: readonly Line[]
  /** What lies above it runs off the top. */
  readonly ceiling?: number
}

const CLOCK = '{HH}:{mm}:{ss}'
const DAY = '{MM}-{DD}'
/** From each distance between ticks on, their format, and that of the first tick of a day. */
const TICKS = [
  [86_400_000, DAY],
  [60_000, '{HH}:{mm}', null, null, `\n${DAY}`, null, null, null, 1],
  [1000, CLOCK],
  [1, '{mm}:{ss}.{fff}'],
]

/** Dragging zooms in, until a double click. */
class TimePlot extends HTMLElement {
  #data: Data = { times: [], lines: [] }
  #chart: uPlot | undefined
  #isZoomed = false
  readonly #resizes = new ResizeObserver(() => this.#chart?.setSize(this.#size()))

  set data(data: Data) {
    this.#data = data
    this.#chart?.setData(this.#columns(), !this.#isZoomed)
    if (this.#isZoomed) this.#chart?.redraw()
  }

  connectedCallback(): void {
    this.#chart = new uPlot(this.#options(), this.#columns(), this)
    this.#chart.over.addEventListener('dblclick', () => (this.#isZoomed = false))
    this.#resizes.observe(this)
  }

  disconnectedCallback(): void {
    this.#resizes.disconnect()
    this.#chart?.destroy()
  }

  #size(): { width: number; height: number } {
    return { width: this.clientWidth, height: HEIGHT }
  }

  #top(most: number): number {
    return Math.max(10, Math.min(most * 1.05, this.#data.ceiling ?? Number.POSITIVE_INFINITY))
  }

  #columns(): uPlot.AlignedData {
    return [[...this.#data.times], ...this.#data.lines.map(({ values }) => [...values])]
  }

  /** A canvas knows no style sheet, so it asks for the theme's colours each time that it draws. */
  #colour(name: string, opacity = 1): () => string {
    return () => {
      this.style.color = `var(--${name})`
      return getComputedStyle(this).color.replace(')', `, ${opacity})`)
    }
  }

  #options(): uPlot.Options {
    const grid = { stroke: this.#colour('line'), width: 1 }
    const axis = { stroke: this.#colour('muted'), font: '11px system-ui', grid, ticks: grid }
    const lines = this.#data.lines.map(
      ({ name, label }): uPlot.Series => ({
        label,
        width: 2,
        // It often lies on the line of what is read, which must show through.
        dash: name === 'sinks' ? [5, 5] : undefined,
        stroke: this.#colour(name),
        fill: this.#colour(name, 0.1),
        points: { show: false },
        value: (_, value) => (value === null ? '–' : whole(value)),
      }),
    )
    return {
      ...this.#size(),
      ms: 1,
      tzDate: (time) => uPlot.tzDate(new Date(time), 'Etc/UTC'),
      cursor: { y: false },
      scales: { y: { range: (_, _least, most) => [0, this.#top(most)] } },
      axes: [
        { ...axis, size: 40, space: 70, values: TICKS },
        { ...axis, size: 48, values: (_, ticks) => ticks.map(short) },
      ],
      series: [{ label: 'UTC', value: (_, time) => (time ? dateAndTime(time) : '–') }, ...lines],
      hooks: { setSelect: [({ select }) => (this.#isZoomed ||= select.width > 0)] },
    }
  }
}

customElements.define('time-plot', TimePlot)

/** `none` stands in for a plot that would be empty. */
export function plot(title: string, data: Data, text: { none: string; remark?: string }): Child {
  const { times, lines } = data
  const latest = lines.flatMap(({ name, label, latest }) =>
    latest === undefined ? [] : [[name, `${short(latest)} ${label}`] as const],
  )
  if (lines.every(({ values }) => values.every((value) => value === null)))
    return card(title, legend(...latest), empty(text.none))
  const span = `from ${dateAndTime(times[0] ?? 0)} to ${dateAndTime(times.at(-1) ?? 0)}`
  return card(
    title,
    legend(...latest),
    h('time-plot', { data, role: 'img', 'aria-label': `${title} ${span}` }),
    text.remark && h('small', {}, text.remark),
  )
}
