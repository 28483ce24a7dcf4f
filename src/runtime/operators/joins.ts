import { copyRecord } from '../../streaming/data/copy.js'
import type { IntervalJoinDescriptor, OperatorDescriptor } from '../../streaming/program.js'
import { selectorFunction } from '../exchange/record-writer.js'
import type { Pane } from '../state/backend.js'
import type { KeyId } from '../state/keys.js'
import type { Behaviour } from './behaviour.js'
import { createCollector, createContext, emitAll, misuse } from './context.js'
import { HeldTime } from './held-time.js'
import type { Operator } from './operator.js'
import { TimerService } from './timer-service.js'
import { turnAway } from './windows.js'

/** Flink's names for them. */
export const JOIN_BUFFERS = ['LEFT_BUFFER', 'RIGHT_BUFFER'] as const
export const JOIN_BUFFER_TYPE = 'LIST'

const WAY_OUT = 'sideOutputLeftLateData and sideOutputRightLateData on the join'

/** Makes the `JoinRecord`s of one side of a window join. */
export function markingSide(
  operator: Operator,
  { side, key }: Extract<OperatorDescriptor, { kind: 'joinSide' }>,
): Behaviour {
  const keyOf = selectorFunction(key)
  return { process: (record) => operator.emit([keyOf(record), side, record]) }
}

type Timed = readonly [record: unknown, time: number]

/** One side's records of the current key: a pane for each timestamp. */
interface JoinBuffer {
  /** From a record's timestamp, to those of its partners. */
  readonly reach: readonly [earliest: number, latest: number]
  add(record: unknown, time: number): void
  between(from: number, to: number): Iterable<Timed>
  /** When the records of this timestamp go. */
  expiry(time: number): number
  dropExpired(now: number): void
}

function joinBuffer(operator: Operator, name: string, reach: JoinBuffer['reach']): JoinBuffer {
  const state = { name, type: JOIN_BUFFER_TYPE }
  const panes = operator.state.backend.panes(state)
  const bags = operator.state.backend.bags(state)
  const key = (): KeyId => operator.key as KeyId
  // One later than in Flink, where a record at the watermark is not late and yet misses its partner.
  const expiry = (time: number): number => time + Math.max(0, reach[1]) + 1
  return {
    reach,
    expiry,
    add(record, time) {
      const found = panes.from(key(), time)
      const pane = found?.end === time ? found : { start: time, end: time, value: bags.create() }
      bags.add(key(), pane.value, record)
      if (pane === found) panes.update(key(), pane)
      else panes.add(key(), pane)
    },
    *between(from, to) {
      let pane = panes.from(key(), from)
      for (; pane && pane.end <= to; pane = panes.from(key(), pane.end + 1)) {
        for (const record of bags.read(key(), pane.value)) yield [record, pane.end]
      }
    },
    dropExpired(now) {
      const first = (): Pane | undefined => panes.from(key(), Number.NEGATIVE_INFINITY)
      for (let pane = first(); pane && expiry(pane.end) <= now; pane = first()) {
        bags.drop(key(), pane.value)
        panes.delete(key(), pane)
      }
    },
  }
}

/** Flink's rules: a pair is made when its second record comes, and one behind the watermark is late. */
export function intervalJoining(
  operator: Operator,
  descriptor: IntervalJoinDescriptor,
  bounded: boolean,
): Behaviour {
  const { lowerBoundMs, upperBoundMs, leftLateDataTag, rightLateDataTag } = descriptor
  const told = leftLateDataTag !== undefined || rightLateDataTag !== undefined
  const held = bounded && !told ? new HeldTime(operator, WAY_OUT) : undefined
  const timers = new TimerService(operator)
  const left = joinBuffer(operator, JOIN_BUFFERS[0], [lowerBoundMs, upperBoundMs])
  const right = joinBuffer(operator, JOIN_BUFFERS[1], [-upperBoundMs, -lowerBoundMs])
  const pair = pairing(operator, descriptor)
  operator.task.lateRecords = 0
  return {
    process(record, input) {
      const time = timestampOf(operator)
      held?.admit(time, time + 2)
      if (time < operator.currentWatermark) {
        const tag = input === 0 ? leftLateDataTag : rightLateDataTag
        if (bounded && tag === undefined) {
          throw misuse(
            operator,
            `got a late record, and has no side output for its side. Call both ${WAY_OUT}, or neither.`,
          )
        }
        return turnAway(operator, record, tag)
      }
      const [own, other] = input === 0 ? [left, right] : [right, left]
      for (const partner of other.between(time + own.reach[0], time + own.reach[1])) {
        if (input === 0) pair([record, time], partner)
        else pair(partner, [record, time])
      }
      own.add(record, time)
      timers.queues.EVENT_TIME.add(operator.key as KeyId, own.expiry(time))
      held?.countEntry()
    },
    ...timers.behaviour((now) => {
      left.dropExpired(now)
      right.dropExpired(now)
    }),
    ...(held && { holdBack: (watermark) => held.holdBack(watermark) }),
  }
}

function timestampOf(operator: Operator): number {
  if (operator.timestamp !== undefined) return Math.floor(operator.timestamp)
  throw misuse(
    operator,
    'joins in event time, but got a record without a timestamp. Call assignTimestampsAndWatermarks on both streams, before keyBy.',
  )
}

function pairing(
  operator: Operator,
  { process }: IntervalJoinDescriptor,
): (left: Timed, right: Timed) => void {
  const context = Object.assign(createContext(operator), { leftTimestamp: 0, rightTimestamp: 0 })
  const out = createCollector(operator)
  return ([left, leftTimestamp], [right, rightTimestamp]) => {
    context.leftTimestamp = leftTimestamp
    context.rightTimestamp = rightTimestamp
    operator.timestamp = Math.max(leftTimestamp, rightTimestamp)
    emitAll(operator, process(copyRecord(left), copyRecord(right), context, out))
  }
}
