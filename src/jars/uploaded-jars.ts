import { InvalidInputError } from '../core/errors.js'
import type { JobLauncher } from '../dispatcher/job-launcher.js'
import type { JobGraph } from '../graph/job-graph.js'
import type { JarStore, StoredJar } from '../storage/jar-store.js'
import { sha256 } from '../storage/stored-json.js'
import type { JarRunOptions } from './apply-run.js'
import { entryClassOf, manifestClassOf } from './entry-class.js'
import type { JarBinding, JarBindings, JarProgram } from './jar-bindings.js'
import {
  boundGraph,
  type ClusterFacts,
  executeGraph,
  graphOfRun,
  type KnownGraph,
  standInGraph,
  withLoad,
} from './known-graph.js'
import { STAND_IN } from './options.js'

/** A request to run or plan an uploaded jar. */
export interface JarCall extends JarRunOptions {
  readonly jar: StoredJar
  readonly entryClass: string | undefined
  readonly args: readonly string[]
  /** Whether the caller may name this machine's files. */
  readonly trusted: boolean
}

/** The server cannot know what the jar would do. Flink has no such refusal. */
export class UnknownJarError extends InvalidInputError {
  override readonly name = 'UnknownJarError'
}

export interface UploadedJarsOptions extends ClusterFacts {
  readonly store: JarStore
  readonly bindings: JarBindings
}

interface Resolved {
  readonly program: JarProgram
  readonly binding: JarBinding | undefined
  /** Names the graph that is remembered for this jar, entry class and arguments. */
  readonly key: string
}

/** From an uploaded jar to its job. */
export class UploadedJars {
  readonly #options: UploadedJarsOptions

  constructor(options: UploadedJarsOptions) {
    this.#options = options
  }

  async run(call: JarCall, launcher: JobLauncher): Promise<void> {
    const resolved = await this.#resolve(call)
    const known = await this.#knownGraph(call, resolved)
    const submission = { ...known, trusted: known.trusted && call.trusted }
    await executeGraph(submission, call, this.#options.flinkVersion, launcher)
  }

  async plan(call: JarCall): Promise<JobGraph> {
    const { jobGraph } = await this.#knownGraph(call, await this.#resolve(call))
    return graphOfRun(jobGraph, call, this.#options.flinkVersion)
  }

  async #resolve({ jar, entryClass: requested, args }: JarCall): Promise<Resolved> {
    const ofManifest = await manifestClassOf(jar, this.#options.store)
    const entryClass = requested ?? ofManifest
    const program = { jar: jar.name, entryClass, args }
    // Flink's client sends neither with a graph, so that graph has the key of a run that names none.
    const plain = entryClass === ofManifest && args.length === 0
    const key = plain ? jar.sha256 : sha256(JSON.stringify([jar.sha256, entryClass, args]))
    return { program, key, binding: this.#options.bindings.find(program) }
  }

  /** The jar's content is checked unless a binding says what the job is. */
  async #knownGraph(call: JarCall, resolved: Resolved): Promise<KnownGraph> {
    const { binding, program, key } = resolved
    const { store } = this.#options
    let known = boundGraph(binding)
    if (!known) {
      await entryClassOf(call.jar, store, call.entryClass)
      const remembered = store.rememberedGraph(key)
      known = remembered
        ? { ...remembered, graphOrigin: 'submission' }
        : standInGraph(program, this.#options)
    }
    if (!known) throw this.#unknown(call.jar)
    return { ...known, jobGraph: withLoad(known.jobGraph, binding) }
  }

  #unknown(jar: StoredJar): UnknownJarError {
    const taught = this.#options.store.rememberedGraph(jar.sha256)
      ? " The graph that it remembers for this jar serves only the manifest's entry class with no arguments."
      : ''
    return new UnknownJarError(
      `Flinklet does not know which job ${jar.name} builds with this entry class and these arguments, and runs no Java unless asked to.${taught} ` +
        'Start the server with --run-jars and FLINK_HOME to run its main, bind the jar to a plan or a graph with --jar-bindings or POST /sim/jar-bindings, ' +
        `or start the server with -D ${STAND_IN.key}=true for a stand-in job.`,
    )
  }
}
