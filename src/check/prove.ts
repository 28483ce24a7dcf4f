import type { OperatorFacts } from '../checkpoint/rehearsal-facts.js'
import type { OperatorState } from '../checkpoint/snapshot.js'
import { some } from '../core/words.js'
import type { Findings } from './findings.js'
import {
  type JobOperator,
  operatorLabel,
  type Pairing,
  receivesState,
  type StatefulOperator,
} from './pairing.js'
import { judge } from './proofs/judge.js'
import { judgeSwaps } from './proofs/judge-unclaimed.js'
import { simulatedFacts } from './proofs/simulated.js'
import type { Trial } from './proofs/trial.js'
import { handlesOf } from './snapshot/describe.js'
import type { StateFiles } from './snapshot/state-files.js'

/** Restores one operator with the job's own code. Returns nothing if it has said why it cannot. */
export type Prover = (
  operator: StatefulOperator,
  check: { pairing: Pairing; files: ReadonlyMap<OperatorState, StateFiles>; findings: Findings },
) => Promise<Trial | undefined>

/** The code that is at hand, by whose state it reads. */
export interface Provers {
  readonly flink?: Prover
  readonly module?: Prover
  /** Opens an operator that gets no state. Asked after all those that do. */
  readonly start?: (operator: JobOperator, check: Parameters<Prover>[1]) => Promise<void>
}

type Writer = 'flink' | 'module' | 'simulated'

const WITHOUT_CODE = {
  flink: {
    why: "was written by Flink, and only the job's own classes can tell whether they read it",
    fix: "Give the job's jar as FILE, with FLINK_HOME set to the Flink that will run it.",
  },
  module: {
    why: "was written by a TypeScript job's functions, which are not at hand",
    fix: "Give the job's module as FILE.",
  },
}

export function trialOf(operator: StatefulOperator, facts: OperatorFacts, pairing: Pairing): Trial {
  return { operator, facts, allowNonRestoredState: pairing.allowNonRestoredState }
}

/** Tries the restore of each operator that gets state, and notes what that shows. */
export async function prove(check: Parameters<Prover>[1], provers: Provers): Promise<void> {
  const { pairing, findings } = check
  const trials: Trial[] = []
  const unread = { flink: [] as StatefulOperator[], module: [] as StatefulOperator[] }
  for (const operator of worthTrying(check)) {
    const writer = writerOf(operator, pairing)
    const trial =
      writer === 'simulated'
        ? trialOf(operator, simulatedFacts(operator), pairing)
        : await provers[writer]?.(operator, check)
    if (trial) trials.push(trial)
    else if (writer !== 'simulated' && !provers[writer]) unread[writer].push(operator)
  }
  for (const trial of trials) judge(trial, findings)
  judgeSwaps(trials, findings)
  for (const operator of pairing.operators.filter((one) => !receivesState(one)))
    if (pairing.found.snapshot.writer === 'flink') await provers.start?.(operator, check)
  for (const writer of ['flink', 'module'] as const) {
    if (unread[writer].length === 0) continue
    const { why, fix } = WITHOUT_CODE[writer]
    findings.unproven.push({
      kind: 'code-not-at-hand',
      operatorIds: unread[writer].map(({ id }) => id),
      message: `The state of ${some(unread[writer].map(operatorLabel))} ${why}.`,
      fix,
    })
  }
}

/** All but those whose state is known not to reach them whole. */
function worthTrying({ pairing, findings }: Parameters<Prover>[1]): StatefulOperator[] {
  if (pairing.verdict.faults.some(({ kind }) => kind === 'metadata-too-new')) return []
  const hopeless = new Set(
    findings.faults
      .filter(({ kind }) => kind === 'state-file-unreadable' || kind === 'state-not-executable')
      .flatMap(({ operatorIds }) => operatorIds),
  )
  return pairing.operators
    .filter(receivesState)
    .filter(({ id }) => !hopeless.has(id))
    .map((operator) => withinKeyGroups(operator))
}

/** A wrong max parallelism is a fault of its own, and must not hide those within the state. */
function withinKeyGroups(operator: StatefulOperator): StatefulOperator {
  const { maxParallelism } = operator.state
  return {
    ...operator,
    maxParallelism,
    parallelism: Math.min(operator.parallelism, maxParallelism),
  }
}

function writerOf({ state }: StatefulOperator, { found }: Pairing): Writer {
  if (found.snapshot.writer === 'flink') return 'flink'
  const isExecuted = handlesOf(state).some(({ payload }) => payload?.format.startsWith('executed/'))
  return isExecuted ? 'module' : 'simulated'
}
