import type { JobView, VertexRates } from '../api/dashboard.js'
import { call, get, gist, idKeeper } from './api.js'
import { ask, attempt, field, toast } from './dialog.js'
import { type Child, h } from './dom.js'
import { clipped, counted, jobName, whole } from './format.js'
import { live } from './live.js'
import { submitPlan } from './plan-dialog.js'
import { note } from './widgets.js'

const SAVEPOINT_POLL_MS = 500
const MAX_VERTICES_IN_A_DIALOG = 50

interface SavepointStatus {
  readonly operation: {
    readonly location?: string
    readonly 'failure-cause'?: { readonly 'stack-trace': string }
  } | null
}

/** The last one that a savepoint was written to. */
let lastDirectory: string | undefined

async function reportSavepoint(statusPath: string, directory: string): Promise<void> {
  for (;;) {
    const { operation } = await get<SavepointStatus>(statusPath)
    const failure = operation?.['failure-cause']
    if (failure) throw new Error(`The savepoint failed: ${gist(failure['stack-trace'])}`)
    if (operation) {
      lastDirectory = directory
      return toast(`Savepoint written to ${operation.location}`)
    }
    await new Promise((resolve) => setTimeout(resolve, SAVEPOINT_POLL_MS))
  }
}

export function takeSavepoint(job: JobView, { stop }: { stop: boolean }): void {
  const known = lastDirectory ?? job.savepointDirectory ?? live.server?.savepointDirectory
  const idOf = idKeeper()
  ask({
    title: stop ? 'Stop with a savepoint' : 'Take a savepoint',
    confirm: stop ? 'Stop' : 'Take savepoint',
    body: [
      field('Directory', {
        name: 'directory',
        required: true,
        value: known,
        placeholder: 'file:///tmp/savepoints',
      }),
      stop && field('Drain: fire all event-time timers first', { name: 'drain', type: 'checkbox' }),
    ],
    async run(value) {
      const directory = value('directory')
      const [route, body] = stop
        ? ['stop', { targetDirectory: directory, drain: value('drain') !== '' }]
        : ['savepoints', { 'target-directory': directory }]
      const triggerId = idOf(body)
      const statusPath = `jobs/${job.id}/savepoints/${triggerId}`
      // If the cluster knows the trigger, only the answer was lost.
      await call('POST', `jobs/${job.id}/${route}`, { ...body, triggerId }).catch((error) =>
        get(statusPath).catch(() => Promise.reject(error)),
      )
      void attempt(() => reportSavepoint(statusPath, directory))
    },
  })
}

export function cancelJob(job: JobView): void {
  ask({
    title: 'Cancel the job',
    confirm: 'Cancel job',
    danger: true,
    body: note(`${jobName(job)} ends without a savepoint.`),
    run: () => call('PATCH', `jobs/${job.id}`),
  })
}

export function failTask(job: JobView, target?: { vertexId: string; subtask: number }): void {
  void attempt(() => call('POST', `sim/jobs/${job.id}/fail`, target ?? {}))
}

export function restoreFrom(job: JobView, { id, path }: { id: number; path: string }): void {
  const open = (): Promise<void> =>
    attempt(async () =>
      submitPlan(await get(`sim/dashboard/jobs/${job.id}/restore`, { snapshot: id }), path),
    )
  if (job.ended !== undefined) {
    void open()
    return
  }
  ask({
    title: 'The job still runs',
    confirm: 'Restore beside it',
    body: note(
      `${jobName(job)} is ${job.status}. Restoring starts a second job, which reads the same input and needs slots of its own. To replace the job, stop or cancel it first.`,
    ),
    run: async () => void open(),
  })
}

function loadFields({ id, name, rate, capacity, varies }: VertexRates): Child {
  const amount = { type: 'number', min: 0, step: 'any' }
  return h(
    'fieldset',
    {},
    h('legend', {}, clipped(name)),
    rate !== undefined &&
      field('Rate: records that arrive a second', {
        ...amount,
        name: `rate ${id}`,
        value: varies ? '' : rate,
      }),
    varies &&
      h('small', {}, `It is ${whole(rate ?? 0)} now, on a schedule. A number ends the schedule.`),
    field('Capacity: records a second for one subtask', {
      ...amount,
      name: `capacity ${id}`,
      value: capacity,
    }),
  )
}

/** Of one vertex, or else of all. Only what is changed is sent. */
export async function changeLoad(job: JobView, vertexId?: string): Promise<void> {
  const all = await get<VertexRates[]>(`sim/dashboard/jobs/${job.id}/load`)
  const wanted = all.filter(({ id }) => id === (vertexId ?? id))
  const shown = wanted.slice(0, MAX_VERTICES_IN_A_DIALOG)
  const rest = wanted.length - shown.length
  ask({
    title: 'Change the load',
    confirm: 'Change',
    body: [
      shown.map(loadFields),
      rest > 0 && note(`Select one in the graph for the ${counted(rest, 'other')}.`),
    ],
    async run(value) {
      const changes = shown.flatMap(({ id, rate, capacity, varies }) => {
        const fields = Object.entries({ rate: varies ? undefined : rate, capacity }).flatMap(
          ([name, old]) => {
            const given = value(`${name} ${id}`)
            return given === '' || Number(given) === old ? [] : [[name, Number(given)]]
          },
        )
        return fields.length > 0 ? [[id, Object.fromEntries(fields)]] : []
      })
      if (changes.length === 0) return
      const byName = (text: string): string =>
        text.replace(/[0-9a-f]{32}/g, (id) => all.find((each) => each.id === id)?.name ?? id)
      const vertices = Object.fromEntries(changes)
      await call('PUT', `sim/jobs/${job.id}/load`, { vertices }).catch((error: Error) => {
        throw new Error(byName(error.message))
      })
    },
  })
}
