import type { KeyGroupRange } from './snapshot.js'

/** The key groups that subtask `index` owns, as in Flink's KeyGroupRangeAssignment. */
export function keyGroupRange(
  maxParallelism: number,
  parallelism: number,
  index: number,
): KeyGroupRange {
  return {
    start: Math.floor((index * maxParallelism + parallelism - 1) / parallelism),
    end: Math.floor(((index + 1) * maxParallelism - 1) / parallelism),
  }
}

export function subtaskOfKeyGroup(
  maxParallelism: number,
  parallelism: number,
  keyGroup: number,
): number {
  return Math.floor((keyGroup * parallelism) / maxParallelism)
}

export function keyGroupCount({ start, end }: KeyGroupRange): number {
  return Math.max(0, end - start + 1)
}
