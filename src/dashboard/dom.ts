// Views are plain trees, patched into the page so that focus, scrolling and selection survive each
// poll. Text becomes text nodes only: nothing here parses markup.

export interface Props {
  /** Tells siblings apart. Default: the position. */
  readonly key?: string | number
  /** For a custom element, which gets it as a property. */
  readonly data?: unknown
  readonly style?: Readonly<Record<string, string>>
  readonly on?: {
    readonly [K in keyof HTMLElementEventMap]?: (event: HTMLElementEventMap[K]) => void
  }
  readonly [attribute: string]: unknown
}

export interface View {
  readonly tag: string
  readonly props: Props
  readonly children: readonly Child[]
}

export type Child = View | string | number | false | undefined | readonly Child[]

/** As attributes, the first two would stop counting once a person has clicked. */
const PROPERTIES = new Set(['checked', 'selected', 'data'])
const SVG_TAGS = new Set(['svg', 'g', 'path', 'line', 'circle'])

/** `selector` is a tag with its classes, such as `div.card.wide`. */
export function h(selector: string, props: Props = {}, ...children: Child[]): View {
  const [tag = 'div', ...classes] = selector.split('.')
  const names = [...classes, props.class].filter(Boolean).join(' ')
  return { tag, props: { ...props, class: names || undefined }, children }
}

interface Mounted {
  readonly node: Element | Text
  props: Props
}

const mountedIn = new WeakMap<Element, Map<string, Mounted>>()

function flatten(child: Child, place: string, into: Map<string, View | string>): void {
  if (child === false || child === undefined) return
  if (typeof child !== 'object') into.set(place, String(child))
  else if ('tag' in child) {
    const { key } = child.props
    const identity = key === undefined ? place : `${place.replace(/\d+$/, '')}#${key}`
    into.set(`${identity} ${child.tag}`, child)
  } else for (const [index, item] of child.entries()) flatten(item, `${place}/${index}`, into)
}

function create(view: View | string): Mounted {
  if (typeof view === 'string') return { node: document.createTextNode(view), props: {} }
  const node = SVG_TAGS.has(view.tag)
    ? document.createElementNS('http://www.w3.org/2000/svg', view.tag)
    : document.createElement(view.tag)
  const mounted: Mounted = { node, props: {} }
  for (const type of Object.keys(view.props.on ?? {})) {
    node.addEventListener(type, (event) => {
      const handlers = mounted.props.on as Record<string, (event: Event) => void> | undefined
      handlers?.[type]?.(event)
    })
  }
  return mounted
}

/** Setting what was just typed would move the caret. An option has its value only once it is set. */
function setValue(input: HTMLInputElement, value: string): void {
  if (input.value !== value || input.tagName === 'OPTION') input.value = value
}

function setProps(element: HTMLElement, before: Props, after: Props): void {
  for (const name of Object.keys({ ...before, ...after })) {
    const value = after[name]
    if (name === 'key' || name === 'on' || name === 'style' || value === before[name]) continue
    if (name === 'value') setValue(element as HTMLInputElement, String(value ?? ''))
    else if (PROPERTIES.has(name)) Object.assign(element, { [name]: value })
    else if (value === undefined || value === false) element.removeAttribute(name)
    else element.setAttribute(name, value === true ? '' : String(value))
  }
  // The policy forbids the style attribute, but not its object model.
  for (const name of Object.keys({ ...before.style, ...after.style })) {
    const value = after.style?.[name] ?? ''
    if (value !== before.style?.[name]) element.style.setProperty(name, value)
  }
}

function update(mounted: Mounted, view: View | string): void {
  const { node } = mounted
  if (typeof view === 'string') {
    if (node.nodeValue !== view) node.nodeValue = view
    return
  }
  setProps(node as HTMLElement, mounted.props, view.props)
  mounted.props = view.props
  render(node as Element, view.children)
}

export function render(parent: Element, children: Child): void {
  const views = new Map<string, View | string>()
  flatten(children, '', views)
  const mounted = mountedIn.get(parent) ?? new Map<string, Mounted>()
  mountedIn.set(parent, mounted)
  for (const [identity, { node }] of mounted) {
    if (views.has(identity)) continue
    node.remove()
    mounted.delete(identity)
  }
  let next = parent.firstChild
  for (const [identity, view] of views) {
    const child = mounted.get(identity) ?? create(view)
    mounted.set(identity, child)
    update(child, view)
    if (child.node === next) next = next.nextSibling
    else parent.insertBefore(child.node, next)
  }
}

/** How far a key moves along a row, if it is one of these `arrows`, Home or End. */
export function keyStep(event: KeyboardEvent, arrows: Record<string, number>): number | undefined {
  const steps: typeof arrows = { ...arrows, Home: -Infinity, End: Infinity }
  const step = event.altKey || event.ctrlKey || event.metaKey ? undefined : steps[event.key]
  if (step !== undefined) event.preventDefault()
  return step
}

export const px = (length: number): string => `${length}px`
