import { createHash } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import type { LoadChange } from '../../api/load-format.js'
import { at } from '../../core/errors.js'
import type { JobVertexId } from '../../core/ids.js'
import { merged } from '../../core/merged.js'
import type { JobEdge, JobGraph } from '../../graph/job-graph.js'
import type { FlowSeries } from '../flow-series.js'
import { arrivalsBetween } from './arrival-rate.js'
import { FlowTrace } from './flow-trace.js'
import { DEFAULT_LOAD, resolveLoad, SOURCE_FIELDS } from './load.js'
import type { SavedJobLoad, SavedSource, SavedVertexLoad } from './saved-load.js'
import { pointwiseSpread, type Spread, whole } from './shares.js'
import { SimulatedVertex } from './simulated-vertex.js'
import { vertexShapes } from './vertex-shape.js'

type LoadChanges = ReadonlyMap<number, LoadChange>

const NO_LOAD = ''

/**
 * Which load holds for each vertex of a job, and what has arrived for it. That is the world outside
 * the cluster, so it is there before the job's tasks and outlasts a JobManager. Changes need its
 * flows to be at `beginChange`.
 */
export class JobLoad {
  readonly vertices: readonly SimulatedVertex[]
  readonly trace: FlowTrace
  readonly #timed: boolean
  readonly #submitted: string
  /** What was changed before the first deployment, and so outranks a savepoint's load. */
  #early: LoadChanges[] | undefined = []
  #saved: SavedJobLoad | undefined

  /** @param timed Whether `sim.job.duration` is set. */
  constructor(jobGraph: JobGraph, timed: boolean, series: FlowSeries, now: number) {
    const shapes = vertexShapes(jobGraph)
    const vertices = shapes.map((shape) => new SimulatedVertex(shape))
    const submitted = resolveLoad(jobGraph.plan.load, shapes, timed)
    this.vertices = vertices
    this.trace = new FlowTrace(vertices, series, now)
    this.#timed = timed
    this.#submitted = submitted.size === 0 ? NO_LOAD : digest(vertices, submitted)
    for (const [index, change] of submitted) this.#apply(at(vertices, index), change, now)
  }

  /** The load as it stands, with defaults, in the form that `resolve` takes. */
  view(now: number): Record<JobVertexId, LoadChange> {
    this.trace.reach(now)
    const entries = this.vertices.map((vertex) => {
      // An unset skew follows pointwise edges, which a 0 would end.
      const { rate, ...load } = { ...vertex.load, skew: vertex.given.skew }
      const { source, vertex: jobVertex } = vertex.shape
      const backlog = source ? whole(vertex.position(now).pending) : undefined
      return [jobVertex.id, source ? { rate, backlog, ...load } : load] as const
    })
    return Object.fromEntries(entries)
  }

