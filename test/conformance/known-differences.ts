import type { Finding } from './replay.js'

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

export const KNOWN_DIFFERENCES: readonly KnownDifference[] = [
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
