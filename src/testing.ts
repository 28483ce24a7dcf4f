import { ClusterClient } from './client/cluster-client.js'
import { type Cluster, type ClusterOptions, startCluster as start } from './cluster/cluster.js'

export {
  createTestHarness,
  type HarnessSnapshot,
  type StreamRecord,
  type TestHarness,
} from './runtime/harness/test-harness.js'
export type { Scenario } from './simulation/scenario-format.js'
export type { ClusterOptions }

export interface TestCluster extends Cluster {
  /** Connected to this cluster, with its token. */
  readonly client: ClusterClient
}

/** Asking is cheap within one process, and a test should not wait for an answer that is there. */
const POLL_INTERVAL_MS = 20

/** Starts a cluster in this process, on a free port. Any number may run side by side. */
export async function startCluster(options: ClusterOptions = {}): Promise<TestCluster> {
  const cluster = await start(options)
  const { url, token } = cluster
  const client = new ClusterClient({ url, token, maxPollIntervalMs: POLL_INTERVAL_MS })
  const closed = cluster.closed.then(() => client.close())
  return { ...cluster, client, closed, close: () => cluster.close().then(() => closed) }
}
