import type { FlinkVersion } from '../core/flink-version.js'
import type { JavaSettings } from './java/settings.js'

export interface CheckOptions extends JavaSettings {
  /** A savepoint or a retained checkpoint: its folder or `_metadata`, here or at a URI. */
  readonly savepoint: string
  /** A jar, a job module, a JSON plan or a graph serialized by Flink. */
  readonly job: string
  /** A jar's or a module's own. */
  readonly args?: readonly string[] | undefined
  /** Default: the one in the jar's manifest. */
  readonly entryClass?: string | undefined
  /** URLs of further jars and folders, as for `flink run -C`. */
  readonly classpaths?: readonly string[] | undefined
  readonly parallelism?: number | undefined
  /** Default: the job's own setting. */
  readonly allowNonRestoredState?: boolean | undefined
  /** The release that restores. Default: the one that made the graph, else 2.2. */
  readonly flinkVersion?: FlinkVersion | undefined
  /** A Flinklet server's, in which `s3://` and the like are then found. */
  readonly dataDir?: string | undefined
}
