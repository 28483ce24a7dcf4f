import { pageOf } from '../api/dashboard.js'
import { at } from '../core/errors.js'
import { type Child, h, keyStep, px, type View } from './dom.js'
import { clipped } from './format.js'
import { type Edge, edgeLabel, labelSize, type PlacedEdge, wire } from './graph-edges.js'
import { arrange, type Box, type Layout } from './graph-layout.js'
import { CONTENT, LEVELS, type Level, sizeOf, type Vertex } from './graph-nodes.js'
import { live } from './live.js'
import { button, card, empty, legend, pager } from './widgets.js'

const VERTICES_A_PAGE = 1000
const MAX_EDGES_DRAWN = 3000
const MAX_HEIGHT = 560
/** Text is readable from `readable` up, and is not drawn below `detailed`. */
const SCALE = { least: 0.002, detailed: 0.35, readable: 0.75, most: 2, step: 1.4 }

const canvas = (): HTMLElement | null => document.querySelector('.canvas')

function overlaps(a: Box, b: Box): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height
}

/** A job's graph at one of its levels. Only what is in view is drawn in full. */
export class GraphPanel {
  /** The vertex that has the graph's place in the tab order. */
  selected = 0
  /** Whether its details are shown. */
  isOpen = false
  #level: Level = 'JobGraph'
  /** Undefined while it follows the width of the window. */
  #zoom: number | undefined
  #scale = 1
  #arranged: { readonly key: string; readonly layout: Layout } | undefined
  #vertices: readonly Vertex[] = []
  #frame = 0
  readonly #onSelect: () => void

  constructor(onSelect: () => void) {
    this.#onSelect = onSelect
  }

