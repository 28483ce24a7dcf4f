import { truncateSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { deflateSync } from 'node:zlib'
import t from 'tap'
import { Random } from '../../src/core/random.js'
import { StreamExecutionEnvironment } from '../../src/index.js'
import { resolveSource } from '../../src/runtime/connectors/built-in.js'
import { type CsvOptions, fileSource } from '../../src/streaming/file-connectors.js'
import { all, folderWith } from '../code/support.js'

type Format = Parameters<typeof fileSource>[0]

const folder = folderWith(t)
const path = join(folder, 'input')

const utf16be = (text: string) => Buffer.from(text, 'utf16le').swap16()
const ENCODINGS: [string | undefined, (text: string) => Buffer][] = [
  [undefined, (text) => Buffer.from(text)],
  [undefined, (text) => Buffer.from(`\ufeff${text}`)],
  ['utf-16le', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['utf-16be', (text) => utf16be(`\ufeff${text}`)],
  ['utf-16', (text) => Buffer.from(text, 'utf16le')],
  ['utf-16be', utf16be],
]

async function open(format: Format, options: CsvOptions<unknown> = {}, from = path) {
  const source = await resolveSource(fileSource(format, from, options))
  const batches = (split: unknown, batchSize: number) =>
    source.read(split, { batchSize } as any) as Iterable<{ records: unknown[]; rest: unknown }>
  return { source, batches }
}

async function read(format: Format, content: string | Buffer, options: CsvOptions<unknown> = {}) {
  writeFileSync(path, content)
  const { source, batches } = await open(format, options)
  const splits = await source.createSplits(3)
  return splits.flatMap((split) => [...batches(split, 100)].flatMap(({ records }) => records))
}

t.test('however a file is saved, split and resumed, each record is read once', async (t) => {
  // U+0A0D and U+220A hold the bytes of line breaks and of a quote in UTF-16.
  const pieces = [
    'a',
    'word ',
    'é',
    '😀',
    '\u0a0d',
    '\u220a',
    ',',
    ';',
    '\t',
    '"',
    '""',
    '\n',
    '\r\n',
  ]
  for (let seed = 1; seed <= 54; seed++) {
    const random = new Random(seed)
    const pick = <T>(items: readonly T[]) => items[random.between(0, items.length - 1)]!
    const text = () => Array.from({ length: random.between(0, 12) }, () => pick(pieces)).join('')
    const format = (['text', 'jsonLines', 'csv'] as const)[seed % 3]!
    const [encoding, encode] = ENCODINGS[Math.floor(seed / 3) % 6]!
    const [newline, delimiter] = [pick(['\n', '\r\n', '\r']), pick([',', ';', '\t', '|'])]
    const rows = Array.from({ length: pick([1, 40, 1500]) }, (_, id) => ({
      id: String(id),
      text: text().repeat(random.next() < 0.002 ? 5000 : 1),
    }))
    const quoted = (field: string) => `"${field.replaceAll('"', '""')}"`
    const gap = () => (random.next() < 0.1 ? newline : '')
    const lines = {
      text: () => rows.map((row) => `${row.id} ${row.text.replace(/[\r\n]/g, '')}`),
      jsonLines: () => rows.map((row) => gap() + JSON.stringify(row)),
      csv: () => [
        `id${delimiter}text`,
        ...rows.map((r) => gap() + r.id + delimiter + quoted(r.text)),
      ],
    }[format]()
    writeFileSync(path, encode(lines.join(newline) + pick(['', newline])))

    const { source, batches } = await open(format, { encoding })
    const splits = await source.createSplits(random.between(1, 5))
    const records: unknown[] = []
    for (const split of splits) {
      for (let rest = split, done = false; !done; ) {
        done = true
        for (const batch of batches(structuredClone(rest), random.between(1, 200))) {
          records.push(...batch.records)
          rest = batch.rest
          done = random.next() > 0.2
          if (!done) break
        }
      }
    }
    const same = JSON.stringify(records) === JSON.stringify(format === 'text' ? lines : rows)
    t.ok(same, `seed ${seed}: ${format} in ${encoding ?? 'utf-8'}`)
    if (rows.length === 1500) t.ok(splits.length > 1, 'in several splits')
  }
})

t.test('a text file keeps its blank lines, and the other formats pass over them', async (t) => {
  t.strictSame(await read('text', 'a\n\n b \r\n'), ['a', '', ' b '])
  t.strictSame(await read('jsonLines', '\n1\n  \n\ufeff"two"\nnull'), [1, 'two', null])
  for (const format of ['text', 'jsonLines', 'csv'] as const)
    t.strictSame(await read(format, ''), [])
})

t.test('CSV as people and programs write it', async (t) => {
  const expected = [
    { name: 'Ada', note: 'a, b' },
    { name: 'Bo', note: '5" nail' },
  ]
  const files = {
    plain: 'name,note\nAda,"a, b"\nBo,5" nail\n',
    'blank rows': '\n,\nname,note\n \nAda,"a, b"\n,\nBo,"5"" nail"\n,\n',
    'semicolons, with commas in a value': 'name;note\r\nAda;a, b\r\nBo;5" nail',
    "Excel's sep line": 'sep=;\nname;note\nAda;a, b\nBo;5" nail',
    'spaces after delimiters': 'name, note\nAda, "a, b"\nBo,5" nail',
    'empty last columns': ' name ,note,,\nAda,"a, b",,\nBo,5" nail',
  }
  for (const [how, content] of Object.entries(files)) {
    t.strictSame(await read('csv', content), expected, how)
  }
  t.strictSame(await read('csv', `Report\n\n${files.plain}`, { skipRows: 1 }), expected)
  const headless = 'Ada\t"a, b"\nBo\t5" nail'
  t.strictSame(await read('csv', headless, { columns: ['name', 'note'] }), expected)
  t.strictSame(await read('csv', 'name\nAda\nBo'), [{ name: 'Ada' }, { name: 'Bo' }])
  t.strictSame(await read('csv', 'n\n1\n2', { parse: ({ n }) => Number(n) }), [1, 2])
  t.equal(JSON.stringify(await read('csv', '__proto__,b\n1,2')), '[{"__proto__":"1","b":"2"}]')
  const western = Buffer.from('price\n\x80 5 caf\xe9', 'latin1')
  t.strictSame(await read('csv', western, { encoding: 'windows-1252' }), [{ price: '€ 5 café' }])
})

t.test('whole numbers in JSON keep all their digits', async (t) => {
  const lines = [
    '{"id":1234567890123456789,"text":"1234567890123456789 \\" 12345678901234567"}',
    '[1234567890123456790, {"__proto__": -9007199254740992.0}, 9007199254740991, 1e21]',
    '0.12345678901234567890',
    '18446744073709551616',
  ]
  const [first, second, ...rest] = (await read('jsonLines', lines.join('\n'))) as any[]
  t.strictSame(first, { id: 1234567890123456789n, text: '1234567890123456789 " 12345678901234567' })
  t.strictSame(second.with(1, Object.entries(second[1])), [
    1234567890123456790n,
    [['__proto__', -(2n ** 53n)]],
    2 ** 53 - 1,
    1e21,
  ])
  t.strictSame(rest, [0.12345678901234568, 2n ** 64n])
})

t.test('an exponent does not round a whole number, and leaves a float a number', async (t) => {
  const values = {
    '1234567890123456789e0': 1234567890123456789n,
    '1.234567890123456788e18': 1234567890123456788n,
    '-0.1234567890123456787E+19': -1234567890123456787n,
    '12345678901234567860e-1': 1234567890123456786n,
    '1.23456789012345677e18': 1234567890123456770n,
    '1.2345678901234567e18': 1234567890123456700n,
    '9.007199254740992e15': 2n ** 53n,
    '1.00000000000000000001e25': 10n ** 25n + 10n ** 5n,
    '9.007199254740991e15': 2 ** 53 - 1,
    '6.02e23': 6.02e23,
    '6.020000000000000e+23': 6.02e23,
    '-1.5e17': -1.5e17,
    '1.7976931348623157e308': Number.MAX_VALUE,
    '9.9999999999999992e+22': 1e23,
    '1.2345678901234567895e18': 1234567890123456800,
    '1.2345678901234566e-18': 1.2345678901234566e-18,
  }
  t.strictSame(await read('jsonLines', Object.keys(values).join('\n')), Object.values(values))
})

t.test('files that were joined read like one', async (t) => {
  const rows = [
    { id: '1', name: 'Ada' },
    { id: '2', name: 'Bo' },
  ]
  for (const header of ['id,name', '\ufeff"id","name"', 'ID, Name']) {
    t.strictSame(await read('csv', `id,name\n1,Ada\n${header}\r\n2,Bo`), rows, header)
  }
  const titled = (row: string) => `sep=;\nStaff\nNo;Who\n${row}\n`
  const options = { skipRows: 2, columns: ['id', 'name'] }
  t.strictSame(await read('csv', titled('1;Ada') + titled('2;Bo'), options), rows)
  t.strictSame(await read('csv', 'id,name\nid,name\n1,Ada\n2,Bo'), rows)
  t.strictSame(await read('text', '\ufeffa\n\ufeffb\n'), ['a', 'b'])
  const words = await read('csv', 'word\na\nword', { columns: ['word'], skipRows: 1 })
  t.strictSame(words, [{ word: 'a' }, { word: 'word' }])
})

t.test('the title of a joined file is no record, wherever a split starts', async (t) => {
  const month = (title: string) => `${title}\n,\nname,amount\nAda,5\n`
  const options = { skipRows: 1 }
  const layout = { delimiters: [','], columns: ['name', 'amount'], top: ['Été, 1', 'name,amount'] }
  const fromHeader = async (content: string) => {
    writeFileSync(path, content)
    const { source, batches } = await open('csv', options)
    await source.createSplits(1)
    const end = Buffer.byteLength(content)
    const split = { version: 1, path, offset: Buffer.from(content).lastIndexOf('name'), end }
    return [...batches({ ...split, skip: 0, layout }, 10)].flatMap(({ records }) => records)
  }
  const [same, other] = [month('Été, 1').repeat(2), month('Été, 1') + month('Été, 2')]
  t.equal((await read('csv', same, options)).length, 2)
  t.strictSame(await fromHeader(same), [{ name: 'Ada', amount: '5' }])
  const message = /line 7: it repeats the header, and the row above it may be a record or another/
  await t.rejects(read('csv', other, options), { message })
  await t.rejects(fromHeader(other), { message })
})

t.test('a split of the first release counts a repeated header among its rows', async (t) => {
  writeFileSync(path, 'a,b\n1,2\na,b\n3,4\n5,6\n')
  const { source, batches } = await open('csv')
  await source.createSplits(1)
  const layout = { delimiters: [','], columns: ['a', 'b'] }
  const [batch] = batches({ version: 1, path, offset: 4, end: 20, skip: 3, layout }, 10)
  t.strictSame(batch?.records, [{ a: '5', b: '6' }])
})

t.test('a header that is only unusual is taken as one', async (t) => {
  const files = [
    'country,2020,2021\nDE,5,6\nFR,7,8',
    'name,amount\nAda,n/a\nBo,5',
    'name, amount\nAda,4\nBo,5',
    'name, city\nAda, London\nBo, Oslo',
    ',0,1\n0,5,6\n1,7,8',
    'Name,Status\nada,active\nbob jones,active',
    'name, city\nAda,London\nBo,Oslo',
    'key,value\nname,title\nid,code',
    'name,value\nname,title\ncity,Oslo',
  ]
  for (const content of files) t.equal((await read('csv', content)).length, 2, content)
  t.strictSame(await read('csv', '1,2\n3,4', { skipRows: 0 }), [{ 1: '3', 2: '4' }])
})

t.test('a row that cannot be read is named by file and line', async (t) => {
  const refuse = () => {
    throw new Error('not today')
  }
  const many = '1,"two\r\nlines"\r\n'.repeat(20_000)
  const cases: [Format, string | Buffer, RegExp, CsvOptions<unknown>?][] = [
    ['jsonLines', `${'{"a":1}\n\n'.repeat(20_000)}{"a":\n`, /line 40001: it is not valid JSON/],
    ['jsonLines', '\n\n1', /line 3: not today/, { parse: refuse }],
    ['csv', `a,b\r\n${many}1,2,3\r\n`, /line 40002: it has 3 fields instead of 2/],
    [
      'csv',
      utf16be(`a,b\r\n${many}1\r\n`),
      /line 40002: it has 1 field instead/,
      { encoding: 'utf-16be' },
    ],
    ['csv', 'a,b\n1,2\n3,"open\n4,5\n', /line 3: a quote is not closed/],
    ['csv', 'a,b\n1,"open\n2,"closed"\n', /line 2: a quote is not closed/],
    ['csv', 'a,b\n\n1,2', /line 3: not today/, { parse: refuse }],
    ['csv', 'a,a\n1,2', /line 1: the header has two columns called "a"/],
    ['csv', 'a,b;c\n1,2;3', /line 1: its delimiter could be "," or ";"/],
    ['csv', 'Report\na;b\n1;2', /line 1: it has one column.*skipRows/],
    ['csv', 'Report,\na,b\n1,2', /line 2: it has a value in column 2.*skipRows/],
    ['text', Buffer.from('a\nb\ncaf\xe9\n', 'latin1'), /line 3: it is not UTF-8.*windows-1252/],
    ['csv', 'Sales,March\nname,amount\nAda,5', /line 1: it looks like a title.*skipRows/],
    ['csv', 'Staff, by city\nname,city\nAda,Oslo', /line 1: it looks like a title/],
    ['csv', 'Exported,2026-03-14\nname,city\nAda,Oslo', /line 1: it looks like a title/],
    ['csv', 'Sales, March\nname,city,amount\nAda,Oslo,5', /line 2: it has 3 fields.*skipRows/],
    ['csv', 'Staff list,March\nname,city\nAda,Oslo', /line 1: it looks like a title/],
    ['csv', 'Staff,London office\nName,City\nAda,Oslo', /line 1: it looks like a title/],
    ['csv', 'Staff list, London\nfirstName, City\nAda, Oslo', /line 1: it looks like a title/],
    ['csv', 'Sales, March\nBy Ann, finance\nname,amount\nAda,5', /line 1: it looks like a title/],
    ['csv', 'Sales, March\nregion,2024\nEast,5', /line 1: it looks like a title/],
    ['csv', 'Sales,March\nname,amount', /line 1: it looks like a title/],
    ['csv', 'id,name,amount\n1,Ada,5\nid,name,total\n2,Bo,6', /line 3: .* with other names/],
    ['csv', 'Ada,5\nBo,6', /line 1: it looks like a record.*columns/],
    ['csv', 'a,b\n1,2\nb,a\n3,4', /line 3: it repeats the header .* another order/],
    ['csv', 'word\na\nword\nb', /line 3: it may be a record, or the header/],
    ['jsonLines', '1\n[1e999]', /line 2: 1e999 is too large/],
    ['text', deflateSync('a'), /line 1: it is not UTF-8.*compressed/],
    ['text', 'a \ufffd\r\nb\r\nc\0', /line 3: .* holds NUL.*encoding/],
    ['jsonLines', Buffer.from('1\n2', 'utf16le'), /line 1: it is not UTF-8.*utf-16le/],
    ['csv', Buffer.from('\ufeffa,b\n1,2', 'utf16le'), /line 1: it is not UTF-8.*utf-16le/],
    ['text', utf16be('\ufeffa\nb'), /line 1: it is not UTF-16LE/, { encoding: 'utf-16' }],
    ['text', '\ufeffcafé', /line 1: it is not WINDOWS-1252/, { encoding: 'latin1' }],
  ]
  for (const [format, content, reason, options] of cases) {
    const message = new RegExp(`^Cannot read .*input(, )?${reason.source}`)
    await t.rejects(read(format, content, options), { name: 'UnrecoverableError', message })
  }
})

t.test('a file that has shrunk since its splits were made is refused', async (t) => {
  writeFileSync(path, 'a\nb\nc\n')
  const { source, batches } = await open('text')
  const [split] = await source.createSplits(1)
  truncateSync(path, 2)
  t.throws(() => [...batches(split, 10)], /has become shorter/)
})

t.test('a job reads the visible files below a folder, in order', async (t) => {
  const files = { 'b.txt': '3', 'a/1.txt': '1\n2\n', '.hidden': 'x', _SUCCESS: 'y', empty: '' }
  const env = StreamExecutionEnvironment.createLocalEnvironment()
  t.strictSame(await all(env.readTextFile(folderWith(t, files)).executeAndCollect()), [
    '1',
    '2',
    '3',
  ])
})

t.test('a folder without a file to read fails the job', async (t) => {
  const from = (files: Record<string, string>) => {
    const env = StreamExecutionEnvironment.createLocalEnvironment()
    return all(env.readTextFile(folderWith(t, files)).executeAndCollect())
  }
  await t.rejects(from({}), /the folder has no file to read/)
  await t.rejects(from({ 'a/_march.csv': '1' }), /no file to read.* such as _march.csv/)
})

t.test('a missing file fails the job, although it has a restart strategy', async (t) => {
  const env = StreamExecutionEnvironment.createLocalEnvironment().enableCheckpointing(1000)
  env.readCsvFile(join(folder, 'absent.csv')).print()
  await t.rejects(env.execute(), /Cannot read .*absent.csv: there is no such file/)
})

t.test('bad options are refused when the job is defined', async (t) => {
  const env = StreamExecutionEnvironment.createLocalEnvironment()
  t.throws(() => env.readTextFile(undefined as any), /path to read must be some text/)
  t.throws(() => env.readTextFile('s3://bucket/key'), /s3:\/\/ is unsupported/)
  t.throws(() => env.readTextFile('a', { encoding: 'klingon' }), /no encoding "klingon"/)
  t.throws(() => env.readCsvFile('a', { delimiter: '::' }), /one ASCII character/)
  t.throws(() => env.readCsvFile('a', { columns: ['a', 'a'] }), /different names/)
})
