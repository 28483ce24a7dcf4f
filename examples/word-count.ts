// Counts the words of a text file, or of all the files in a folder, and prints the commonest first.
//
//   flinklet run examples/word-count.ts -- FILE [ENCODING]
import { StreamExecutionEnvironment } from 'flinklet'

const WORD = /\p{L}[\p{L}\p{M}]*/gu
/** Event time reaches this when the input ends. */
const END_OF_TIME = Number.MAX_SAFE_INTEGER

const [input, encoding] = process.argv.slice(2)
if (input === undefined) {
  console.error('Usage: flinklet run examples/word-count.ts -- FILE [ENCODING]')
  process.exit(2)
}

const env = StreamExecutionEnvironment.getExecutionEnvironment()
env.enableCheckpointing(1_000)

// `sum` would emit a running count for every word read. This emits each total once.
const totals = env
  .readTextFile(input, { encoding })
  .uid('lines')
  .flatMap((line) => line.normalize().toLowerCase().match(WORD) ?? [])
  .keyBy((word) => word)
  .process<{ word: string; count: number }>({
    states: { count: { kind: 'value', accepts: Number.isInteger } },
    processElement(_word, context) {
      const count = context.valueState<number>('count')
      const before = count.value() ?? 0
      if (before === 0) context.registerEventTimeTimer(END_OF_TIME)
      count.update(before + 1)
    },
    onTimer(_time, context, out) {
      out.collect({ word: context.key, count: context.valueState<number>('count').value() ?? 0 })
    },
  })
  .name('Count')
  .uid('counts')

const rows = []
for await (const row of totals.executeAndCollect('word count')) rows.push(row)
rows.sort((a, b) => b.count - a.count || (a.word < b.word ? -1 : 1))
process.stdout.write(rows.map(({ word, count }) => `${word}\t${count}\n`).join(''))
