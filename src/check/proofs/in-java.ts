import type { OperatorFacts } from '../../checkpoint/rehearsal-facts.js'
import type { SerializedThrowable } from '../../core/errors.js'
import { count } from '../../core/words.js'
import type { Finding, Findings } from '../findings.js'
import { damagedFile } from '../foretold.js'
import type { Denial, Outcome, Rehearsal } from '../java/rehearsal.js'
import { RemoteFileError, type RemoteFiles } from '../java/remote-files.js'
import { type Check, type JobOperator, operatorLabel, type StatefulOperator } from '../pairing.js'
import { handlesOf, isInFlight } from '../snapshot/describe.js'
import { filesOf } from '../snapshot/state-files.js'
import { limitOf, notRehearsed } from './judge.js'
import { exceptionOf, STAGING } from './judge-state.js'
import type { Evidence } from './trial.js'

export interface JavaProof extends Check {
  readonly rehearsal: Rehearsal
  readonly remote: RemoteFiles
}

const DENIAL_WORDS: Record<Denial['kind'], string> = {
  network: 'reach',
  processes: 'start',
  writes: 'write to',
}

/** "tried to reach db:5432", and the flag that would let it. */
export function describeDenials(denials: readonly Denial[]): { tried: string; flag: string } {
  const attempts = denials.map(({ kind, target }) => `${DENIAL_WORDS[kind]} ${target}`)
  const kinds = new Set(denials.map(({ kind }) => kind))
  return { tried: `tried to ${attempts.join(' and to ')}`, flag: `--allow ${[...kinds].join(',')}` }
}

/** Restores one operator on the user's Flink. Returns nothing if that shows no facts. */
export async function rehearse(
  operator: StatefulOperator,
  proof: JavaProof,
): Promise<Evidence | undefined> {
  const { rehearsal, findings } = proof
  findings.unproven.push(...unreadKinds(operator))
  const outcome = await restore(operator, proof)
  const denials = rehearsal.denialsOf(operator.id)
  const hindered = denials.length > 0
  if (hindered) findings.unproven.push(denied(operator, denials))
  if (!outcome) return undefined
  if ('facts' in outcome) return { ...outcome, hindered, maxHeapBytes: rehearsal.maxHeapBytes }
  if ('silence' in outcome) {
    if (!hindered) judgeSilence(operator, outcome, findings)
  } else if (!judgeUnreadableJob(operator, outcome.failure, proof))
    findings.unproven.push(notRehearsed(operator, exceptionOf(outcome.failure), STAGING))
  return undefined
}

/** Whether the failure is the job's own: its functions cannot be deserialized. It is told once. */
export function judgeUnreadableJob(
  operator: JobOperator,
  failure: SerializedThrowable,
  { rehearsal, findings }: JavaProof,
): boolean {
  const isOwn = rehearsal.denialsOf('main').length === 0 && !limitOf(failure, { operator })
  if (!isOwn || !failure.className.endsWith('Job$Unreadable')) return false
  const exception = exceptionOf(failure)
  if (
    !findings.faults.some((told) => told.operatorIds.length === 0 && told.exception === exception)
  )
    findings.faults.push({
      kind: 'operator-fails',
      operatorIds: [],
      message:
        "One of the job's functions cannot be deserialized away from its main. The job will fail.",
      exception,
      fix: 'Mend its readObject or its static initializer. A cluster has none of the static fields that main sets.',
    })
  return true
}

async function restore(
  operator: StatefulOperator,
  { pairing, files, rehearsal, remote, findings }: JavaProof,
): Promise<Outcome<OperatorFacts> | undefined> {
  const { id, state, node, parallelism, maxParallelism } = operator
  const absent = files(state).unseen - remote.filesToCopy(state).length
  if (
    absent > 0 &&
    pairing.found.folder.scheme === 'file' &&
    filesOf(state).some(({ relative }) => relative)
  ) {
    const problem = `${count(absent, 'state file')} of ${operatorLabel(operator)} should lie beside _metadata in ${pairing.found.folder.local}, and cannot be found`
    findings.faults.push(damagedFile([id], problem))
    return undefined
  }
  if (absent > 0) {
    const why = `${count(absent, 'state file')} that _metadata names cannot be found here`
    findings.unproven.push(notRehearsed(operator, why, 'Give the whole snapshot, or its own URI.'))
    return undefined
  }
  const request = { type: 'restore', operatorId: id, parallelism, maxParallelism }
  try {
    return await remote.withFiles(pairing.found, state, () =>
      rehearsal.ask<OperatorFacts>(request, state, node.type),
    )
  } catch (error) {
    if (!(error instanceof RemoteFileError)) throw error
    const fix = 'Give this Flink the plugin and the credentials of the cluster.'
    if (error.isDamage) findings.faults.push(damagedFile([id], error.message))
    else findings.unproven.push(notRehearsed(operator, error.message, fix))
    return undefined
  }
}

function denied(operator: StatefulOperator, denials: readonly Denial[]): Finding {
  const { tried, flag } = describeDenials(denials)
  return {
    kind: 'denied',
    operatorIds: [operator.id],
    message: `${operatorLabel(operator)} ${tried}, which a rehearsal denies.`,
    fix: `If that is harmless here, permit it with ${flag}. Or let it wait for the first record.`,
  }
}

export function judgeSilence(
  operator: JobOperator,
  { silence, step, waitedMs }: Extract<Outcome<unknown>, { silence: unknown }>,
  findings: Findings,
): void {
  const { exit, lastWords } = silence
  const when = step === 'open' ? 'while it was initialized or opened' : `during its ${step}`
  if (exit && !exit.signal && step !== 'read')
    findings.faults.push({
      kind: 'operator-fails',
      operatorIds: [operator.id],
      message: `${operatorLabel(operator)} called System.exit(${exit.code}) ${when}, which ends its TaskManager.${lastWords}`,
      fix: 'Mend what it exits on. If it needs something that only the cluster has, give this check the same.',
    })
  else if (exit)
    findings.unproven.push(notRehearsed(operator, `${when}, t${silence.message.slice(1)}`, STAGING))
  else {
    const why = `it hung for ${waitedMs / 1000} s ${when}`
    findings.unproven.push(notRehearsed(operator, why, 'If it is only slow, raise --timeout.'))
  }
}

/** What only a running task reads. */
function unreadKinds(operator: StatefulOperator): Finding[] {
  const handles = handlesOf(operator.state)
  const finding = (what: string, fix: string): Finding => ({
    kind: 'state-opaque',
    operatorIds: [operator.id],
    message: `${operatorLabel(operator)} has ${what}, which only a running task reads.`,
    fix,
  })
  return [
    handles.some(isInFlight) &&
      finding('in-flight records', 'Check a savepoint, which has no in-flight data.'),
    handles.some(({ kind }) => kind === 'rawOperator') && finding('raw state', STAGING),
  ].filter((one) => one !== false)
}
