import { InvalidInputError, type SerializedThrowable } from '../core/errors.js'
import { matchesName } from '../core/matches-name.js'
import type { JobGraph } from '../graph/job-graph.js'
import type { Plan } from '../graph/plan.js'

export const MAX_JAR_BINDINGS = 1000

/** Which runs a binding is for. Each field that is given must match. */
interface JarMatch {
  /** The name that the jar was uploaded under. `*` stands for any text. */
  readonly jar?: string
  readonly entryClass?: string
  /** Arguments that must all be among the run's. */
  readonly args?: readonly string[]
}

/** Says what a jar's `main` would do, in place of running it. */
export interface JarBinding extends JarMatch {
  /** Without one, the binding only puts its load on the graph that the jar has anyway. */
  readonly jobGraph?: JobGraph
  /** What `main` throws before it has built a job. */
  readonly throws?: SerializedThrowable
  readonly load?: Plan['load']
  /** Came from a caller who may not name this machine's files. */
  readonly untrusted?: boolean
}

export interface JarProgram {
  readonly jar: string
  readonly entryClass: string | undefined
  readonly args: readonly string[]
}

export class JarBindings {
  readonly #initial: readonly JarBinding[]
  readonly #bindings = new Map<number, JarBinding>()
  #lastId = 0

  constructor(initial: readonly JarBinding[] = []) {
    this.#initial = initial
    this.reset()
  }

  /** Goes back to the bindings that the cluster started with. */
  reset(): void {
    this.#bindings.clear()
    this.#lastId = 0
    for (const binding of this.#initial) this.add(binding)
  }

  /** Returns its id. It takes the place of a binding for the very same runs. */
  add(binding: JarBinding): number {
    const key = ({ jar, entryClass, args = [] }: JarMatch): string =>
      JSON.stringify([jar, entryClass, args])
    const own = key(binding)
    for (const [id, other] of this.#bindings) if (key(other) === own) this.#bindings.delete(id)
    if (this.#bindings.size >= MAX_JAR_BINDINGS)
      throw new InvalidInputError(`There are already ${MAX_JAR_BINDINGS} jar bindings, the limit.`)
    this.#bindings.set(++this.#lastId, binding)
    return this.#lastId
  }

  remove(id: number): boolean {
    return this.#bindings.delete(id)
  }

  list(): (JarBinding & { readonly id: number })[] {
    return [...this.#bindings].map(([id, binding]) => ({ id, ...binding }))
  }

  /** The binding that states the most about the run, and of those the latest. */
  find(program: JarProgram): JarBinding | undefined {
    const args = new Set(program.args)
    return [...this.#bindings.values()]
      .filter(
        ({ jar, entryClass = program.entryClass, args: wanted = [] }) =>
          (jar === undefined || matchesName(jar, program.jar)) &&
          entryClass === program.entryClass &&
          wanted.every((arg) => args.has(arg)),
      )
      .sort((a, b) => precision(a) - precision(b))
      .at(-1)
  }
}

function precision({ jar, entryClass, args = [] }: JarMatch): number {
  const ofName = jar === undefined || jar === '*' ? 0 : jar.includes('*') ? 0.5 : 1
  return ofName + (entryClass === undefined ? 0 : 1) + args.length
}
