import { Readable } from 'node:stream'
import { buffer } from 'node:stream/consumers'
import { isDeepStrictEqual } from 'node:util'
import fc from 'fast-check'
import t from 'tap'
import { FormData, Response } from 'undici'
import { splitPlainForm } from '../../src/routes/plain-form.js'
import { receiveForm } from '../../src/routes/receive-form.js'
import { HeldFile, MAX_HELD_BYTES } from '../../src/storage/jar-store.js'
import { FORM_HEADERS, formOf } from '../support/uploads.js'

const PLAIN = FORM_HEADERS['content-type']
/** The same boundary, spelt so that only busboy reads it. */
const QUOTED = 'multipart/form-data; boundary="edge"'

const store = {
  receive: async (name: string, part: AsyncIterable<Buffer>) =>
    new HeldFile(name, await buffer(part)),
  discard() {},
}

async function read(chunks: Buffer[], type: string) {
  const source = { body: Readable.from(chunks), headers: { 'content-type': type }, store }
  const { request, files } = await receiveForm({ ...source, maxBytes: 1e6 })
  return { request, files: files.map(({ name, content }) => [name, content.toString('latin1')]) }
}

const AS_NETTY = Buffer.from(
  [
    '--edge',
    'content-disposition: form-data; name="request"',
    'content-length: 2',
    'content-type: text/plain; charset=UTF-8',
    '',
    '{}',
    '--edge',
    'content-disposition: form-data; name="file_0"; filename="flink-executionPlan123.bin"',
    'content-length: 3',
    'content-type: application/octet-stream',
    'content-transfer-encoding: binary',
    '',
    'abc',
    '--edge--',
    '',
  ].join('\r\n'),
)

t.test('the forms of usual clients are plain', async (t) => {
  const names = (bytes: Buffer, type: string) =>
    splitPlainForm(bytes, type)?.map(({ name, fileName }) => fileName ?? name)
  t.strictSame(names(AS_NETTY, PLAIN), ['request', 'flink-executionPlan123.bin'])
  t.equal(names(AS_NETTY, QUOTED), undefined)
  const form = new FormData()
  form.append('request', '{}')
  form.append('jarfile', new Blob(['abc']), 'app-1.0.jar')
  const sent = new Response(form)
  const bytes = Buffer.from(await sent.arrayBuffer())
  t.strictSame(names(bytes, sent.headers.get('content-type')!), ['request', 'app-1.0.jar'])
})

t.test('whatever is taken for plain reads as busboy reads it', async (t) => {
  const piece = fc.constantFrom(
    ...['', '\r\n', '\r', '\n', '-', '--', '--edge', '\r\n--edge', '\r\n--edge--', '\r\n\r\n'],
    ...['"', ';', ' ', 'a', '.', '/', '\\', '%41', '\0', '\xff', '\xc3\xa9', '\xef\xbb\xbf'],
  )
  const edit = fc.tuple(fc.nat(AS_NETTY.length), fc.nat(3), piece)
  const cases = fc.sample(fc.array(edit, { maxLength: 2 }), { seed: 1, numRuns: 4000 })
  const differing = []
  let plain = 0
  for (const edits of cases) {
    const text = edits.reduce(
      (text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut),
      AS_NETTY.toString('latin1'),
    )
    const bytes = Buffer.from(text, 'latin1')
    if (!splitPlainForm(bytes, PLAIN)) continue
    plain++
    const [quick, full] = await Promise.all(
      [PLAIN, QUOTED].map((type) => read([bytes], type).catch(String)),
    )
    if (!isDeepStrictEqual(quick, full)) differing.push({ text, quick, full })
  }
  t.strictSame(differing, [])
  t.ok(plain > 1000, `${plain} were plain`)
})

t.test('a form is read whole, however it is cut and whatever its size', async (t) => {
  const frame = formOf([['jarfile', '', 'a.jar']]).length
  for (const size of [frame, MAX_HELD_BYTES, MAX_HELD_BYTES + 1, 3 * MAX_HELD_BYTES]) {
    const content = 'x'.repeat(size - frame)
    const bytes = formOf([['jarfile', content, 'a.jar']])
    for (const at of [1, size >> 1, size - 1]) {
      const { files } = await read([bytes.subarray(0, at), bytes.subarray(at)], PLAIN)
      t.ok(isDeepStrictEqual(files, [['a.jar', content]]), `${size} bytes, cut at ${at}`)
    }
  }
})
