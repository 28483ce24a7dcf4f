import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { at } from '../src/core/errors.js'
import { scratchFolder } from '../test/flink/support.js'
import { repoPath } from '../test/support/recordings.js'
import { runFlinklet } from './lab.js'
import { median, timed } from './measure.js'
import { growth } from './report.js'
import type { Scenario } from './scenario.js'

const KEYED_COUNT = repoPath('bench/jobs/keyed-count.ts')
const KEYS = 1000

interface CountRun {
  readonly ms: number
  /** How many times a key reached or passed its total. */
  readonly complete: number
  readonly peakBytes: number
}

function countRuns(printed: string): CountRun[] {
  const runs: CountRun[] = (printed.match(/^\{.*$/gm) ?? []).map((line) => JSON.parse(line))
  for (const { complete } of runs) assert.equal(complete, KEYS)
  return runs
}

export const count: Scenario = {
  name: 'count',
  method:
    "30 million numbers become pairs, are keyed into 1,000 keys and summed, with a checkpoint every second. Both run it in one process, Flink in its MiniCluster. By the job's net runtime; median of 3 runs after 1.",
  async run(lab) {
    const records = 30e6
    const args = Array(4).fill(String(records))
    const figures = await lab.both(async (side) => {
      const printed = await (side === 'flink'
        ? lab.runJava(['count', ...args])
        : runFlinklet(['run', KEYED_COUNT, '--', ...args]))
      const [, ...warm] = countRuns(printed)
      return (records * 1000) / median(warm.map(({ ms }) => ms))
    })
    return [{ work: 'Keyed running count, parallelism 1', unit: 'per second', goal: 1, ...figures }]
  },
}

export const input: Scenario = {
  name: 'input',
  method:
    "The keyed count of 10 and then 100 million records, three times over after a run to warm up. Time is the median, and memory the process's peak after each of the first pair.",
  async run() {
    const sizes = [10e6, 10e6, 100e6, 10e6, 100e6, 10e6, 100e6].map(String)
    const runs = countRuns(await runFlinklet(['run', KEYED_COUNT, '--', ...sizes]))
    const [small, large] = [at(runs, 1), at(runs, 2)]
    const msOf = (...indexes: number[]): number => median(indexes.map((n) => at(runs, n).ms))
    return [
      {
        work: 'Ten times the input: time',
        limit: 12,
        ...growth(msOf(1, 3, 5), msOf(2, 4, 6), 'ms'),
      },
      {
        work: 'Ten times the input: memory',
        limit: 1.2,
        ...growth(small.peakBytes, large.peakBytes, 'bytes'),
      },
    ]
  },
}

export const sessions: Scenario = {
  name: 'sessions',
  method:
    "200,000 session windows of one key, oldest first and then newest first, after a run to warm up. By the job's net runtime.",
  async run() {
    const job = repoPath('bench/jobs/sessions.ts')
    const printed = await runFlinklet(['run', job, '--', 'oldest', 'oldest', 'newest'])
    const runs: { ms: number; missing: number }[] = (printed.match(/^\{.*$/gm) ?? []).map((line) =>
      JSON.parse(line),
    )
    for (const { missing } of runs) assert.equal(missing, 0)
    const figures = growth(at(runs, 1).ms, at(runs, 2).ms, 'ms')
    return [{ work: 'Sessions newest first: time', limit: 2, ...figures }]
  },
}

/** Lines of made-up words, of which a few are common and most are rare, and the count of each. */
function prose(bytes: number): { text: string; counts: Map<string, number> } {
  const VOCABULARY = 20_000
  const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2
  const counts = new Map<string, number>()
  let text = ''
  for (let index = 1; text.length < bytes; index++) {
    const rank = Math.floor(VOCABULARY ** ((index * GOLDEN_RATIO) % 1))
    const word = `${rank}1`.replace(/\d/g, (digit) => 'etaoinshrd'.charAt(Number(digit)))
    counts.set(word, (counts.get(word) ?? 0) + 1)
    text += word + (index % 12 === 0 ? '.\n' : ' ')
  }
  return { text, counts }
}

export const words: Scenario = {
  name: 'words',
  method:
    '`flinklet run examples/word-count.ts`, which also compiles the job, against the same job compiled beforehand in a MiniCluster. From starting the process to its exit, with every count checked. The sides take turns; median of 7 runs after 1.',
  async run(lab) {
    const file = join(scratchFolder(), 'words.txt')
    const { text, counts } = prose(1e6)
    writeFileSync(file, text)
    const expected = Array.from(counts, ([word, count]) => `${word}\t${count}`).sort()
    const figures = await lab.inTurns({ warmUp: 1, measured: 7 }, async (side) => {
      let printed = ''
      const ms = await timed(async () => {
        printed = await (side === 'flink'
          ? lab.runJava(['words', file])
          : runFlinklet(['run', repoPath('examples/word-count.ts'), '--', file]))
      })
      assert.deepEqual(printed.match(/^\w+\t\d+$/gm)?.sort(), expected)
      return ms
    })
    return [{ work: 'Word count of 1 MB, whole process', unit: 'ms', goal: 10, ...figures }]
  },
}
