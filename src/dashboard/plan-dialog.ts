import type { Answer, JobView } from '../api/dashboard.js'
import { messageOf } from '../core/errors.js'
import { isObject } from '../core/field-error.js'
import { decodeJsonText, parseJsonText } from '../core/json-text.js'
import { call, get, idKeeper } from './api.js'
import { ask, field, type Redraw, toast } from './dialog.js'
import { type Child, h, type Props } from './dom.js'
import { EXAMPLE_PLAN } from './example-plan.js'
import { clipped, whole } from './format.js'
import { live } from './live.js'
import { button, note, table } from './widgets.js'

const FIXED_JOB_ID = '$internal.pipeline.job-id'
const MAX_LOADS_SHOWN = 50

/** As far as the page looks into one. The server checks it. */
interface PlanJson {
  readonly jobId?: unknown
  readonly configuration?: Readonly<Record<string, unknown>>
  readonly load?: Readonly<Record<string, unknown>>
}

interface Fields {
  plan: string
  savepoint: string
  parallelism: string
  lenient: boolean
}

interface Draft {
  fields: Fields
  readonly idOf: ReturnType<typeof idKeeper>
}

/** By the snapshot that they restore. A draft lasts until it is submitted, or the page is left. */
const drafts = new Map<string, Draft>()

function parsePlan(text: string, subject = 'The plan'): PlanJson {
  const json = parseJsonText(text, subject)
  if (isObject(json)) return json
  throw new Error(`${subject} must be a JSON object.`)
}

async function isKnown(jobId: string): Promise<boolean> {
  const answer = await get<Answer<JobView | null>>(`sim/dashboard/jobs/${jobId}`).catch(() => {})
  return !!answer?.view && !answer.view.forgotten
}

/** Resolves to the job's id, also if the job started and its answer was lost. */
async function send({ fields, idOf }: Draft): Promise<string> {
  const { savepoint, parallelism, lenient } = fields
  let plan = parsePlan(fields.plan)
  if (parallelism !== '') {
    const body = { plan, parallelism: Number(parallelism) }
    const option = await call<object>('POST', 'sim/dashboard/parallelism', body)
    plan = { ...plan, configuration: { ...plan.configuration, ...option } }
  }
  const ownId = plan.jobId ?? plan.configuration?.[FIXED_JOB_ID]
  const jobId = encodeURIComponent(String(ownId ?? idOf(fields))).toLowerCase()
  const wasThere = ownId !== undefined && (await isKnown(jobId))
  try {
    await call('POST', 'jobs', {
      ...plan,
      ...(ownId === undefined && { jobId }),
      ...(savepoint.trim() && { savepointPath: savepoint.trim() }),
      ...(lenient && { allowNonRestoredState: true }),
    })
  } catch (error) {
    if (wasThere || !(await isKnown(jobId))) throw error
    toast('The answer was lost, but the job was submitted, and only once.')
  }
  return jobId
}

function rateText(rate: unknown): string {
  if (typeof rate === 'number') return whole(rate)
  return typeof rate === 'object' && rate ? ('daily' in rate ? 'a daily curve' : 'in steps') : '–'
}

/** Read from the text as it is edited, so that it is always what will be sent. */
function loadTable(text: string): Child {
  let load: PlanJson['load']
  try {
    load = parsePlan(text).load
  } catch {
    return undefined
  }
  const loads = Object.entries<{ rate?: unknown; capacity?: unknown } | null>(
    Object(load?.vertices ?? load),
  )
  const rows = loads.slice(0, MAX_LOADS_SHOWN).map(([name, each]) => ({
    key: name,
    cells: [clipped(name), rateText(each?.rate), rateText(each?.capacity)],
  }))
  if (rows.length === 0)
    return note('The plan has no load, so the job keeps any that it was saved with.')
  return [
    note('The job will use this load, from the plan below, in records a second:'),
    table('Load', ['Vertex', '>Rate', '>Capacity'], rows),
  ]
}

function form(draft: Draft, first: Fields, redraw: Redraw): Child {
  const { fields } = draft
  const change = (changed: Partial<Fields>): void => {
    draft.fields = { ...draft.fields, ...changed }
    redraw()
  }
  const bound = (name: Exclude<keyof Fields, 'lenient'>): Props => ({
    value: fields[name],
    on: { input: ({ target }) => change({ [name]: (target as HTMLInputElement).value }) },
  })
  const readFile = async ({ target }: Event): Promise<void> => {
    const input = target as HTMLInputElement
    const [file] = input.files ?? []
    // Or else choosing the same file again would be no change.
    input.value = ''
    if (!file) return
    try {
      const plan = decodeJsonText(new Uint8Array(await file.arrayBuffer()), file.name)
      parsePlan(plan, file.name)
      change({ plan })
    } catch (error) {
      redraw(messageOf(error))
    }
  }
  const isRestore = first.savepoint !== ''
  const isEdited = JSON.stringify(fields) !== JSON.stringify(first)
  const lenient = ({ target }: Event): void =>
    change({ lenient: (target as HTMLInputElement).checked })
  return [
    isRestore && loadTable(fields.plan),
    field(
      'Plan as JSON',
      { rows: isRestore ? 8 : 14, required: true, ...bound('plan') },
      'textarea',
    ),
    h(
      'div.tools',
      {},
      h('small', {}, 'Your edits stay if you close this.'),
      button('Discard them', () => change(first), { class: 'small', disabled: !isEdited }),
    ),
    field('Or read it from a file', { type: 'file', on: { change: readFile } }),
    field('Parallelism of every vertex (optional)', {
      type: 'number',
      min: 1,
      placeholder: 'As in the plan',
      ...bound('parallelism'),
    }),
    field('Restore from (optional)', bound('savepoint')),
    field('Allow state that no operator takes', {
      type: 'checkbox',
      checked: fields.lenient,
      on: { change: lenient },
    }),
  ]
}

export function submitPlan(plan: PlanJson = EXAMPLE_PLAN, savepoint = ''): void {
  const first = { plan: JSON.stringify(plan, null, 2), savepoint, parallelism: '', lenient: false }
  const draft = drafts.get(savepoint) ?? { fields: first, idOf: idKeeper() }
  drafts.set(savepoint, draft)
  ask({
    title: savepoint ? 'Restore into a new job' : 'Submit a plan',
    confirm: 'Submit',
    body: (redraw) => form(draft, first, redraw),
    async run() {
      const { load } = parsePlan(draft.fields.plan)
      const jobId = await send(draft)
      drafts.delete(savepoint)
      // A snapshot's load outranks the one that its job was first submitted with. An edit must not
      // lose to it for being that one. A job that has already failed has no load to set.
      if (savepoint && load && JSON.stringify(load) !== JSON.stringify(plan.load))
        await call('PUT', `sim/jobs/${jobId}/load`, load).catch(() => {})
      live.onSubmitted()
      location.hash = `/jobs/${jobId}`
    },
  })
}
