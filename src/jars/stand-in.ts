import type { Configuration } from '../core/configuration.js'
import type { FlinkVersion } from '../core/flink-version.js'
import type { JobGraph } from '../graph/job-graph.js'
import { CHECKPOINT_INTERVAL, DEFAULT_PARALLELISM, JOB_NAME } from '../graph/options.js'
import type { Plan } from '../graph/plan.js'
import { StreamGraph } from '../graph/stream-graph.js'
import type { JarProgram } from './jar-bindings.js'

/** The job of a jar that nothing is known about: endless, with operator state and keyed state. */
export function standInJob(
  { jar, entryClass }: JarProgram,
  cluster: { readonly configuration: Configuration; readonly flinkVersion: FlinkVersion },
): JobGraph {
  const ofCluster = Object.entries(cluster.configuration).filter(([key]) => /^pipeline\./.test(key))
  const plan: Plan = {
    configuration: {
      [JOB_NAME.key]: entryClass?.replace(/^.*\./, '') || jar.replace(/\.jar$/, ''),
      [DEFAULT_PARALLELISM.key]: '1',
      ...(!CHECKPOINT_INTERVAL.isSet(cluster.configuration) && {
        [CHECKPOINT_INTERVAL.key]: '10 s',
      }),
      ...Object.fromEntries(ofCluster),
    },
    nodes: [
      { id: 1, type: 'Source: events', pact: 'Data Source', parallelism: 1, uid: 'events' },
      {
        id: 2,
        type: 'count',
        pact: 'Operator',
        parallelism: 1,
        uid: 'count',
        keyed: true,
        predecessors: [{ id: 1, ship_strategy: 'HASH' }],
      },
      {
        id: 3,
        type: 'Sink: results',
        pact: 'Data Sink',
        parallelism: 1,
        uid: 'results',
        predecessors: [{ id: 2, ship_strategy: 'FORWARD' }],
      },
    ],
  }
  return new StreamGraph(plan, cluster.flinkVersion).getJobGraph()
}
