import { isKeyed } from '../../checkpoint/snapshot.js'
import { count } from '../../core/words.js'
import { handlesOf, some } from '../snapshot/describe.js'
import type { StateFiles } from '../snapshot/state-files.js'
import { hasKey, operatorLabel, type Pairing, receivesState } from './pairing.js'
import { backendOf, STATE_BACKEND } from './warnings.js'

/** What could still go wrong with this pair, and that neither file reveals. */
export function findUnknowns(pairing: Pairing, files: StateFiles): string[] {
  const { jobGraph, found } = pairing
  const { writer, metadataVersion } = found.snapshot
  const stateful = pairing.operators.filter(receivesState)
  const keyed = stateful.filter(({ state, node }) => hasKey(node) && handlesOf(state).some(isKeyed))
  const unknownKeys = keyed.filter(
    ({ state, node }) => !node.keySerializer || !handlesOf(state).some((h) => h.keySerializer),
  )
  const compositeKeys = keyed.filter(({ node }) => COMPOSITE.test(node.keySerializer ?? ''))
  const backend = STATE_BACKEND.get(jobGraph.configuration)
  const idsByPlace = jobGraph.plan.nodes.every(
    (node) => (node.uid ?? node.operatorId ?? node.chainingStrategy) === undefined,
  )
  return [
    stateful.length > 0 &&
      "Whether the names and types of states have changed. Functions declare them at run time; `flinklet inspect` shows the snapshot's.",
    unknownKeys.length > 0 &&
      `Whether the key type of ${some(unknownKeys.map(operatorLabel))} has changed. It is not in both the job and _metadata.`,
    compositeKeys.length > 0 &&
      `Whether the fields within the key of ${some(compositeKeys.map(operatorLabel))} have changed.`,
    writer === 'flink' &&
      keyed.length > 0 &&
      (backend === undefined || backendOf(backend) === undefined) &&
      'Which state backend will read the keyed state. Name it with -D state.backend.type=hashmap, rocksdb or forst.',
    writer === 'flink' &&
      metadataVersion < 5 &&
      `Whether state reaches the operator that wrote it. Version ${metadataVersion} of _metadata has no names or uids.`,
    files.unseen > 0 &&
      `Whether ${count(files.unseen, 'state file')} that _metadata names can still be read. They are not on this machine.`,
    writer === 'flink' &&
      files.total > files.unseen &&
      "Whether the state files' content is intact. Flink stores no checksums.",
    idsByPlace &&
      pairing.verdict.dropped.length > 0 &&
      "Whether the job sets uids. This plan has none, and Flink's getExecutionPlan() leaves them out: add them, or check the jar or its uploaded graph.",
  ].filter((line) => typeof line === 'string')
}

const COMPOSITE = /Pojo|Tuple|Row|Kryo|Avro|CaseClass/
