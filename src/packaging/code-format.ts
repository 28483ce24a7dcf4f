import type { Configuration } from '../core/configuration.js'
import type { JobOverrides } from '../graph/overrides.js'

/** Of `content`, which is stored with the job. */
export const CODE_VERSION = 1

/** Functions that stay in the caller's process, which also runs the cluster. */
interface LocalCode {
  readonly kind: 'local'
  readonly content: { readonly version: number }
}

/** Functions as source text. */
export interface SourceCode {
  readonly kind: 'source'
  readonly content: {
    readonly version: number
    /** The submitter's working directory. */
    readonly cwd: string
    /** A `PackedProgram`, encoded, in base64. */
    readonly program: string
  }
}

/** What the command line gives a job's module. */
export interface ModuleOptions extends Pick<JobOverrides, 'parallelism' | 'configuration'> {
  readonly args?: readonly string[] | undefined
}

/** A job's module and all that it was started with. */
export interface JobModule {
  /** The module's own path, for `process.argv[1]`. */
  readonly file: string
  /** An ES module with its source map inside. */
  readonly bundle: string
  readonly args: readonly string[]
  readonly cwd: string
  /** The options from the command line. */
  readonly configuration: Configuration
}

/** A job module that is run again to get its functions. */
export interface BundleCode {
  readonly kind: 'bundle'
  readonly content: JobModule & {
    readonly version: number
    /** A `FirstRun`, encoded, in base64. */
    readonly firstRun: string
  }
}

export type JobCode = LocalCode | SourceCode | BundleCode

/** The global symbol under which a bundle finds the package's exports. Stored bundles rely on it. */
export const API_KEY = 'flinklet.api'
