import t from 'tap'
import {
  fileSink,
  outputTag,
  StreamExecutionEnvironment,
  TumblingEventTimeWindows,
} from '../../src/index.js'
import type { JobSubmission } from '../../src/streaming/job-client.js'
import { outlineOf } from '../../src/workers/first-run.js'

async function outline(mode: 'STREAMING' | 'BATCH') {
  let digests: string[] = []
  class Capturing extends StreamExecutionEnvironment {
    protected override async deploy(submission: JobSubmission): Promise<never> {
      digests = outlineOf(submission).map(([, digest]) => digest)
      throw new Error('captured')
    }
  }
  const env = new Capturing({}).setParallelism(2).setRuntimeMode(mode)
  const late = outputTag<string>('late')
  const lines = env
    .readTextFile('in')
    .uid('lines')
    .map((line) => line)
    .setParallelism(3)
    .rebalance()
    .assignTimestampsAndWatermarks({ timestamp: () => 1 })
  lines.sinkTo(fileSink('out')).uid('files')
  const windows = lines
    .keyBy((line) => line)
    .window(TumblingEventTimeWindows.of(5))
    .sideOutputLateData(late)
    .reduce((first) => first)
  windows.getSideOutput(late).print()
  const numbers = env.fromSequence(1, 2).keyBy((n) => n)
  const sums = numbers.sum().slotSharingGroup('sums').setMaxParallelism(8)
  sums
    .connect(windows)
    .map(String, String)
    .disableChaining()
    .addSink(() => {})
  await env.executeAsync().catch(() => {})
  return digests.join(' ')
}

// A server compares these before it resumes a stored job. Release 0.1.0 made them.
t.test('a module has the outline that the first release stored for it', async (t) => {
  t.equal(
    await outline('STREAMING'),
    '39Gw/BS51ev0 vucHBYfBkBZu z+EoRuE0o5HU qQK/kum8JHNp 2YmaQYmIA2yd DCMXhXzlDjIK DD5q+5NtvClv C4o8WFqrzxBV a+P3/8iUS9dk 1BB1CMvNWwK1 A/V7GCJ87ee8',
  )
  t.equal(
    await outline('BATCH'),
    '8lQt2+Za+YFa vucHBYfBkBZu hh0rLqJhocVm olYUvV1/wwHe LNJcvSzsUiL0 2HBE/QZW//SB nuS6rgIc18dl BUQMk08i654H ytbHXNyHw3Y6 BBTEiATzk8bM YVuGbgHHTU6U',
  )
})
