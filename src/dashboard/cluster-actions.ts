import type { TaskManagerRow } from '../api/dashboard.js'
import { call } from './api.js'
import { ask, attempt, field } from './dialog.js'
import { counted } from './format.js'
import { note } from './widgets.js'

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

export function advanceClock(millis: number): void {
  void attempt(() => call('POST', 'sim/clock/advance', { millis }))
}
