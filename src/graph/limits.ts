import { InvalidInputError } from '../core/errors.js'

/** Flink's upper bound for both parallelism and max parallelism. */
export const MAX_PARALLELISM = 32_768

/** Flinklet's own, listed in docs/plans.md. */
const LIMITS = {
  nodes: 50_000,
  edges: 200_000,
  subtasks: 500_000,
  /** An edge between two vertices counts once for each subtask at its wider end. */
  connections: 5_000_000,
} as const

export function limitMessage(what: keyof typeof LIMITS, amount: number): string | undefined {
  if (amount <= LIMITS[what]) return undefined
  const [has, limit] = [amount, LIMITS[what]].map((n) => n.toLocaleString('en-US'))
  return `The job has ${has} ${what}, above Flinklet's limit of ${limit}.`
}

export function assertWithinLimit(what: keyof typeof LIMITS, amount: number): void {
  const message = limitMessage(what, amount)
  if (message) throw new InvalidInputError(message)
}