  /** Throws `InvalidInputError` for a load that does not fit the job. */
  resolve(json: unknown): LoadChanges {
    const shapes = this.vertices.map(({ shape }) => shape)
    return resolveLoad(json, shapes, this.#timed)
  }

  change(changes: LoadChanges, now: number): void {
    this.trace.recount(now)
    this.#early?.push(changes)
    for (const [index, change] of changes) this.#apply(at(this.vertices, index), change, now)
    this.respread(now)
  }

  /**
   * Takes up where the job that wrote a snapshot left off. Its load holds again unless this job was
   * submitted with a different one; even then a source keeps what that does not mention.
   *
   * @param sources By vertex index.
   */
  resume(sources: readonly (SavedSource | undefined)[], now: number): void {
    this.trace.recount(now)
    const early = this.#early
    // After a new JobManager has recovered the job, this knows more than its checkpoint does.
    if (!early) return
    this.#early = undefined
    const writer = sources.find((source) => source?.job)
    if (writer?.job && [NO_LOAD, writer.job.submitted].includes(this.#submitted)) {
      const byId = new Map(writer.job.vertices.map((saved) => [saved.id, saved]))
      for (const vertex of this.vertices) {
        const saved = byId.get(vertex.shape.vertex.id)
        if (saved) this.#apply(vertex, saved.load, now, startOf(saved, writer.time, now))
      }
    }
    sources.forEach((source, index) => {
      if (source) this.#resumeSource(at(this.vertices, index), source, now)
    })
    if (sources.some(Boolean)) for (const changes of early) this.change(changes, now)
  }

  /** Spreads follow from the load and the parallelism, and along pointwise edges. */
  respread(now: number): void {
    for (const vertex of this.vertices) {
      const spread = this.#spreadOf(vertex)
      if (!isDeepStrictEqual(spread, vertex.spread)) vertex.respread(spread, now)
    }
  }

  save(): SavedJobLoad {
    this.#saved ??= {
      submitted: this.#submitted,
      vertices: this.vertices
        .filter(({ load }) => load !== DEFAULT_LOAD)
        .map((vertex) => ({ id: vertex.shape.vertex.id, ...savedLoadOf(vertex) })),
    }
    return this.#saved
  }

  #resumeSource(vertex: SimulatedVertex, saved: SavedSource, now: number): void {
    const { rate: ownRate, ...own } = vertex.given
    const { rate = 0, partitions, watermarkDelay } = saved.load
    const since = startOf(saved, saved.time, now)
    // The same schedule goes on across a redeployment; it does not start again.
    const sameRate = ownRate === undefined || isDeepStrictEqual(ownRate, rate)
    const change = { partitions, watermarkDelay, ...own, ...(sameRate && { rate }) }
    this.#apply(vertex, change, now, since)
    const missed = vertex.shape.bounded ? 0 : arrivalsBetween({ rate, since }, saved.time, now)
    vertex.setPosition({ read: saved.read, pending: saved.pending + missed }, now)
  }

  /** @param since The instant that the steps of a new rate count from. */
  #apply(vertex: SimulatedVertex, change: LoadChange, now: number, since = now): void {
    const { source, bounded } = vertex.shape
    const { backlog, ...fields } = change
    vertex.given = Object.fromEntries(
      Object.entries(merged(vertex.given, fields)).filter(
        ([field, value]) => value !== undefined && (source || !SOURCE_FIELDS.includes(field)),
      ),
    )
    vertex.load = merged(DEFAULT_LOAD, vertex.given)
    const { rate } = vertex.load
    const arrives = rate !== 0 && (this.#timed || !bounded)
    if ('rate' in fields) vertex.setArrival(arrives ? { rate, since } : undefined, now)
    if (backlog !== undefined)
      vertex.setPosition({ ...vertex.position(now), pending: backlog }, now)
    this.#saved = undefined
  }

  #spreadOf({ given, shape, width }: SimulatedVertex): Spread {
    const parallelism = Math.max(1, width.parallelism)
    const allInputs = (test: (edge: JobEdge) => boolean): boolean =>
      !shape.source && shape.inputs.length > 0 && shape.inputs.every(({ edge }) => test(edge))
    if (given.skew === undefined && allInputs((edge) => edge.distribution === 'POINTWISE')) {
      const producers = shape.inputs.map(({ producer }) => at(this.vertices, producer).spread)
      return pointwiseSpread(producers, parallelism)
    }
    const toFirst = allInputs((edge) => edge.shipStrategy === 'GLOBAL')
    const skew = given.skew ?? (toFirst ? 1 : 0)
    return { parallelism, partitions: given.partitions ?? parallelism, skew }
  }
}

export function savedLoadOf({ given, arrival }: SimulatedVertex): SavedVertexLoad {
  return { load: given, since: arrival?.since ?? 0 }
}

/** A manual clock starts again at a fixed instant, which may be before the snapshot was taken. */
function startOf({ since }: SavedVertexLoad, savedAt: number, now: number): number {
  return since - Math.max(0, savedAt - now)
}

function digest(vertices: readonly SimulatedVertex[], changes: LoadChanges): string {
  const entries = [...changes].map(([index, change]) =>
    JSON.stringify([at(vertices, index).shape.vertex.id, Object.entries(change).sort()]),
  )
  return createHash('sha256').update(entries.sort().join()).digest('hex')
}
