import type { Finding } from './replay.js'
import { initializationBound } from './sightings.js'
import { recordedSteps } from './steps.js'

export interface KnownDifference {
  readonly why: string
  /** Matched against `<file> <method> <path> (<note>)`. */
  readonly step: RegExp
  /** Matched against `<place in the answer> <kind>`. */
  readonly at: RegExp
  /** Whether it shows depends on the seed. */
  readonly byChance?: true
  readonly when?: (finding: Finding) => boolean
}

export function explains(known: KnownDifference, finding: Finding) {
  const { file, method, path, note } = finding.step
  return (
    known.step.test(`${file} ${method} ${path}${note ? ` (${note})` : ''}`) &&
    known.at.test(`${finding.at} ${finding.kind}`) &&
    (known.when?.(finding) ?? true)
  )
}

/** Conversations that are not replayed, and why. */
export const LEFT_OUT: Record<string, string> = {
  'mock-server': "Only its client was Flink's.",
  'web-ui': "Flink's web UI is not served.",
  'errors-other-version-graph': 'Its tasks fail in Java, on classes of the other version.',
}

const ANY = /^/

// Flink's defaults. No bound on a duration comes from the differences that were found.
/** `restart-strategy.*.delay`: the shortest of the waits that a status can stand for. */
const SHORTEST_WAIT_MS = 1000
const HEARTBEAT_INTERVAL_MS = 10_000
const START_UP_TIME_MS = 300_000

/** A time of -1, or a state's time of 0, means "not yet" or "never", and that must agree. */
const bothSet = ({ at, flink, ours }: Finding) =>
  ![flink, ours].includes(at.includes('.timestamps.') ? 0 : -1)

/** Texts that are the same but for what these patterns match. */
const sameBut =
  (...patterns: RegExp[]) =>
  ({ flink, ours }: Finding) => {
    const cut = (text: string) =>
      patterns.reduce((rest, pattern) => rest.replace(pattern, ''), text)
    return typeof flink === 'string' && cut(flink) === cut(ours)
  }

