import type { CheckOptions } from './check-options.js'
import type { CheckReport } from './report.js'

export type { Finding } from './findings.js'
export type { CheckOptions, CheckReport }

/**
 * Whether this job will run on this snapshot's state. Only the verdict `restored` means yes.
 * @throws InvalidInputError if the snapshot or the job cannot be read, or Java cannot be run.
 */
export async function checkSavepoint(options: CheckOptions): Promise<CheckReport> {
  // Every job imports the package, and few of them check.
  return (await import('./check-savepoint.js')).checkSavepoint(options)
}
