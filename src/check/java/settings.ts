import type { Configuration } from '../../core/configuration.js'

export const PERMISSIONS = ['network', 'processes', 'writes'] as const

/** What a rehearsal denies unless it is allowed. */
export type Permission = (typeof PERMISSIONS)[number]

/** Where a long check is. */
export interface CheckProgress {
  readonly step: 'main' | 'copy' | 'restore' | 'read'
  /** An operator's name, or a path. */
  readonly subject: string
  /** Read so far in this step, if that is known. */
  readonly bytes?: number
}

/** How the user's Flink is asked. */
export interface JavaSettings {
  /** Default: `FLINK_HOME`. */
  readonly flinkHome?: string | undefined
  /** Options over those of its `conf` folder, as `-D` gives them. */
  readonly configuration?: Configuration | undefined
  /** What the job's code may do. Sources and sinks stay closed and the snapshot unchanged. */
  readonly allow?: readonly Permission[] | undefined
  /** How long Java may show no sign of life. A restore also gets a second per MB. Default: 60 s. */
  readonly timeoutMs?: number | undefined
  readonly signal?: AbortSignal | undefined
  readonly onProgress?: ((progress: CheckProgress) => void) | undefined
}
