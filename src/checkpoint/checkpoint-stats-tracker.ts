import type {
  CheckpointStats,
  CheckpointStatsSnapshot,
  RestoredCheckpointStats,
  StatsSummary,
} from './checkpoint-stats.js'

/** Flink keeps 10,000, which thousands of jobs in one process cannot afford. */
const PERCENTILE_WINDOW = 1000

export type MutableCheckpointStats = { -readonly [K in keyof CheckpointStats]: CheckpointStats[K] }

function emptySummary(): StatsSummary & { samples: number[] } {
  return { count: 0, min: 0, max: 0, sum: 0, samples: [] }
}

function withSample(summary: ReturnType<typeof emptySummary>, value: number): typeof summary {
  const { count, min, max, sum, samples } = summary
  samples[count % PERCENTILE_WINDOW] = value
  return {
    count: count + 1,
    min: count === 0 ? value : Math.min(min, value),
    max: Math.max(max, value),
    sum: sum + value,
    samples,
  }
}

export interface CheckpointListener {
  snapshotStarted(stats: CheckpointStats): void
  snapshotEnded(stats: CheckpointStats): void
  restored(restored: RestoredCheckpointStats): void
}

/** Counts and history. Entries are updated in place until their checkpoint has ended. */
export class CheckpointStatsTracker {
  readonly #historySize: number
  readonly #listener: CheckpointListener | undefined
  readonly #counts = { restored: 0, total: 0, inProgress: 0, completed: 0, failed: 0 }
  readonly #history: MutableCheckpointStats[] = []
  #stateSize = emptySummary()
  #endToEndDuration = emptySummary()
  #latestCompleted: MutableCheckpointStats | undefined
  #latestSavepoint: CheckpointStats | undefined
  #latestFailed: CheckpointStats | undefined
  #latestRestored: RestoredCheckpointStats | undefined

  constructor(historySize: number, listener?: CheckpointListener) {
    this.#listener = listener
    this.#historySize = historySize
  }

  /** It got no id, so it is counted and not listed. */
  reportNotTriggered(): void {
    this.#counts.total++
    this.#counts.failed++
  }

  reportPending(stats: MutableCheckpointStats): void {
    this.#counts.total++
    this.#counts.inProgress++
    if (this.#history.unshift(stats) > this.#historySize) this.#history.pop()
    this.#listener?.snapshotStarted(stats)
  }

  reportCompleted(stats: MutableCheckpointStats, externalPath: string): void {
    stats.status = 'COMPLETED'
    stats.externalPath = externalPath
    stats.discarded = false
    this.#counts.inProgress--
    this.#counts.completed++
    this.#stateSize = withSample(this.#stateSize, stats.stateSize)
    const durationMs = Math.max(0, stats.latestAckTimestamp - stats.triggerTimestamp)
    this.#endToEndDuration = withSample(this.#endToEndDuration, durationMs)
    if (stats.type.kind === 'savepoint') this.#latestSavepoint = stats
    else this.#latestCompleted = stats
    this.#listener?.snapshotEnded(stats)
  }

  reportFailed(stats: MutableCheckpointStats, timestamp: number, message: string): void {
    stats.status = 'FAILED'
    stats.failureTimestamp = timestamp
    stats.failureMessage = message
    this.#counts.inProgress--
    this.#counts.failed++
    this.#latestFailed = stats
    this.#listener?.snapshotEnded(stats)
  }

  reportRestored(restored: RestoredCheckpointStats): void {
    this.#counts.restored++
    this.#latestRestored = restored
    this.#listener?.restored(restored)
  }

  reportDiscarded(checkpointId: number): void {
    for (const stats of [this.#latestCompleted, ...this.#history])
      if (stats?.id === checkpointId) stats.discarded = true
  }

  snapshot(): CheckpointStatsSnapshot {
    return {
      counts: { ...this.#counts },
      stateSize: this.#stateSize,
      endToEndDuration: this.#endToEndDuration,
      latestCompleted: this.#latestCompleted,
      latestSavepoint: this.#latestSavepoint,
      latestFailed: this.#latestFailed,
      latestRestored: this.#latestRestored,
      history: [...this.#history],
    }
  }
}
