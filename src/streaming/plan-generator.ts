import type { Configuration } from '../core/configuration.js'
import { at, InvalidInputError } from '../core/errors.js'
import { RUNTIME_MODE } from '../graph/options.js'
import type { JobType, Plan } from '../graph/plan.js'
import { type Outlet, PlanBuilder } from './plan-builder.js'
import type { JobProgram, OperatorDescriptor } from './program.js'
import { type Replacement, replaceEnds } from './replacements.js'
import { commits } from './sink.js'
import {
  type FeedbackTransformation,
  isKeyedOperator,
  type OperatorSettings,
  type OperatorTransformation,
  parallelismOf,
  type Transformation,
} from './transformation.js'

const ILLEGAL_STATE = 'java.lang.IllegalStateException'

interface Definition {
  readonly transformations: readonly Transformation[]
  readonly configuration: Configuration
  /** By uid. */
  readonly replacements: ReadonlyMap<string, Replacement>
  /** Nodes that only come to be here are numbered after it. */
  readonly lastId: number
}

/** Flink's StreamGraphGenerator: it gives the same nodes, ids and order of edges. */
export function generatePlan(definition: Definition): { plan: Plan; program: JobProgram } {
  const { transformations, configuration } = definition
  if (transformations.length === 0) {
    throw new InvalidInputError(
      'No operators defined in streaming topology. Cannot execute.',
      ILLEGAL_STATE,
    )
  }
  const ordered = inputsFirst(transformations)
  replaceEnds(ordered, definition.replacements)
  const jobType = decideJobType(ordered, configuration)
  const builder = new PlanBuilder(jobType, configuration)
  new Translator(builder, definition.lastId).translate(ordered)
  return {
    plan: { jobType, configuration, nodes: builder.nodes() },
    program: { version: 1, nodes: builder.programs },
  }
}

/** Depth first without recursion, as a chain may be thousands of operators long. */
function inputsFirst(roots: readonly Transformation[]): Transformation[] {
  const done = new Set<Transformation>()
  const stack = roots.toReversed()
  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    const waiting = top.inputs.filter((input) => !done.has(input))
    for (const input of waiting.toReversed()) stack.push(input)
    if (waiting.length > 0) continue
    stack.pop()
    if (done.has(top)) continue
    done.add(top)
    if (top.kind === 'feedback') stack.push(...top.feedback.toReversed())
  }
  return [...done]
}

function decideJobType(all: readonly Transformation[], configuration: Configuration): JobType {
  const mode = RUNTIME_MODE.get(configuration)
  const loops = all.some(({ kind }) => kind === 'feedback')
  const unbounded = all.some(
    (each) =>
      each.kind === 'operator' && each.operator.kind === 'source' && !each.operator.source.bounded,
  )
  if (mode === 'AUTOMATIC') return unbounded || loops ? 'STREAMING' : 'BATCH'
  if (mode === 'BATCH' && unbounded) {
    throw new InvalidInputError(
      "Detected an UNBOUNDED source with the 'execution.runtime-mode' set to 'BATCH'. This combination is not allowed, please set the 'execution.runtime-mode' to STREAMING or AUTOMATIC",
      ILLEGAL_STATE,
    )
  }
  if (mode === 'BATCH' && loops) {
    throw new InvalidInputError(
      "Iterations are not supported in BATCH execution mode. If you want to execute such a pipeline, please set the 'execution.runtime-mode'=STREAMING",
      'java.lang.UnsupportedOperationException',
    )
  }
  return mode
}

const SINK_FUNCTIONS: readonly OperatorDescriptor['kind'][] = ['print', 'collect', 'forEach']

class Translator {
  readonly #builder: PlanBuilder
  readonly #outlets = new Map<Transformation, readonly Outlet[]>()
  /** Each loop with the id of its tail. */
  readonly #loops = new Map<FeedbackTransformation, number>()
  #lastId: number

  constructor(builder: PlanBuilder, lastId: number) {
    this.#builder = builder
    this.#lastId = lastId
  }

  translate(ordered: readonly Transformation[]): void {
    for (const transformation of ordered) {
      this.#outlets.set(transformation, this.#translateOne(transformation))
    }
    for (const [loop, tail] of this.#loops) {
      this.#builder.closeLoop(tail + 1, tail, this.#outletsOf(loop.feedback))
    }
  }

  #outletsOf(streams: readonly Transformation[]): Outlet[] {
    return streams.flatMap((stream) => this.#outlets.get(stream) ?? [])
  }

  #translateOne(transformation: Transformation): readonly Outlet[] {
    if (transformation.kind === 'operator') return this.#operator(transformation)
    const inputs = this.#outletsOf(transformation.inputs)
    if (transformation.kind === 'union') return inputs
    if (transformation.kind === 'feedback') return [...inputs, this.#loop(transformation)]
    // Flink spends an id on a virtual node for each of these.
    this.#lastId += inputs.length
    return transformation.kind === 'partition'
      ? inputs.map((outlet) => ({ ...outlet, partitioning: transformation.partitioning }))
      : inputs.map((outlet) => ({ ...outlet, tag: transformation.tag }))
  }

  #operator(transformation: OperatorTransformation): readonly Outlet[] {
    const { id, operator, settings, inputs } = transformation
    const node = {
      id,
      operator,
      settings,
      inputs: inputs.map((input) => this.#outletsOf([input])),
      keyed: isKeyedOperator(transformation),
    }
    if (operator.kind === 'writer') {
      const writer = ++this.#lastId
      this.#builder.add({ ...node, id: writer, settings: partOfSink(settings, 'Writer') })
      if (commits(operator.sink)) this.#committer(writer, { ...operator }, settings)
      return []
    }
    if (operator.kind === 'source') {
      const name = `Source: ${settings.name}`
      this.#builder.add({ ...node, pact: 'Data Source', settings: { ...settings, name } })
    } else if (SINK_FUNCTIONS.includes(operator.kind)) {
      const name = `Sink: ${settings.name}`
      this.#builder.add({ ...node, pact: 'Data Sink', settings: { ...settings, name } })
    } else this.#builder.add(node)
    return [{ nodeId: id }]
  }

  #committer(
    writer: number,
    { sink }: Extract<OperatorDescriptor, { kind: 'writer' | 'committer' }>,
    settings: OperatorSettings,
  ): void {
    this.#lastId += 2
    const uid = settings.uid === undefined ? undefined : `Sink Committer: ${settings.uid}`
    this.#builder.add({
      id: this.#lastId++,
      operator: { kind: 'committer', sink },
      settings: { ...partOfSink(settings, 'Committer'), uid, uidHash: undefined },
      inputs: [[{ nodeId: writer, partitioning: { strategy: 'FORWARD' }, endsRegion: true }]],
      keyed: false,
    })
  }

  #loop(loop: FeedbackTransformation): Outlet {
    if (loop.feedback.length === 0) {
      throw new InvalidInputError(
        'An iteration does not have any feedback edges. Call closeWith on it.',
        ILLEGAL_STATE,
      )
    }
    const head = -2 * this.#loops.size - 1
    this.#loops.set(loop, head - 1)
    const parallelism = parallelismOf(at(loop.inputs, 0))
    this.#builder.openLoop({ head, tail: head - 1, loopId: loop.id, parallelism })
    return { nodeId: head }
  }
}

function partOfSink(settings: OperatorSettings, part: string): OperatorSettings {
  const { name, description } = settings
  return {
    ...settings,
    name: `${name}: ${part}`,
    description: description === undefined ? undefined : `${description}: ${part}`,
  }
}
