import type { Plan, PlanEdge } from '../graph/plan.js'

const from = (id: number, ship_strategy = 'FORWARD', input?: number): PlanEdge => ({
  id,
  ship_strategy,
  input,
})

/** Fits four slots. A rush of orders outruns the join, so a backlog grows and then drains. */
export const EXAMPLE_PLAN = {
  jobName: 'fraud detection',
  configuration: {
    'execution.checkpointing.interval': '10 s',
    'restart-strategy.type': 'fixed-delay',
    'restart-strategy.fixed-delay.attempts': '100',
    'restart-strategy.fixed-delay.delay': '5 s',
  },
  load: {
    vertices: {
      orders: {
        rate: {
          steps: [{ rate: 5000 }, { after: '15 s', rate: 14_000 }, { after: '1 min', rate: 6000 }],
        },
        capacity: 20_000,
      },
      payments: { rate: 2000, capacity: 20_000 },
      match: { capacity: 3000, selectivity: 0.25 },
      alerts: { capacity: 8000 },
    },
  },
  nodes: [
    { id: 1, type: 'Source: orders', uid: 'orders', parallelism: 2 },
    { id: 2, type: 'parse', parallelism: 2, predecessors: [from(1)] },
    { id: 3, type: 'Source: payments', uid: 'payments', parallelism: 2 },
    {
      id: 4,
      type: 'match',
      uid: 'match',
      parallelism: 4,
      keyed: true,
      predecessors: [from(2, 'HASH', 1), from(3, 'HASH', 2)],
    },
    { id: 5, type: 'score', parallelism: 4, predecessors: [from(4)] },
    { id: 6, type: 'suspicious', parallelism: 4, predecessors: [from(5)] },
    {
      id: 7,
      type: 'Sink: alerts',
      uid: 'alerts',
      parallelism: 1,
      predecessors: [from(6, 'REBALANCE')],
    },
  ],
} satisfies Plan
