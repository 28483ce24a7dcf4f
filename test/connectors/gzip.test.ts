import { appendFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import t from 'tap'
import { TextFile } from '../../src/runtime/connectors/files/text-file.js'
import { folderWith } from '../code/support.js'
import { collect, failureOf, localEnv, range, tap, until } from '../runtime/support.js'

const lines = (from: number, to: number) => `${range(from, to).join('\n')}\n`
const ascending = (records: unknown[]) => records.map(Number).sort((a, b) => a - b)

t.test('gzipped files read like plain ones, whatever their names', async (t) => {
  const folder = folderWith(t, { 'a.csv': 'id;name\n1;Ann\n' })
  writeFileSync(join(folder, 'b.CSV.GZ'), gzipSync('\ufeffid,name\r\n2,"Bo\r\nb"\r\n'))
  const joined = [gzipSync('id,name\n3,Cy\n'), gzipSync('id,name\n4,Di'), Buffer.alloc(9)]
  writeFileSync(join(folder, 'c'), Buffer.concat(joined))
  writeFileSync(join(folder, 'd.gz'), gzipSync(''))
  t.strictSame(
    await collect(localEnv().readCsvFile(folder, { parse: ({ id, name }) => `${id} ${name}` })),
    ['1 Ann', '2 Bo\r\nb', '3 Cy', '4 Di'],
  )
})

t.test('many files are read whole, and a subtask has one unpacked at a time', async (t) => {
  const unpacked = new Set<TextFile>()
  let most = 0
  const { inflate, close } = TextFile.prototype
  t.capture(TextFile.prototype, 'inflate', async function (this: TextFile, signal) {
    await inflate.call(this, signal)
    most = Math.max(most, unpacked.add(this).size)
  })
  t.capture(TextFile.prototype, 'close', function (this: TextFile) {
    unpacked.delete(this)
    close.call(this)
  })
  const folder = folderWith(t)
  for (const n of range(1, 103)) writeFileSync(join(folder, `${n}.gz`), gzipSync(`${n}\n`))
  t.strictSame(ascending(await collect(localEnv(2).readTextFile(folder))), range(1, 103))
  t.ok(most === 1 || most === 2, `${most} at once`)
  t.equal(unpacked.size, 0)
})

t.test('a damaged file, and a bad row in a whole one, are named', async (t) => {
  const path = join(folderWith(t), 'in.gz')
  const whole = gzipSync(lines(1, 9999))
  const cases = [
    [whole.subarray(0, -5), /in\.gz: its gzip data is cut short or damaged/],
    [whole.with(-6, 255 - whole.at(-6)!), /damaged \(incorrect data check/],
    [Buffer.concat([whole, Buffer.from('10000\n')]), /damaged/],
    [Buffer.concat([whole, Buffer.alloc(3), whole]), /damaged/],
    [gzipSync('1\n2\n{\n'), /in\.gz, line 3: it is not valid JSON/],
  ] as const
  for (const [content, message] of cases) {
    writeFileSync(path, content)
    t.match(await failureOf(collect(localEnv().readJsonLines(path))), { message })
  }
})

t.test('a small file that would fill the disk is refused', async (t) => {
  const path = join(folderWith(t), 'in.gz')
  const part = gzipSync(Buffer.alloc(2 ** 24, '\n'))
  writeFileSync(path, Buffer.concat(Array(64).fill(part)))
  const message = /in\.gz: it unpacks to more than 512 MB, and to more than 200 times its size/
  t.match(await failureOf(collect(localEnv().readTextFile(path))), { message })
})

t.test(
  'a restore goes on within the file, reads what was added, and refuses another',
  async (t) => {
    const path = join(folderWith(t), 'in.gz')
    const pause = new Int32Array(new SharedArrayBuffer(4))
    writeFileSync(path, gzipSync(lines(1, 30_000)))
    const env = localEnv(2)
    const input = env.readTextFile(path).uid('in')
    const before = tap(input.filter(() => Atomics.wait(pause, 0, 0, 2)))
    const job = await env.executeAsync()
    await until(() => before.length > 0)
    const savepoint = { path: await job.stop({ targetDirectory: folderWith(t) }) }
    const rest = () =>
      collect(localEnv(3).setSavepointRestoreSettings(savepoint).readTextFile(path).uid('in'))

    appendFileSync(path, gzipSync(lines(30_001, 30_100)))
    t.equal(String(ascending([...before, ...(await rest())])), String(range(1, 30_100)))
    writeFileSync(path, gzipSync(lines(0, 30_100)))
    t.match(await failureOf(rest()), { message: /it has changed since the job began/ })
  },
)
