import { LEFT_OUT } from './known-differences.js'
import { BUSY_PLAN } from './recorded-jobs.js'
import type { Session } from './replay.js'
import { type Release, recordedFiles, type Step } from './steps.js'

const ADAPTIVE = { 'jobmanager.scheduler': 'adaptive' }

const OWN_CLUSTERS: Record<string, Session> = {
  'the adaptive scheduler': {
    files: ['adaptive-scheduler'],
    configuration: (dir) => ({
      ...ADAPTIVE,
      'execution.checkpointing.savepoint-dir': `file://${dir}/savepoints`,
    }),
  },
  'a missing savepoint under the adaptive scheduler': {
    files: ['adaptive-missing-savepoint', 'cli-run-shutdown-on-exit'],
    configuration: () => ADAPTIVE,
  },
  "Flink's autoscaler": {
    files: ['autoscaler'],
    slots: 8,
    configuration: () => ADAPTIVE,
    offRecord: [
      {
        before: ({ note = '' }) => note.startsWith('start of the'),
        async act(replay, { response }) {
          await replay.rest.submit({ ...BUSY_PLAN, jobId: response.jid })
          await replay.pace.wait(response.duration)
        },
      },
    ],
  },
  'unusual requests': { files: ['edge-cluster', 'edge-jobs'] },
}

const KILLED = 'just after kill -9'
const JOINED = 'after a new TaskManager joined'

const failureTimes = ({ response }: Step): number[] =>
  response.exceptionHistory.entries.map(({ timestamp }: any) => timestamp)

/** It depends on where between two heartbeats the kill fell. */
function timeUnnoticed(steps: Step[]) {
  const noticed = failureTimes(steps.find(({ note }) => note === JOINED)!).at(-1)!
  return noticed - steps.find(({ note }) => note === KILLED)!.time
}

/** Between the job's last failure and the restart that found slots. */
function timeOfJoining(steps: Step[]) {
  const index = steps.findIndex(({ note }) => note === JOINED)
  const restored = steps[index + 1]!.response.latest.restored.restore_timestamp
  return Math.round((failureTimes(steps[index]!)[0]! + restored) / 2)
}

function mainSession(files: string[]): Session {
  return {
    files,
    configuration: (_, steps) => ({ 'heartbeat.timeout': `${timeUnnoticed(steps)} ms` }),
    offRecord: [
      {
        before: ({ file, response }) =>
          file === 'cli-run-attached-canceled' && 'job-execution-result' in response,
        act: ({ rest }, { path }) => rest.succeed('PATCH', path.replace('/execution-result', '')),
      },
      {
        before: ({ note }) => note === KILLED,
        act: ({ rest, taskManagerId }) =>
          rest.succeed('DELETE', `/sim/taskmanagers/${taskManagerId}`),
      },
      {
        before: ({ note }) => note === JOINED,
        time: timeOfJoining,
        act: ({ rest }) => rest.succeed('POST', '/sim/taskmanagers'),
      },
    ],
  }
}

/** Every conversation of a release that is not left out is in one of these. */
export function sessionsOf(release: Release): [string, Session][] {
  const files = recordedFiles(release).filter((file) => !(file in LEFT_OUT))
  const own = Object.entries(OWN_CLUSTERS).filter(([, session]) =>
    files.includes(session.files[0]!),
  )
  const others = files.filter((file) => !own.some(([, session]) => session.files.includes(file)))
  return [['the default scheduler', mainSession(others)], ...own]
}
