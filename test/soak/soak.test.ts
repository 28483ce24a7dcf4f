import t from 'tap'
import { simulate } from './simulation.js'

const SEEDS = Array.from({ length: 30 }, (_, index) => index + 1)

t.test('random jobs, faults and requests break no invariant, and repeat exactly', async (t) => {
  const seen = new Set<string>()
  for (const seed of SEEDS) {
    const run = await simulate(seed)
    t.equal(run.failure?.message, undefined, `npm run soak -- --seed=${seed}`)
    for (const each of run.seen) seen.add(each)
    if (seed <= 3) t.equal((await simulate(seed)).digest, run.digest)
  }
  const wanted = [
    ...['INITIALIZING', 'CREATED', 'RESTARTING', 'FINISHED', 'FAILED', 'CANCELED'],
    ...['fail-task', 'lose-taskmanager', 'restart-jobmanager', 'hold DEPLOYING'],
    'hold TASK_INITIALIZING',
  ]
  t.strictSame(
    wanted.filter((each) => !seen.has(each)),
    [],
    'the runs are not idle',
  )
})
