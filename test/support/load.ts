import type { Test } from 'tap'
import type { ClusterOptions } from '../../src/cluster/cluster.js'
import { type RestCluster, restCluster } from './rest.js'

export const node = (id: number, type: string, parallelism: number, more: object = {}) => ({
  id,
  type,
  uid: type,
  parallelism,
  ...more,
})

export const from = (id: number, ship_strategy = 'REBALANCE') => ({
  predecessors: [{ id, ship_strategy }],
})

/** Three vertices: `Source: in`, the keyed `work`, and `out`. */
export function pipeline(load: object, { widths = [1, 2, 1], source = {}, ...plan }: any = {}) {
  return {
    jobName: 'orders',
    nodes: [
      node(1, 'Source: in', widths[0], source),
      node(2, 'work', widths[1], { ...from(1, 'HASH'), keyed: true }),
      node(3, 'out', widths[2], from(2)),
    ],
    load: { vertices: load },
    ...plan,
  }
}

export const restartAfter = (delay: string) => ({
  'restart-strategy.type': 'fixed-delay',
  'restart-strategy.fixed-delay.attempts': '1000',
  'restart-strategy.fixed-delay.delay': delay,
})

/** A job as a caller sees it. Vertices go by their index. */
async function jobOf(rest: RestCluster, id: string) {
  const path = `/jobs/${id}`
  const details = () => rest.get(path)
  const ids: string[] = (await details()).vertices.map((vertex: any) => vertex.id)
  const vertex = (index: number) => `${path}/vertices/${ids[index]}`
  const aggregate = async (index: number, name: string) =>
    (await rest.get(`${vertex(index)}/subtasks/metrics?get=${name}`))[0]
  return {
    id,
    ids,
    path,
    details,
    vertex,
    aggregate,
    status: async () => (await rest.get(`${path}/status`)).status,
    sum: async (index: number, name: string) => (await aggregate(index, name))?.sum,
    /** One metric of each subtask. */
    async each(index: number, name: string) {
      const { parallelism } = await rest.get(vertex(index))
      const names = Array.from({ length: parallelism }, (_, subtask) => `${subtask}.${name}`)
      const values = await rest.get(`${vertex(index)}/metrics?get=${names}`)
      return values
        .sort((a: any, b: any) => names.indexOf(a.id) - names.indexOf(b.id))
        .map(({ value }: any) => Number(value))
    },
    io: async (name: string) => (await details()).vertices.map((v: any) => v.metrics[name]),
    backlog: async () => (await rest.get(`/sim${path}/load`)).vertices[ids[0] ?? ''].backlog,
    setLoad: (vertices: object) => rest.succeed('PUT', `/sim${path}/load`, { vertices }),
    fail: (target: object = {}) => rest.succeed('POST', `/sim${path}/fail`, target),
    async stop(): Promise<string> {
      const trigger = await rest.succeed('POST', `${path}/stop`, { targetDirectory: rest.dir })
      return (await rest.get(`${path}/savepoints/${trigger['request-id']}`)).operation.location
    },
  }
}

export async function loadCluster(t: Test, options: ClusterOptions = {}) {
  const rest = await restCluster(t, () => ({ slots: 16, ...options }))
  return { ...rest, run: async (plan: object) => jobOf(rest, await rest.submit(plan)) }
}
