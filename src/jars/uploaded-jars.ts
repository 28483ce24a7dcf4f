import { InvalidInputError } from '../core/errors.js'
import type { Logger } from '../core/logger.js'
import type { JobLauncher } from '../dispatcher/job-launcher.js'
import { type PlanView, planView } from '../graph/plan-view.js'
import type { FlinkHome } from '../jvm/flink-home.js'
import type { JarStore, StoredJar } from '../storage/jar-store.js'
import { applyRun, type JarRunOptions } from './apply-run.js'
import { entryClassOf, manifestClassOf, shownPath } from './entry-class.js'
import type { JarBinding, JarBindings, JarProgram } from './jar-bindings.js'
import {
  boundGraph,
  type ClusterFacts,
  executeGraph,
  type KnownGraph,
  standInGraph,
  withLoad,
} from './known-graph.js'
import { STAND_IN } from './options.js'
import type { MainRun, SessionMain } from './session-main.js'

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

interface UploadedJarsOptions extends ClusterFacts {
  readonly store: JarStore
  readonly bindings: JarBindings
  /** Runs the jars' `main`. Without it, no Java runs. */
  readonly flink: FlinkHome | undefined
  readonly logger: Logger
}

interface Resolved {
  readonly program: JarProgram
  readonly binding: JarBinding | undefined
  /** Flink's client sends no class or arguments, so its graph is for a run that names none. */
  readonly isPlain: boolean
}

/** From an uploaded jar to its job: by a binding, its `main`, memory or the stand-in, in this order. */
export class UploadedJars {
  readonly #options: UploadedJarsOptions
  #main: Promise<SessionMain> | undefined

  constructor(options: UploadedJarsOptions) {
    this.#options = options
  }

  /** Starts a JVM for the first request, if jars are run. */
  warmUp(): void {
    if (this.#options.flink) void this.#startMain(this.#options.flink)
  }

  async run(call: JarCall, launcher: JobLauncher): Promise<void> {
    const resolved = await this.#resolve(call)
    const main = await this.#mainFor(resolved)
    if (main) return main.run(this.#mainRun(call, resolved), launcher, call.trusted)
    const known = await this.#knownGraph(call, resolved)
    const { entryClass, args } = resolved.program
    const trusted = known.trusted && call.trusted
    const submission = { ...known, trusted, program: { entryClass, args } }
    await executeGraph(submission, call, this.#options.flinkVersion, launcher)
  }

  async plan(call: JarCall, signal: AbortSignal): Promise<PlanView> {
    const resolved = await this.#resolve(call)
    const main = await this.#mainFor(resolved)
    if (main) return main.plan(this.#mainRun(call, resolved), signal)
    const { jobGraph } = await this.#knownGraph(call, resolved)
    return planView(applyRun(jobGraph, call, this.#options.flinkVersion))
  }

  async close(): Promise<void> {
    await (await this.#main)?.close()
  }

  async #resolve({ jar, entryClass: requested, args }: JarCall): Promise<Resolved> {
    const ofManifest = await manifestClassOf(jar, this.#options.store)
    const entryClass = requested ?? ofManifest
    const program = { jar: jar.name, entryClass, args }
    const isPlain = entryClass === ofManifest && args.length === 0
    return { program, isPlain, binding: this.#options.bindings.find(program) }
  }

  #mainFor({ binding }: Resolved): Promise<SessionMain> | undefined {
    const { flink } = this.#options
    return flink && !boundGraph(binding) ? this.#startMain(flink) : undefined
  }

  #startMain(flink: FlinkHome): Promise<SessionMain> {
    const { configuration, logger } = this.#options
    const onOutput = (line: string, stream: string): void => logger.info({ stream }, line)
    this.#main ??= import('./session-main.js').then(
      ({ SessionMain }) => new SessionMain({ flink, configuration, onOutput }),
    )
    return this.#main
  }

  #mainRun(call: JarCall, { program, binding }: Resolved): MainRun {
    const [file, shownFile] = [this.#options.store.pathOf(call.jar), shownPath(call.jar.id)]
    return { ...call, entryClass: program.entryClass, file, shownFile, binding }
  }

  /** The jar's content is checked unless a binding says what the job is. */
  async #knownGraph(call: JarCall, resolved: Resolved): Promise<KnownGraph> {
    const { binding, program, isPlain } = resolved
    const { store } = this.#options
    let known = boundGraph(binding)
    if (!known) {
      await entryClassOf(call.jar, store, call.entryClass)
      const remembered = isPlain && store.rememberedGraph(call.jar.sha256)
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
