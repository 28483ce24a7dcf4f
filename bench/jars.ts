import { readFileSync } from 'node:fs'
import { type Server, type Side, using } from './lab.js'
import { median, repeat, timed } from './measure.js'
import type { Scenario } from './scenario.js'

const RUNS = 31

/** How long each run of one jar takes on a new cluster. */
async function runsOf({ rest }: Server, jar: Buffer): Promise<number[]> {
  const path = `/jars/${await rest.uploadJar(jar)}/run`
  return repeat(RUNS, async () => {
    let jobid = ''
    const ms = await timed(async () => {
      ;({ jobid } = await rest.post<{ jobid: string }>(path, { programArgsList: ['echo'] }))
    })
    await rest.untilTasksRun(jobid)
    await rest.cancelAndWait(jobid)
    return ms
  })
}

export const jars: Scenario = {
  name: 'jars',
  method:
    'POST /jars/:id/run of a jar whose main builds a keyed job of two vertices, until the answer, with --run-jars for Flinklet. Each job is cancelled before the next run. The second run on a new cluster, and the median of the 11 after the first 20. Median of 3 clusters.',
  async run(lab) {
    const jar = readFileSync(await lab.compile('test/flink/Programs.java'))
    const { flink, flinklet } = await lab.both((side) =>
      repeat(3, () => using(lab.start(side, { runJars: true }), (server) => runsOf(server, jar))),
    )
    const medians = (from: number, to: number): Record<Side, number> => {
      const of = (clusters: number[][]): number =>
        median(clusters.map((runs) => median(runs.slice(from, to))))
      return { flink: of(flink), flinklet: of(flinklet) }
    }
    return [
      { work: 'The second run of a jar', unit: 'ms', goal: 1, ...medians(1, 2) },
      { work: 'Later runs of that jar', unit: 'ms', goal: 1, ...medians(20, RUNS) },
    ]
  },
}