/** Every tolerance of the replay. A difference that none of these explains fails the test. */
export const KNOWN_DIFFERENCES: readonly KnownDifference[] = [
  {
    why: 'Times are those of another clock, and work takes none of it.',
    step: ANY,
    at: /(time|timestamp|duration|\.now|last-modification|uploaded|start_delay|LastHeartbeat|(\.timestamps|status-duration)\.[A-Z]+) value$/,
    when: bothSet,
  },
  {
    why: 'Counts, sizes and rates come from the load model.',
    step: ANY,
    at: /(\.(summary|checkpoint|alignment)\..*|_size|_data|\.metrics\.(?!.*(-complete|Total|heapMax) ).*|^\[\]\.(value|min|max|avg|sum|skew)|Ratio|\.ratio) value$/,
    when: bothSet,
  },
  {
    why: "So do the statistics over a vertex's subtasks.",
    step: /\/vertices\//,
    at: /\.aggregated\..* value$/,
  },
  {
    why: 'The phase of periodic checkpoints is random, so their number and ids differ.',
    step: /checkpoints/,
    at: /^(\.counts\.(total|completed|failed|in_progress)|(\.tasks\.\w+|\.latest\.\w+|\.history\[\])?\.id|(\.history\[\])?\.discarded|\.operation\.checkpointId) value$|^\.history(\[COMPLETED \w*CHECKPOINT null\] (missing|extra)| order)$/,
  },
  {
    why: 'Ports, paths, memory and the ids of slot sharing groups are those of one run on one machine.',
    step: ANY,
    at: /(slotSharingGroupId|\.dataPort|\.path|\.physicalMemory|^\.jvm\..*|^\.url|^\.address) value$/,
  },
  {
    why: "Java's bytes hold stack frames. Real clients read Flinklet's in `npm run test:flink`.",
    step: ANY,
    at: /serialized-throwable value$/,
  },
  {
    why: 'A text holds a port, a checkpoint id, a time, or something that Flink draws at random.',
    step: ANY,
    at: / value$/,
    when: sameBut(
      /(?<=\b(localhost|127\.0\.0\.1):)\d+/g,
      /(?<=OperationKey@)\w+/,
      /(?<=\/chk-)\d+/,
      /(?<=savepoint-)\w{6}-\w{12}/g,
      /^\w{32}(?=_\w{32}_\d+_\d+$)/,
      /(?<=nextRestartTimestamp=)\d+/,
    ),
  },
  {
    why: "The cause of a malformed body is in Jackson's words.",
    step: ANY,
    at: /^\.errors\[\] value$/,
    when: sameBut(/(?<=did not match expected format \w+\.)\n.*/s),
  },
  {
    why: 'The exception of the Java code has a cause, and that of a fault has none.',
    step: /exceptions|execution-result/,
    at: / value$/,
    when: sameBut(/\nCaused by: [\w.]+: root of boom/),
  },
  {
    why: 'Flink takes a moment over a status that has nothing to wait for, and Flinklet takes none.',
    step: /\/status/,
    at: /^\.status value$|^\w+ until \w+ duration$/,
    when: ({ kind, passed, flink, ours }) =>
      kind === 'value' ? passed === true : ours === 0 && flink < SHORTEST_WAIT_MS,
  },
  {
    why: 'Likewise over an operation that is refused or has no task to ask. The next poll compares its outcome.',
    step: /GET .*(savepoints|savepoint-disposal)\/\w+$/,
    at: /^\.status\.id value$|^\.operation type$/,
    when: ({ step, at, ours }) =>
      step.response.status.id === 'IN_PROGRESS' && (at === '.status.id' || !ours.location),
  },
  {
    why: 'Polling, work and jitter blur a recorded duration. A wait too many or too few still shows.',
    step: /\/status/,
    at: / duration$/,
    when: ({ flink, ours }) => Math.abs(flink - ours) < SHORTEST_WAIT_MS / 2,
  },
  {
    why: 'The recording does not say for how long the cluster had been up, of the 5 min that it waits for slots.',
    step: /^not-enough-slots-young-cluster/,
    at: /^RUNNING until FAILED duration$/,
    when: ({ flink, ours }) => ours > flink && ours <= START_UP_TIME_MS,
  },
  {
    why: "A cold cluster took seconds to start its first job, and that job's cooldowns ended so much later.",
    step: /^adaptive-scheduler/,
    at: /^RUNNING until RESTARTING duration$/,
    when: ({ release, step, flink, ours }) =>
      ours < flink && flink - ours < initializationBound(recordedSteps(release, step.file), step),
  },
  {
    why: 'Flink lists metrics, options and the TaskManagers of a vertex from a hash table.',
    step: /metrics$|\/config$|\/vertices\/\w+\/taskmanagers$/,
    at: /^(\.taskmanagers)? order$/,
  },
  {
    why: "Flink 1.20 lists jobs by a hash of their details, times included. Flinklet's is another hash.",
    step: /\/jobs(\/overview)?$/,
    at: /^\.jobs order$/,
    when: ({ release }) => release === '1.20.1',
  },
  {
    why: 'Accumulators belong to the Java code, which does not run.',
    step: /accumulators|execution-result/,
    at: /accumulator(s|-results)(\.records missing| length)$/,
  },
  {
    why: 'There is no JVM.',
    step: /taskmanagers|thread-dump|environment/,
    at: /(threadInfos|classpath|garbageCollectors) length$|\.(heapMax|freeMemory) value$/,
  },
  {
    why: 'Each cluster lists the options that it was started with.',
    step: /jobmanager\/config/,
    at: /^\[[\w.-]+\] (missing|extra)$/,
  },
  {
    why: 'Flink had not yet fetched the metrics that it shows here.',
    step: /^(edge-|adaptive-scheduler|autoscaler|stale-reads)/,
    at: /\.metrics\.(\w+(Total|Max)|[\w-]+-complete) value$/,
    when: ({ flink }) => !flink,
  },
  {
    why: 'The first periodic checkpoint comes at a random time within the interval.',
    byChance: true,
    step: /\/checkpoints( |$)/,
    at: /^\.summary\.\w+\.p\d+ type$|^\.latest\.completed type$|COMPLETED CHECKPOINT null\] (missing|extra)$/,
    when: ({ step }) => step.response.counts.completed <= 2,
  },
  {
    why: 'A periodic checkpoint failed because it raced with the start or the end of the tasks.',
    step: /\/checkpoints( |$)/,
    at: /^\.latest\.failed type$|FAILED CHECKPOINT null\] missing$/,
    when: ({ flink }) => flink?.checkpoint_type === 'CHECKPOINT',
  },
  {
    why: 'Which of the tasks is first to fail is chance in Flink.',
    step: /^(not-enough-slots|taskmanager-killed).*exceptions/,
    at: /\.(taskName|task) value$/,
  },
  {
    why: "Flink's ResourceManager misses a TaskManager some seconds after the JobMaster does.",
    step: /^taskmanager-killed GET \/overview/,
    at: /^\.(taskmanagers|slots-\w+) value$/,
    when: ({ step }) => step.response.taskmanagers === 1,
  },
  {
    why: 'Until it does, a restarted job waits for the slots of that TaskManager, and fails later.',
    step: /^taskmanager-killed/,
    at: /^RUNNING until RESTARTING duration$/,
    when: ({ flink, ours }) => ours === 0 && flink < HEARTBEAT_INTERVAL_MS,
  },
  {
    why: 'A checkpoint that waits for a dead TaskManager is aborted by the restart, not by a failed call.',
    step: /^taskmanager-killed.*checkpoints/,
    at: /failure_message value$/,
  },
  {
    why: "The innermost cause is that of Java's file system or of Hadoop.",
    step: /^savepoint GET/,
    at: /stack-trace value$/,
    when: ({ flink, ours }) => ours.startsWith(flink.slice(0, flink.lastIndexOf('\n'))),
  },
  {
    why: 'Which subtasks get the slots, when there are too few, is chance in Flink.',
    step: /^edge-jobs GET .*\/vertices\//,
    at: /(host|endpoint|taskmanager-id) value$|^\.taskmanagers\[/,
    when: ({ step }) =>
      /"\(unassigned\)"|"status":"(SCHEDULED|CANCELED)"/.test(JSON.stringify(step.response)),
  },
  {
    why: "The replay's plan is made from the recorded vertices, and numbers its operators anew.",
    step: /^edge-jobs/,
    at: /^\.stream-graph\.nodes.* (value|length)$/,
  },
  {
    why: 'Flink had only begun this BATCH job, whose vertices it makes and sizes as it goes.',
    step: /^edge-jobs GET \/jobs\/\w+$/,
    at: /^\.(vertices|plan|status-counts|stream-graph|pending-operators|jobs\[\]\.(tasks|pending))/,
    when: ({ step: { response } }) => {
      const job = response.jobs?.find(({ name }: any) => name === 'bounded') ?? response
      return job.name === 'bounded' && job.state === 'RUNNING'
    },
  },
  {
    why: "After a rescale, a subtask of Java's source had no split and finished.",
    step: /^adaptive-scheduler GET/,
    at: /\.tasks\.(FINISHED|RUNNING) value$|\.num_(acknowledged_)?subtasks value$/,
  },
  {
    why: 'Flink had not yet fetched the metrics that were asked for.',
    step: /metrics/,
    at: /^\[.*\] extra$/,
    when: ({ step }) => step.response.length === 0 || step.path === '/jobmanager/metrics',
  },
  {
    why: 'Metrics of the JVM, the network stack, the mailbox and connectors are not modelled.',
    step: /metrics$/,
    at: /^\[(\d\.)?(Status\.|Shuffle\.|buffers\.|mailbox|num(Buffers|FiredTimers|BytesIn[LR])|checkpoint|changelog|initializationTime|max(Hard|Soft)|\w+\.(numBytes|numRecords(Send|InErrors)|sourceIdle|currentEmit)).*\] missing$/,
  },
  {
    why: 'Flink frees the slots of a failed job a moment later.',
    step: /^not-enough-slots GET \/overview/,
    at: /^\.slots-available value$/,
    when: ({ step }) => step.response['jobs-running'] === 0,
  },
  {
    why: 'Flinklet adds a cause that says what to do about a client of the other version.',
    step: /the other version's field name/,
    at: /^\.errors\[\] value$/,
    when: ({ flink, ours }) => ours.startsWith(`${flink}\nCaused by: `),
  },
]
