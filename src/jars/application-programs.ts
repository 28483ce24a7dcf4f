import { basename } from 'node:path'
import { type Configuration, without } from '../core/configuration.js'
import { InvalidInputError } from '../core/errors.js'
import type { FlinkVersion } from '../core/flink-version.js'
import type { Program } from '../dispatcher/application.js'
import type { JobGraph } from '../graph/job-graph.js'
import { FIXED_JOB_ID, SAVEPOINT_PATH } from '../graph/options.js'
import type { FlinkHome } from '../jvm/flink-home.js'
import { readManifest } from '../storage/jar-contents.js'
import type { JarRunOptions } from './apply-run.js'
import type { JarBindings, JarProgram } from './jar-bindings.js'
import {
  boundGraph,
  type ClusterFacts,
  executeGraph,
  standInGraph,
  withLoad,
} from './known-graph.js'
import { answerCalls } from './main-calls.js'
import { flinkOptions, MainJvm } from './main-jvm.js'
import { STAND_IN } from './options.js'

/** As `standalone-job.sh` is told of them. */
interface ApplicationJars {
  /** Paths or URIs. One alone is the job's jar; several are its class path. */
  readonly jars: readonly string[]
  /** The folder `usrlib`, if there is one. */
  readonly userLib: string | undefined
  readonly entryClass: string | undefined
  readonly args: readonly string[]
}

interface ApplicationCluster extends ClusterFacts {
  readonly bindings: JarBindings
  /** Undefined if there is none to run a `main` on. */
  readonly flink: FlinkHome | undefined
}

/** The job's id and savepoint, which win over a graph's own. */
const OF_DEPLOYMENT = /^(\$internal\.pipeline\.|execution\.(state-recovery\.|savepoint[.-]))/
const OF_GRAPH = /^(pipeline\.|parallelism\.default$|execution\.runtime-mode$)/

/** The cluster's options that a `main` would have built into its graph. */
export function builtInOptions(configuration: Configuration): Configuration {
  const entries = Object.entries(configuration).filter(
    ([key]) => OF_DEPLOYMENT.test(key) || OF_GRAPH.test(key),
  )
  return Object.fromEntries(entries)
}

const runOf = (options: Configuration): JarRunOptions => ({
  configuration: builtInOptions(options),
})

/** A program whose one `execute()` submits this graph. The cluster's options fill in for its own. */
export function graphProgram(jobGraph: JobGraph, flinkVersion: FlinkVersion): Program {
  return (configuration, launcher) => {
    const own = Object.keys(jobGraph.configuration).filter((key) => OF_GRAPH.test(key))
    const submission = { jobGraph, trusted: true, graphOrigin: 'binding' }
    const run = {
      ...runOf(without(configuration, own)),
      ...(!SAVEPOINT_PATH.get(configuration) && jobGraph.savepoint),
      jobId: FIXED_JOB_ID.get(configuration) ?? jobGraph.plan.jobId,
    }
    return executeGraph(submission, run, flinkVersion, launcher)
  }
}

/** A binding comes first, then the jar's `main`, then the stand-in. */
export function jarProgram(source: ApplicationJars, cluster: ApplicationCluster): Program {
  return async (configuration, launcher) => {
    const named = await programOf(source)
    const binding = cluster.bindings.find(named)
    const program = { entryClass: named.entryClass, args: named.args }
    const { flink, flinkVersion } = cluster
    const known = boundGraph(binding) ?? (flink ? undefined : standInGraph(named, cluster))
    if (known) {
      const submission = { ...known, jobGraph: withLoad(known.jobGraph, binding), program }
      return executeGraph(submission, runOf(configuration), flinkVersion, launcher)
    }
    if (!flink) throw noWayToRun()
    const jvm = await MainJvm.start({
      flink,
      configuration,
      signal: launcher.signal,
      onOutput: (line, stream) => process[stream].write(`${line}\n`),
    })
    // The JVM lives as long as its JobManager, and so do the threads that `main` has started.
    launcher.signal.addEventListener('abort', () => void jvm.end())
    await jvm.invoke({
      request: { ...source, mode: 'application', configuration: flinkOptions(configuration) },
      answer: answerCalls(launcher, { ...program, binding, trusted: true }),
    })
  }
}

async function programOf({
  jars: [jar = ''],
  entryClass,
  args,
}: ApplicationJars): Promise<JarProgram> {
  const path = jar.replace(/^(local|file):(\/\/)?/, '')
  const manifest = entryClass || !path ? undefined : await readManifest(path).catch(() => undefined)
  return { jar: basename(path), entryClass: entryClass ?? manifest?.entryClass, args }
}

function noWayToRun(): InvalidInputError {
  return new InvalidInputError(
    "Only Flink itself can find the job in a jar. Set FLINK_HOME to run the jar's main, " +
      'bind the jar to a plan with --jar-bindings, give a plan or a TypeScript job in its place, ' +
      `or ask for a stand-in job with -D ${STAND_IN.key}=true.`,
  )
}
