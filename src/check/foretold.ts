import type { StateHandle } from '../checkpoint/snapshot.js'
import { boolean, option, text } from '../core/configuration.js'
import { some } from '../core/words.js'
import { CHECKPOINT_INTERVAL, CLAIM_MODE } from '../graph/options.js'
import type { Finding } from './findings.js'
import {
  hasKey,
  operatorLabel,
  type Pairing,
  receivesState,
  type StatefulOperator,
} from './pairing.js'
import { handlesOf, serializerName } from './snapshot/describe.js'
import type { Examiner } from './snapshot/state-files.js'

type Backend = 'hashmap' | 'rocksdb' | 'forst'

export const STATE_BACKEND = option('state.backend.type', text, undefined)
const CHANGELOG = option('state.changelog.enabled', boolean, false)

/** The backends that cannot read each layout of keyed state. */
const CANNOT_READ: Record<NonNullable<StateHandle['keyedLayout']>, readonly Backend[]> = {
  canonical: ['forst'],
  heap: ['rocksdb', 'forst'],
  incremental: ['hashmap'],
  changelog: [],
}

const LAYOUT_WORDS = {
  canonical: 'the canonical format',
  heap: "the hashmap backend's own format",
  incremental: "RocksDB's or ForSt's own format",
  changelog: "the changelog's format",
}

/** The failures of tasks that the job and `_metadata` show, although the JobManager accepts. */
export function foretellFailures(pairing: Pairing, files: Examiner): Finding[] {
  const stateful = pairing.operators.filter(receivesState)
  return [
    ...stateful.flatMap((operator) => [
      keyTypeChanged(operator),
      backendChanged(operator, pairing),
      inFlightEdgeChanged(operator),
      ...files(operator.state).problems.map((problem) => damagedFile([operator.id], problem)),
    ]),
    unreadableByFunctions(stateful, pairing),
    changelogUnclaimed(pairing),
  ].filter((fault) => fault !== undefined)
}

export function damagedFile(operatorIds: Finding['operatorIds'], problem: string): Finding {
  return {
    kind: 'state-file-unreadable',
    operatorIds,
    message: `${problem.replace(/\.?$/, '.')} The task that needs it will fail.`,
    fix: 'Copy the whole snapshot again, or restore from another.',
  }
}

/** Only Flink's own serializers are known to be named after their snapshots. */
function keyTypeChanged(operator: StatefulOperator): Finding | undefined {
  const stored = handlesOf(operator.state).find((handle) => handle.keySerializer)?.keySerializer
  const { keySerializer } = operator.node
  if (!keySerializer || !stored?.startsWith('org.apache.flink.')) return undefined
  const [before, now] = [serializerName(stored), serializerName(keySerializer)]
  return before === now ? undefined : keyChange(operator, before, now)
}

export function keyChange(operator: StatefulOperator, oldType: string, newType: string): Finding {
  return {
    kind: 'key-type-changed',
    operatorIds: [operator.id],
    oldType,
    newType,
    message: `${operatorLabel(operator)} has another type of key than its state. Its task will fail.`,
    fix: 'Keep the type of the key, with all its fields: Flink cannot migrate keys.',
  }
}

/** Undefined for a factory class of the user's own. */
function backendOf(setting = 'hashmap'): Backend | undefined {
  if (/forst/i.test(setting)) return 'forst'
  if (/rocksdb/i.test(setting)) return 'rocksdb'
  return /hashmap|^jobmanager$|^filesystem$|\.(Memory|Fs)StateBackend/i.test(setting)
    ? 'hashmap'
    : undefined
}

function backendChanged(operator: StatefulOperator, { jobGraph }: Pairing): Finding | undefined {
  if (!hasKey(operator.node)) return undefined
  const setting = STATE_BACKEND.get(jobGraph.configuration)
  const backend = backendOf(setting)
  const layout = handlesOf(operator.state).find(({ kind }) => kind === 'managedKeyed')?.keyedLayout
  if (!layout || !backend || !CANNOT_READ[layout].includes(backend)) return undefined
  const picked = setting ? `the job's ${backend} backend` : "Flink's default backend, hashmap,"
  const keep = `Keep the backend that wrote the snapshot${layout === 'canonical' ? '' : ', or switch between hashmap and RocksDB through a canonical savepoint'}.`
  return {
    kind: 'state-backend-changed',
    operatorIds: [operator.id],
    message: `The keyed state of ${operatorLabel(operator)} is in ${LAYOUT_WORDS[layout]}, which ${picked} cannot read. Its task will fail.`,
    fix: setting
      ? keep
      : `${keep} If the cluster picks one, say so with -D state.backend.type=rocksdb.`,
  }
}

/** The first checkpoint after a restore that claims nothing is a full one, and a changelog has none. */
function changelogUnclaimed({ jobGraph: { configuration }, found }: Pairing): Finding | undefined {
  if (found.snapshot.writer !== 'flink' || !CHANGELOG.get(configuration)) return undefined
  if (CLAIM_MODE.get(configuration) !== 'NO_CLAIM' || CHECKPOINT_INTERVAL.get(configuration) <= 0)
    return undefined
  return {
    kind: 'changelog-without-claim',
    operatorIds: [],
    message:
      'The job keeps a changelog and is restored in NO_CLAIM mode. Its tasks will fail at the first checkpoint.',
    fix: `Restore in CLAIM mode, and say so with -D ${CLAIM_MODE.key}=CLAIM.`,
  }
}

/** Flink aligns pointwise edges, so data on one, or on no edge at all, was another edge's. */
function inFlightEdgeChanged(operator: StatefulOperator): Finding | undefined {
  const { inputs, operators } = operator.vertex
  if (operators.at(-1)?.id !== operator.id) return undefined
  const misplaced = handlesOf(operator.state)
    .flatMap(({ kind, channelIndexes = [] }) => (kind === 'inputChannel' ? channelIndexes : []))
    .some((gate) => inputs[gate]?.distribution !== 'ALL_TO_ALL')
  if (!misplaced) return undefined
  return {
    kind: 'in-flight-edge-changed',
    operatorIds: [operator.id],
    message: `${operatorLabel(operator)} has in-flight data from an all-to-all edge that is now pointwise or gone. Its task can fail.`,
    fix: 'Keep that edge as it was, or restore from a savepoint, which has no in-flight data.',
  }
}

function unreadableByFunctions(
  stateful: readonly StatefulOperator[],
  pairing: Pairing,
): Finding | undefined {
  if (!pairing.executed) return undefined
  const foreign = stateful.filter(({ state }) =>
    handlesOf(state).some(({ payload }) => !payload || payload.format.startsWith('simulated/')),
  )
  if (foreign.length === 0) return undefined
  const writer = pairing.found.snapshot.writer === 'flink' ? 'Flink' : 'a simulated job'
  return {
    kind: 'state-not-executable',
    operatorIds: foreign.map(({ id }) => id),
    message: `The state of ${some(foreign.map(operatorLabel))} was written by ${writer}, and a TypeScript job's functions cannot read it.`,
    fix: 'Restore from a snapshot of an executed job, or run this one with -D sim.job.mode=simulated.',
  }
}
