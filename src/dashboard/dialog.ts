import { messageOf } from '../core/errors.js'
import { type Child, h, type Props, render, type View } from './dom.js'
import { live } from './live.js'
import { button } from './widgets.js'

const TOAST_MS = 8000
const MAX_TOASTS = 3

/** An error stays until it is dismissed. */
export function toast(text: string, kind: 'info' | 'error' = 'info'): void {
  const toasts = document.getElementById('toasts')
  const element = document.createElement('div')
  element.className = `toast ${kind}`
  const dismiss = (): void => element.remove()
  render(element, [h('span', {}, text), button('×', dismiss, { 'aria-label': 'Dismiss' })])
  toasts?.append(element)
  if (toasts && toasts.childElementCount > MAX_TOASTS) toasts.firstElementChild?.remove()
  if (kind === 'info') setTimeout(dismiss, TOAST_MS)
}

/** Runs an action that has no dialog to show its failure in. */
export async function attempt(action: () => Promise<unknown>): Promise<void> {
  await action().catch((error) => toast(messageOf(error), 'error'))
  await live.refresh()
}

export function field(label: string, props: Props, tag = 'input'): View {
  const control = h(tag, { spellcheck: 'false', autocomplete: 'off', ...props })
  return props.type === 'checkbox'
    ? h('label.check', {}, control, label)
    : h('label.field', {}, h('span', {}, label), control)
}

/** Draws a dialog again, with this error or none. */
export type Redraw = (fault?: string) => void

interface Question {
  readonly title: string
  readonly confirm: string
  readonly danger?: boolean
  readonly body: Child | ((redraw: Redraw) => Child)
  /** Gets each field's trimmed text. If it throws, the dialog stays and shows why. */
  run(value: (name: string) => string): Promise<unknown>
}

/** Its error stands with its buttons, which stay in view however long it is. */
export function ask({ title, confirm, danger, body, run }: Question): void {
  const dialog = document.createElement('dialog')
  dialog.setAttribute('aria-label', title)
  dialog.addEventListener('close', () => dialog.remove())
  let busy = false
  const submit = async (event: SubmitEvent): Promise<void> => {
    event.preventDefault()
    if (busy) return
    const form = new FormData(event.target as HTMLFormElement)
    busy = true
    draw()
    try {
      await run((name) => String(form.get(name) ?? '').trim())
      dialog.close()
    } catch (error) {
      busy = false
      if (dialog.open) draw(messageOf(error))
      else toast(messageOf(error), 'error')
    }
    await live.refresh()
  }
  const draw: Redraw = (fault) => {
    const props = { class: danger ? 'danger' : 'primary', 'aria-disabled': busy && 'true' }
    const parts = [
      h('h2', {}, title),
      h('div.fields', {}, typeof body === 'function' ? body(draw) : body),
      fault && h('p.notice.error', { role: 'alert', tabindex: 0 }, fault),
      h(
        'footer',
        {},
        busy && h('small', {}, 'Waiting for the answer…'),
        button('Close', () => dialog.close()),
        h('button', props, confirm),
      ),
    ]
    render(dialog, h('form', { on: { submit } }, parts))
  }
  draw()
  document.body.append(dialog)
  dialog.querySelector('textarea')?.setSelectionRange(0, 0)
  dialog.showModal()
}
