import type { SerializedThrowable } from '../core/errors.js'
import type { JobId } from '../core/ids.js'
import type { Plan } from '../graph/plan.js'
import type { JobCode, JobModule } from '../packaging/code-format.js'

export const APPLICATION_MAIN_ENTRY = 'build/src/workers/application-main.js'

export interface MainStart {
  readonly module: JobModule
  readonly url: string
  readonly token: string
}

export type FromMain =
  | {
      readonly type: 'submit'
      readonly id: number
      readonly plan: Plan
      readonly code: JobCode | undefined
    }
  | { readonly type: 'failed'; readonly failure: SerializedThrowable }

export type Submitted = { readonly id: number } & (
  | { readonly jobId: JobId }
  | { readonly failure: SerializedThrowable }
)
