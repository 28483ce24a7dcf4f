import type { GraphVertex, JobView } from '../api/dashboard.js'
import { call, get, gist } from './api.js'
import { submitPlan } from './cluster-actions.js'
import { ask, attempt, field, toast } from './dialog.js'
import { clipped, jobName } from './format.js'
import { live } from './live.js'
import { note } from './widgets.js'

const SAVEPOINT_POLL_MS = 500

interface SavepointStatus {
  readonly operation: {
    readonly location?: string
    readonly 'failure-cause'?: { readonly 'stack-trace': string }
  } | null
}

let lastDirectory: string | undefined

async function reportSavepoint(jobId: string, triggerId: string): Promise<void> {
  for (;;) {
    const { operation } = await get<SavepointStatus>(`jobs/${jobId}/savepoints/${triggerId}`)
    const failure = operation?.['failure-cause']
    if (failure) throw new Error(`The savepoint failed: ${gist(failure['stack-trace'])}`)
    if (operation) return toast(`Savepoint written to ${operation.location}`)
    await new Promise((resolve) => setTimeout(resolve, SAVEPOINT_POLL_MS))
  }
}

export function takeSavepoint(job: JobView, { stop }: { stop: boolean }): void {
  const known = lastDirectory ?? job.savepointDirectory ?? live.server?.savepointDirectory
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
      const answer = await call<{ 'request-id': string }>('POST', `jobs/${job.id}/${route}`, body)
      lastDirectory = directory
      void attempt(() => reportSavepoint(job.id, answer['request-id']))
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

export function restoreFrom(job: JobView, path: string): void {
  void attempt(async () => submitPlan(await get(`sim/jobs/${job.id}/plan`), path))
}

export function changeLoad(job: JobView, vertex: GraphVertex, isSource: boolean): void {
  const amount = { type: 'number', min: 0, step: 'any', placeholder: 'Unchanged' }
  ask({
    title: 'Change the load',
    confirm: 'Change',
    body: [
      note(clipped(vertex.name)),
      isSource && field('Rate: records that arrive a second', { name: 'rate', ...amount }),
      field('Capacity: records a second for one subtask', { name: 'capacity', ...amount }),
    ],
    run(value) {
      const given = ['rate', 'capacity'].filter((name) => value(name) !== '')
      const load = Object.fromEntries(given.map((name) => [name, Number(value(name))]))
      return call('PUT', `sim/jobs/${job.id}/load`, { vertices: { [vertex.id]: load } })
    },
  })
}
