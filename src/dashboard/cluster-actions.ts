import type { TaskManagerRow } from '../api/dashboard.js'
import { decodeJsonText, parseJsonText } from '../core/json-text.js'
import { call, messageOf } from './api.js'
import { ask, attempt, field, toast } from './dialog.js'
import { EXAMPLE_PLAN } from './example-plan.js'
import { counted } from './format.js'
import { live } from './live.js'
import { note } from './widgets.js'

/** The plots get a point for each step. */
const ADVANCE_STEPS = 20
const SHORTEST_STEP_MS = 1000

async function readPlanFile({ target }: Event): Promise<void> {
  const { files, form } = target as HTMLInputElement
  const [file] = files ?? []
  const editor = form?.elements.namedItem('plan')
  if (!file || !(editor instanceof HTMLTextAreaElement)) return
  try {
    editor.value = decodeJsonText(new Uint8Array(await file.arrayBuffer()), file.name)
  } catch (error) {
    editor.value = ''
    toast(messageOf(error), 'error')
  }
}

export function submitPlan(plan: object = EXAMPLE_PLAN, savepointPath = ''): void {
  ask({
    title: 'Submit a plan',
    confirm: 'Submit',
    body: [
      field(
        'Plan as JSON',
        { name: 'plan', rows: 16, required: true, value: JSON.stringify(plan, null, 2) },
        'textarea',
      ),
      field('Or read it from a file', { type: 'file', on: { change: readPlanFile } }),
      field('Restore from (optional)', { name: 'savepoint', value: savepointPath }),
      field('Allow state that no operator takes', { name: 'lenient', type: 'checkbox' }),
    ],
    async run(value) {
      const restore = value('savepoint') && {
        savepointPath: value('savepoint'),
        ...(value('lenient') && { allowNonRestoredState: true }),
      }
      const json = parseJsonText(value('plan'), 'The plan')
      const body = restore ? { ...(json as object), ...restore } : value('plan')
      const { jobUrl } = await call<{ jobUrl: string }>('POST', 'jobs', body)
      location.hash = jobUrl
    },
  })
}

export function addTaskManager(): void {
  ask({
    title: 'Add a TaskManager',
    confirm: 'Add',
    body: field('Slots', {
      name: 'slots',
      type: 'number',
      min: 1,
      placeholder: "The cluster's default",
    }),
    run: (value) =>
      call('POST', 'sim/taskmanagers', value('slots') ? { slots: Number(value('slots')) } : {}),
  })
}

export function killTaskManager({ id, used }: TaskManagerRow): void {
  ask({
    title: 'Kill a TaskManager',
    confirm: 'Kill',
    danger: true,
    body: note(`${id} has ${counted(used, 'slot')} in use. Its tasks will fail.`),
    run: () => call('DELETE', `sim/taskmanagers/${encodeURIComponent(id)}`),
  })
}

let advancing: Promise<void> = Promise.resolve()

/** Presses add up, each after the one before. */
export function advanceClock(millis: number): void {
  advancing = advancing.then(() =>
    attempt(async () => {
      const plotted = live.screen?.section === 'job'
      const steps = plotted ? Math.min(ADVANCE_STEPS, Math.ceil(millis / SHORTEST_STEP_MS)) : 1
      for (let step = 0, done = 0; step < steps; step++) {
        const reached = Math.round((millis * (step + 1)) / steps)
        await call('POST', 'sim/clock/advance', { millis: reached - done })
        done = reached
        if (done < millis) await live.refresh()
      }
    }),
  )
}