  select(index: number, { focus = false } = {}): void {
    this.selected = Math.max(0, Math.min(this.#vertices.length - 1, index))
    this.isOpen = true
    this.#onSelect()
    this.#reveal(focus)
  }

  close(): void {
    this.isOpen = false
    this.#reveal(true)
  }

  view(vertices: readonly Vertex[], graphKey: string): View {
    this.#vertices = vertices
    if (vertices.length === 0) return card('Graph', undefined, empty('The job has no graph.'))
    this.selected = Math.min(this.selected, vertices.length - 1)
    const page = pageOf(vertices, this.selected, VERTICES_A_PAGE)
    const levels = LEVELS.map((level) =>
      button(level, () => this.#setLevel(level), { 'aria-pressed': String(level === this.#level) }),
    )
    const keydown = ({ key, target }: KeyboardEvent): void => {
      if (key === 'Enter') this.#find((target as HTMLInputElement).value)
    }
    const tools = [
      h('div.segments', { role: 'group', 'aria-label': 'Level' }, levels),
      vertices.length > 8 &&
        h('input', {
          type: 'search',
          'aria-label': 'Find a vertex',
          placeholder: 'Find a vertex',
          on: { keydown },
        }),
      pager('vertices', page, (offset) => this.select(offset)),
      h(
        'div.segments',
        {},
        button('−', () => this.#zoomTo(this.#scale / SCALE.step), { 'aria-label': 'Zoom out' }),
        button('Fit', () => this.#zoomTo(this.#fit(true))),
        button('+', () => this.#zoomTo(this.#scale * SCALE.step), { 'aria-label': 'Zoom in' }),
      ),
    ]
    const key = legend(['busy', 'busy'], ['pressured', 'back-pressured'])
    const hint = h('small', {}, 'Select a vertex for its subtasks')
    return card('Graph', [hint, key, tools], this.#canvas(page.items, page.offset, graphKey))
  }

  #reveal(focus = false): void {
    live.redraw()
    const node = document.querySelector<HTMLElement>('.node[tabindex="0"]')
    node?.scrollIntoView({ block: 'nearest', inline: 'nearest' })
    if (focus) node?.focus()
  }

  #setLevel(level: Level): void {
    this.#level = level
    this.#reveal()
  }

  #zoomTo(scale: number): void {
    this.#zoom = Math.max(SCALE.least, Math.min(SCALE.most, scale))
    this.#reveal()
  }

  /** The next vertex that has the text in its name or in an operator's. */
  #find(search: string): void {
    const text = search.trim().toLowerCase()
    const found = this.#vertices.flatMap((vertex, index) =>
      [vertex, ...vertex.operators].some(({ name }) => name.toLowerCase().includes(text))
        ? index
        : [],
    )
    const next = found.find((index) => index > this.selected) ?? found[0]
    if (next === undefined) return
    if (this.#scale < SCALE.readable) this.#zoom = 1
    this.select(next)
  }

  #fit(alsoHeight: boolean): number {
    const { width = 1, height = 1 } = this.#arranged?.layout ?? {}
    const room = canvas()?.offsetWidth ?? width
    return Math.min(1, (room - 2) / width, alsoHeight ? (MAX_HEIGHT - 2) / height : 1)
  }

  /** The canvas has a width only once it is on the page, and a large layout's corner may be empty. */
  #showStart(): void {
    if (!canvas()) return
    live.redraw()
    const { y = 0 } = this.#arranged?.layout.boxes[0] ?? {}
    canvas()?.scrollTo(0, y * this.#scale - MAX_HEIGHT / 3)
  }

  #redrawSoon(): void {
    cancelAnimationFrame(this.#frame)
    this.#frame = requestAnimationFrame(() => live.redraw())
  }

  #layOut(vertices: readonly Vertex[], offset: number, graphKey: string): [Layout, PlacedEdge[]] {
    const links = vertices.flatMap((consumer, to) =>
      consumer.inputs.flatMap((input) => {
        const from = input.producer - offset
        const producer = vertices[from]
        const edge: Edge | undefined = producer && { input, producer, consumer }
        return edge ? { from, to, label: labelSize(this.#level), edge } : []
      }),
    )
    const sizes = vertices.map((vertex) => sizeOf(this.#level, vertex))
    const key = [graphKey, this.#level, offset, sizes.map(({ height }) => height)].join()
    if (this.#arranged?.key !== key) this.#arranged = { key, layout: arrange(sizes, links) }
    const { boxes, routes } = this.#arranged.layout
    const edges = links.map(({ from, to, edge }, index) => ({
      ...edge,
      from: at(boxes, from),
      to: at(boxes, to),
      route: at(routes, index),
    }))
    return [this.#arranged.layout, edges]
  }

  /** The part of the layout that is in view, and some around it. */
  #inView(): Box {
    const { scrollLeft = 0, scrollTop = 0 } = canvas() ?? {}
    const [scale, around] = [this.#scale, 300]
    return {
      x: (scrollLeft - around) / scale,
      y: (scrollTop - around) / scale,
      width: (innerWidth + 2 * around) / scale,
      height: (MAX_HEIGHT + 2 * around) / scale,
    }
  }

  #canvas(vertices: readonly Vertex[], offset: number, graphKey: string): View {
    const [{ width, height, boxes }, edges] = this.#layOut(vertices, offset, graphKey)
    if (!canvas()) queueMicrotask(() => this.#showStart())
    this.#scale = this.#zoom ?? Math.max(SCALE.readable, this.#fit(false))
    const [level, scale, inView] = [this.#level, this.#scale, this.#inView()]
    const isDetailed = (box: Box): boolean => scale >= SCALE.detailed && overlaps(box, inView)
    const drawn = edges
      .filter(({ from, to }) => from.x < inView.x + inView.width && to.x > inView.x)
      .slice(0, MAX_EDGES_DRAWN)
    const labelled = drawn.filter(({ route }) =>
      isDetailed({ ...route.label, width: 1, height: 1 }),
    )
    const nodes = vertices.map((vertex, index) => {
      const box = at(boxes, index)
      return this.#node(vertex, offset + index, box, isDetailed(box) && CONTENT[level](vertex))
    })
    const keydown = (event: KeyboardEvent): void => this.#moveBy(event)
    return h(
      'div.canvas',
      {
        'data-level': level,
        style: { 'max-height': px(MAX_HEIGHT) },
        on: { scroll: () => this.#redrawSoon(), keydown },
      },
      h(
        'div.extent',
        { style: { width: px(width * scale), height: px(height * scale) } },
        h(
          'div.sheet',
          {
            class: scale < SCALE.detailed && 'far',
            style: { width: px(width), height: px(height), scale: String(scale) },
          },
          h(
            'svg',
            { 'aria-hidden': 'true' },
            drawn.map((edge) => wire(level, edge)),
          ),
          labelled.map((edge) => edgeLabel(level, edge)),
          nodes,
        ),
      ),
    )
  }

  #moveBy(event: KeyboardEvent): void {
    const step = keyStep(event, { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 })
    if (step !== undefined) this.select(this.selected + step, { focus: true })
  }

  #node(vertex: Vertex, index: number, { x, y, width, height }: Box, content: Child): View {
    const isSelected = index === this.selected
    const { busy = 0, backPressured = 0, state } = vertex.live ?? {}
    return button(content, () => this.select(index), {
      key: index,
      class: `node ${backPressured > 0.5 ? 'pressured' : busy > 0.9 ? 'busy' : ''}`,
      'data-state': state,
      'aria-label': clipped(vertex.name),
      'aria-pressed': String(isSelected && this.isOpen),
      title: clipped(vertex.name),
      tabindex: isSelected ? 0 : -1,
      style: { left: px(x), top: px(y), width: px(width), height: px(height) },
    })
  }
}
