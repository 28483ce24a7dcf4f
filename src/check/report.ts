import { hasState, type OperatorState, operatorStateSize } from '../checkpoint/snapshot.js'
import { at } from '../core/errors.js'
import type { FlinkVersion } from '../core/flink-version.js'
import type { JobVertexId, OperatorId } from '../core/ids.js'
import type { Finding, Findings } from './findings.js'
import type { JobOperator, Pairing } from './pairing.js'
import { type SnapshotSummary, summarize } from './snapshot/describe.js'
import { findUnknowns } from './unknowns.js'

type Trouble = 'refused' | 'failed' | 'unproven'

interface OperatorRow {
  readonly status: 'restored' | 'new' | 'dropped' | Trouble
  readonly operatorId: OperatorId
  /** Null where neither the job nor the snapshot says. */
  readonly name: string | null
  readonly uid: string | null
  readonly stateSize: number
  /** Such as "rescaled from 2 to 4". */
  readonly notes: readonly string[]
}

interface VertexRow {
  readonly id: JobVertexId
  readonly name: string
  readonly parallelism: number
  /** What the vertex ends up with, once it has adopted the snapshot's. */
  readonly maxParallelism: number
}

/** What `flinklet check --json` prints. */
export interface CheckReport {
  /**
   * `restored` is proven, with no state lost but what was allowed. `refused` is by the JobManager.
   * With `failed` it accepts, and a task fails or state goes astray.
   */
  readonly verdict: 'restored' | Trouble
  readonly flinkVersion: FlinkVersion
  readonly allowNonRestoredState: boolean
  readonly job: string
  readonly snapshot: SnapshotSummary
  readonly operators: readonly OperatorRow[]
  readonly vertices: readonly VertexRow[]
  /** If the JobManager refuses, the first is the one that it reports. */
  readonly faults: readonly Finding[]
  readonly unproven: readonly Finding[]
  readonly warnings: readonly Finding[]
  /** What the verdict takes for granted. */
  readonly unknown: readonly string[]
}

export function reportOf(
  pairing: Pairing,
  refusals: readonly Finding[],
  findings: Findings,
): CheckReport {
  const troubles: [Trouble, readonly Finding[]][] = [
    ['refused', refusals],
    ['failed', findings.faults],
    ['unproven', findings.unproven],
  ]
  const worst = new Map<OperatorId, Trouble>()
  for (const [trouble, list] of troubles.toReversed())
    for (const id of list.flatMap(({ operatorIds }) => operatorIds)) worst.set(id, trouble)
  const operators = operatorRows(pairing, worst, findings)
  const rows = new Map(operators.map((row) => [row.operatorId, row]))
  const named = ({ kind, operatorIds, ...rest }: Finding): Finding => {
    const { name, uid } = (operatorIds.length === 1 && rows.get(at(operatorIds, 0))) || {}
    return { kind, operatorIds, ...(name && { operator: name }), ...(uid && { uid }), ...rest }
  }
  return {
    verdict: troubles.find(([, list]) => list.length > 0)?.[0] ?? 'restored',
    flinkVersion: pairing.flinkVersion,
    allowNonRestoredState: pairing.allowNonRestoredState,
    job: pairing.jobGraph.name,
    snapshot: summarize(pairing.found),
    operators,
    vertices: [...pairing.chains].map(([{ id, name }, chain]) => {
      const { parallelism, maxParallelism } = at(chain, 0)
      return { id, name, parallelism, maxParallelism }
    }),
    faults: [...refusals, ...findings.faults].map(named),
    unproven: findings.unproven.map(named),
    warnings: findings.warnings.map(named),
    unknown: findUnknowns(pairing),
  }
}

/** The job's operators, then those that only the snapshot has. */
function operatorRows(
  pairing: Pairing,
  worst: ReadonlyMap<OperatorId, Trouble>,
  { dropped }: Findings,
): OperatorRow[] {
  const taken = new Set(pairing.verdict.operators.values())
  const inJob = pairing.operators.map((operator): OperatorRow => {
    const { id, node, state } = operator
    const drops = dropped
      .filter(({ operatorId }) => operatorId === id)
      .map((drop) => (drop.state === undefined ? 'drops keyed state' : `drops "${drop.state}"`))
    return {
      status: worst.get(id) ?? (state ? 'restored' : 'new'),
      operatorId: id,
      name: node.type,
      uid: node.uid ?? (state?.operatorId === id ? state.uid : undefined) ?? null,
      stateSize: state ? operatorStateSize(state) : 0,
      notes: state ? [...changesOf(operator, state), ...notesOn(state), ...drops] : [],
    }
  })
  const left = pairing.found.snapshot.operators
    .filter((state) => !taken.has(state))
    .map(
      (state): OperatorRow => ({
        status: worst.get(state.operatorId) ?? 'dropped',
        operatorId: state.operatorId,
        name: state.name ?? null,
        uid: state.uid ?? null,
        stateSize: operatorStateSize(state),
        notes: ['not in the job', ...notesOn(state)],
      }),
    )
  return [...inJob, ...left]
}

function changesOf({ id, node, parallelism }: JobOperator, state: OperatorState): string[] {
  return [
    state.operatorId !== id && 'matched by its uid hash',
    state.name !== undefined && state.name !== node.type && `was "${state.name}"`,
    state.parallelism !== parallelism && `rescaled from ${state.parallelism} to ${parallelism}`,
  ].filter((note) => typeof note === 'string')
}

function notesOn(state: OperatorState): string[] {
  if (state.fullyFinished) return ['had finished']
  if (state.subtasks.some((subtask) => subtask.finished)) return ['had partly finished']
  return hasState(state) ? [] : ['had no state']
}
