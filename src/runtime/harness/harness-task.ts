import { keyGroupRange } from '../../checkpoint/key-groups.js'
import { at, InvalidInputError } from '../../core/errors.js'
import type { OperatorId } from '../../core/ids.js'
import { Accumulators } from '../accumulators.js'
import { ClientOutput } from '../client-output.js'
import type { RuntimeClock } from '../clock.js'
import { InputTime } from '../exchange/input-time.js'
import { selectorFunction } from '../exchange/record-writer.js'
import type { EdgeLayout, NodeLayout } from '../layout.js'
import { createBehaviour } from '../operators/behaviours.js'
import { Operator, type TaskServices } from '../operators/operator.js'
import type { Output } from '../operators/outputs.js'
import type { LoadedHandle } from '../protocol.js'
import { HeapBackend } from '../state/heap-backend.js'
import { keyIdOf } from '../state/keys.js'
import { assignState, emptyState } from '../state/restored-state.js'
import { Mailbox } from '../tasks/mailbox.js'
import { OperatorChain } from '../tasks/operator-chain.js'
import { Turns } from '../tasks/turns.js'
import type { Definition } from './definition.js'

export type OperatorStates = ReadonlyMap<OperatorId, readonly LoadedHandle[]>

interface HarnessOptions {
  readonly definition: Definition
  readonly clock: RuntimeClock
  readonly attemptNumber: number
  readonly restored: OperatorStates | undefined
  /** The main output has no tag. */
  emitted(tag: string | undefined, value: unknown, timestamp: number | undefined): void
}

export interface HarnessTask {
  readonly chain: OperatorChain
  readonly mailbox: Mailbox
  readonly inputs: readonly (Operator | undefined)[]
  readonly output: Operator
}

const ONE_SUBTASK = { parallelism: 1, maxParallelism: 128 }

/** One subtask of each operator, all in one chain, whatever edges lie between them. */
export function createHarnessTask(options: HarnessOptions): HarnessTask {
  const { definition, clock, restored, emitted } = options
  const { nodes, inputs, output } = definition
  if ([...(restored?.keys() ?? [])].some((id) => !nodes.some((node) => node.operatorId === id))) {
    throw new InvalidInputError(
      'The snapshot has the state of an operator that this harness lacks. Give the operator the same uid in both.',
    )
  }
  const mailbox = new Mailbox(new Turns(), clock)
  const services = createServices(options, mailbox.signal)
  const operators = nodes.map((node, position) => createOperator(options, services, node, position))
  const operatorOf = (node: NodeLayout): Operator => at(operators, nodes.indexOf(node))
  for (const node of nodes) {
    const operator = operatorOf(node)
    const time = new InputTime(operator)
    for (const edge of node.inputs) {
      operatorOf(edge.from).outputs.add(directEdge(edge, operator, time), edge.tag)
    }
    operator.outputs.onSideOutput = emitted
  }
  const end = operatorOf(output)
  end.behaviour = { process: (record) => emitted(undefined, record, end.timestamp) }
  return {
    chain: new OperatorChain({ operators, writers: [], services, mailbox }),
    mailbox,
    inputs: inputs.map((node) => node && operatorOf(node)),
    output: end,
  }
}

function createServices({ clock, restored }: HarnessOptions, signal: AbortSignal): TaskServices {
  return {
    batch: false,
    checkpointing: true,
    restoredCheckpointId: restored && 1,
    restoredFromStop: false,
    memoryBytes: Number.POSITIVE_INFINITY,
    clock,
    signal,
    accumulators: new Accumulators(),
    client: new ClientOutput(() => {}, { branches: 1 }),
    wake() {},
    unsettled: new Set(),
    lateRecords: undefined,
    burst: 1024,
    emitting: false,
    failure: undefined,
  }
}

function createOperator(
  { restored, attemptNumber }: HarnessOptions,
  task: TaskServices,
  node: NodeLayout,
  position: number,
): Operator {
  const { operatorId } = node
  const operatorName = node.plan.type
  const handles = restored?.get(operatorId)
  const subtasks = handles && [{ index: 0, finished: false, handles }]
  const state = subtasks && { parallelism: 1, fullyFinished: false, subtasks }
  const initial = state ? at(assignState(state, { operatorName, ...ONE_SUBTASK }), 0) : emptyState()
  const keyGroups = keyGroupRange(ONE_SUBTASK.maxParallelism, 1, 0)
  const backend = new HeapBackend({ operatorName, initial, keyGroups })
  const jobId = '0'.repeat(32)
  const info = { jobId, operatorName, operatorId, subtaskIndex: 0, parallelism: 1, attemptNumber }
  const operator = new Operator({ info, task, backend, position })
  operator.behaviour = createBehaviour(operator, node)
  return operator
}

function directEdge({ keySelector, input }: EdgeLayout, to: Operator, time: InputTime): Output {
  const select = keySelector === undefined ? undefined : selectorFunction(keySelector)
  const owner = `operator "${to.info.operatorName}"`
  const channel = time.addChannel(input)
  const record: Output['record'] = (value, timestamp) =>
    to.record(value, timestamp, select && keyIdOf(select(value), owner), input)
  return {
    record,
    records(values) {
      for (const value of values) record(value, undefined)
    },
    watermark: (watermark) => channel.watermark(watermark),
    setIdle: (idle) => channel.setIdle(idle),
  }
}
