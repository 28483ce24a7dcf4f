import { MAX_AMOUNT, MAX_PARTITIONS } from '../../api/load-format.js'
import type { CheckpointAnswer, InputAnswer, JobAnswer, VertexAnswer } from './answers.js'
import type { Measurement } from './meter.js'

// From what was measured to the load model's numbers. docs/cloning.md has the formulas.

type VertexLoad = Record<string, number | undefined>

/** A source that is idle for less than this part of its time has more to read than it gets to. */
const LEAST_IDLE = 0.1
/** A busiest subtask that has less than this times an even share is taken for chance. */
const LEAST_SKEW = 1.05
const BYTES_PER_KEY = 64

function rounded(value: number, min = 0, max = MAX_AMOUNT): number | undefined {
  if (!Number.isFinite(value)) return undefined
  return Number(Math.min(max, Math.max(min, value)).toPrecision(4))
}

function skewOf({ largestShare }: Measurement, parallelism: number): number | undefined {
  const times = largestShare * parallelism
  return times > LEAST_SKEW ? rounded((times - 1) / (parallelism - 1), 0, 1) : undefined
}

function work(input: number, { busySeconds, recordsOut, bytesOut }: Measurement): VertexLoad {
  if (!(input > 0)) return {}
  return {
    capacity: rounded(input / busySeconds, 0.001),
    selectivity: rounded(recordsOut / input, 0, 1_000_000),
    recordBytes: rounded(bytesOut / recordsOut, 0, 2e9),
  }
}

function sourceLoad(
  { name, parallelism }: VertexAnswer,
  measured: Measurement,
  note: (text: string) => void,
): VertexLoad {
  const { recordsRead, recordsOut, pending, pendingGrowth, partitions } = measured
  const read = (Number.isFinite(recordsRead) ? recordsRead : recordsOut) || 0
  const isHeldBack = Number.isFinite(measured.busySeconds)
    ? read > 0 && measured.leastIdleSeconds < LEAST_IDLE
    : measured.backPressuredSeconds / parallelism > LEAST_IDLE
  const isEndless = isHeldBack && !Number.isFinite(pending)
  if (isEndless)
    note(
      `'${name}' reads all that it can and reports no lag, so it gets an endless backlog. If you know what arrives, set its rate and backlog.`,
    )
  else if (isHeldBack && !Number.isFinite(pendingGrowth))
    note(
      `'${name}' is behind, and the growth of its lag could not be measured. Its rate is what it reads.`,
    )
  return {
    rate: rounded(read + (pendingGrowth || 0)),
    backlog: isEndless ? MAX_AMOUNT : Math.min(MAX_AMOUNT, Math.max(0, pending)) || undefined,
    ...(partitions > 0
      ? { partitions: Math.min(partitions, MAX_PARTITIONS) }
      : { skew: skewOf(measured, parallelism) }),
    ...work(read, measured),
  }
}

/** The job's load by vertex id. A vertex that was not measured has none. */
export function loadOf(
  job: JobAnswer,
  facts: {
    readonly measurements: ReadonlyMap<string, Measurement>
    readonly checkpoint: CheckpointAnswer | undefined
  },
  note: (text: string) => void,
): Record<string, VertexLoad> {
  const { measurements, checkpoint } = facts
  const inputsOf = new Map(job.plan?.nodes?.map(({ id, inputs = [] }) => [id, inputs]))
  const consumers = new Map<string, number>()
  for (const { id } of [...inputsOf.values()].flat())
    consumers.set(id, (consumers.get(id) ?? 0) + 1)

  const innerLoad = (
    vertex: VertexAnswer,
    measured: Measurement,
    inputs: readonly InputAnswer[],
  ): VertexLoad => {
    const { id, name, parallelism } = vertex
    const sent = inputs.reduce((sum, { id, ship_strategy }) => {
      const copies = ship_strategy === 'BROADCAST' ? parallelism : 1
      return sum + (measurements.get(id)?.recordsOut ?? 0) * copies
    }, 0)
    // In the model each consumer gets all of an output. One behind a side output gets only a part.
    const getsPart =
      inputs.some(({ id }) => consumers.get(id) !== 1) && measured.recordsIn < 0.9 * sent
    if (getsPart)
      note(
        `'${name}' gets only a part of what its producers emit. In the clone it gets all, at a capacity that keeps it as busy.`,
      )
    if (!(measured.recordsIn > 0)) note(`'${name}' got no records, so its capacity is not known.`)
    const isKeyed = inputs.some(({ ship_strategy }) => ship_strategy?.startsWith('HASH'))
    const mayBeUneven = isKeyed || inputs.some(({ ship_strategy }) => ship_strategy === 'CUSTOM')
    const stateBytes = checkpoint?.tasks?.[id]?.state_size
    return {
      ...work(getsPart ? sent : measured.recordsIn, measured),
      skew: mayBeUneven ? skewOf(measured, parallelism) : undefined,
      keys: isKeyed && stateBytes ? Math.ceil(stateBytes / BYTES_PER_KEY) : undefined,
    }
  }

  const loads = job.vertices.flatMap((vertex) => {
    const measured = measurements.get(vertex.id)
    if (!measured) return []
    const inputs = inputsOf.get(vertex.id) ?? []
    const load =
      inputs.length > 0 ? innerLoad(vertex, measured, inputs) : sourceLoad(vertex, measured, note)
    if (!consumers.has(vertex.id)) load.selectivity = undefined
    const known = Object.entries(load).filter(([, value]) => value !== undefined)
    return [[vertex.id, Object.fromEntries(known)] as const]
  })
  return Object.fromEntries(loads)
}
