import { type Command, Option } from 'commander'
import { overridesOf } from '../../client/submission.js'
import { oneOf } from '../../core/configuration.js'
import { InvalidInputError } from '../../core/errors.js'
import { versionOfUpload } from '../../core/flink-version.js'
import type { JobGraph } from '../../graph/job-graph.js'
import { withOverrides } from '../../graph/overrides.js'
import { type JobFile, openJobFile } from '../../packaging/loading/job-file.js'
import { loadJobGraph } from '../../packaging/loading/load-job-graph.js'
import { addClusterOptions, clientFor, namesCluster, waitOptions } from '../flags/cluster-flags.js'
import { parallelismOption, parsedAs, repeated } from '../flags/common.js'
import { attend, type RunFlags, runJob, submitOptions } from '../running/run-job.js'

export function define(command: Command): void {
  command
    .argument('<file>', 'a job module, a JSON plan, a graph serialized by Flink, or a jar')
    .argument('[args...]', "a job module's or jar's own arguments, after --")
    .option('-d, --detached', 'return once the job has started; needs -m')
    .addOption(parallelismOption())
    .option('-s, --from-savepoint <path>', 'restore from a savepoint or retained checkpoint')
    .option('-n, --allow-non-restored-state', 'drop the state that matches no operator')
    .addOption(
      new Option('--claim-mode <mode>', 'no_claim (the default), claim or legacy').argParser(
        parsedAs(oneOf('NO_CLAIM', 'CLAIM', 'LEGACY')),
      ),
    )
    .option('-c, --class <name>', "a jar's entry class")
    .option(
      '-j, --jarfile <jar>',
      "a jar with a serialized graph's classes or a module's connector; may be repeated",
      repeated,
    )
    .option('--shutdown-on-attached-exit', 'changes nothing: an interrupt always cancels the job')
  addClusterOptions(command, 'an embedded one').action(run)
}

async function run(name: string, args: string[], flags: RunFlags): Promise<void> {
  const file = openJobFile(name)
  assertFlagsFit(file.kind, args, flags)
  switch (file.kind) {
    case 'plan':
      return runPlan(await loadJobGraph(file), flags)
    case 'module':
      return (await import('../running/run-module.js')).runModule(file.path, args, flags)
    case 'graph':
      return runGraph(file, file.bytes, flags)
    case 'jar':
      return runJar(file.path, args, flags)
  }
}

function assertFlagsFit(kind: JobFile['kind'], args: readonly string[], flags: RunFlags): void {
  const embedded = !namesCluster(flags)
  const faults = [
    flags.detached &&
      embedded &&
      '-d needs -m HOST:PORT, as an embedded cluster ends with this command. "flinklet serve" starts one that stays.',
    kind === 'jar' &&
      embedded &&
      'A jar needs -m HOST:PORT. Apache Flink runs its code, and a Flinklet server simulates the job that it builds or is bound to.',
    flags.class !== undefined && kind !== 'jar' && '-c applies only to a jar.',
    flags.jarfile &&
      kind !== 'graph' &&
      (kind !== 'module' || embedded) &&
      '-j applies only to a serialized graph, or to a module with -m.',
    args.length > 0 &&
      (kind === 'plan' || kind === 'graph') &&
      `A ${kind} takes no arguments, but was given "${args.join(' ')}".`,
  ]
  const fault = faults.find(Boolean)
  if (fault) throw new InvalidInputError(fault)
}

async function runPlan(loaded: JobGraph, flags: RunFlags): Promise<void> {
  const jobGraph = withOverrides(loaded, overridesOf(submitOptions(flags)))
  const wait = waitOptions(flags)
  await runJob({ jobGraph, submit: (client) => client.submitJob(jobGraph, wait) }, flags)
}

async function runGraph(file: JobFile, bytes: Buffer, flags: RunFlags): Promise<void> {
  const options = { ...submitOptions(flags), ...waitOptions(flags), jars: flags.jarfile }
  // Flink may know a graph that Flinklet cannot read, so a cluster that is named judges for itself.
  if (namesCluster(flags)) {
    await attend(() => clientFor(flags).submitJob(bytes, options), flags)
    return
  }
  const jobGraph = withOverrides(await loadJobGraph(file), overridesOf(options))
  const flinkVersion = versionOfUpload(jobGraph.uploadedAs)
  await runJob(
    { jobGraph, flinkVersion, submit: (client) => client.submitJob(bytes, options) },
    flags,
  )
}

async function runJar(path: string, args: readonly string[], flags: RunFlags): Promise<void> {
  const client = clientFor(flags)
  const wait = waitOptions(flags)
  const options = { ...submitOptions(flags), ...wait, entryClass: flags.class, args }
  const jarId = await client.uploadJar(path, wait)
  // The job has its own copy once it is submitted, and `flink run` leaves no jar behind either.
  const discard = (): Promise<void> => client.deleteJar(jarId, wait).catch(() => {})
  await attend(() => client.runJar(jarId, options).finally(discard), flags)
}
