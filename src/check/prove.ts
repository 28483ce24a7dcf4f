import { some } from '../core/words.js'
import type { Finding } from './findings.js'
import {
  type Check,
  type JobOperator,
  operatorLabel,
  type Pairing,
  receivesState,
  type StatefulOperator,
} from './pairing.js'
import { judge } from './proofs/judge.js'
import { judgeSwaps } from './proofs/judge-unclaimed.js'
import { simulatedFacts } from './proofs/simulated.js'
import type { Evidence, Trial } from './proofs/trial.js'
import { handlesOf } from './snapshot/describe.js'

/** Restores one operator with the job's own code. Returns nothing if it has said why it cannot. */
export type Prover = (operator: StatefulOperator, check: Check) => Promise<Evidence | undefined>

/** The code of a job that is at hand, by whose state it reads. */
export interface JobCode {
  readonly flink?: Prover
  readonly module?: Prover
  /** Opens an operator that gets no state. Asked after all those that do. */
  readonly start?: (operator: JobOperator, check: Check) => Promise<void>
  /** What is in doubt about the graph itself. Asked last. */
  readonly doubts?: () => readonly Finding[]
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

/** Tries the restore of each operator that gets state, and notes what that shows. */
export async function prove(check: Check, code: JobCode): Promise<void> {
  const { pairing, findings } = check
  const { allowNonRestoredState } = pairing
  const trials: Trial[] = []
  const unread = { flink: [] as StatefulOperator[], module: [] as StatefulOperator[] }
  for (const operator of worthTrying(check)) {
    const writer = writerOf(operator, pairing)
    const evidence =
      writer === 'simulated'
        ? { facts: simulatedFacts(operator) }
        : await code[writer]?.(operator, check)
    if (evidence) trials.push({ ...evidence, operator, allowNonRestoredState })
    else if (writer !== 'simulated' && !code[writer]) unread[writer].push(operator)
  }
  for (const trial of trials) judge(trial, findings)
  judgeSwaps(trials, findings)
  for (const operator of pairing.operators.filter((one) => !receivesState(one)))
    if (pairing.found.snapshot.writer === 'flink') await code.start?.(operator, check)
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
  findings.unproven.push(...(code.doubts?.() ?? []))
}

/** All but those whose state is known not to reach them whole. */
function worthTrying({ pairing, findings }: Check): StatefulOperator[] {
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
