import { Readable } from 'node:stream'
import { buffer } from 'node:stream/consumers'
import { isDeepStrictEqual } from 'node:util'
import t from 'tap'
import { FormData, Response } from 'undici'
import { receiveForm } from '../../src/routes/receive-form.js'
import { MAX_HELD_BYTES } from '../../src/storage/jar-store.js'
import { FORM_HEADERS, formOf } from '../support/uploads.js'

const PLAIN = FORM_HEADERS['content-type']
const QUOTED = 'multipart/form-data; boundary="edge"'

const store = {
  async receive(name: string, part: AsyncIterable<Buffer>) {
    const content = await buffer(part)
    return { name, content, size: content.length, sha256: '' }
  },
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

t.test('the forms of usual clients are read', async (t) => {
  const sent = (name: string) => ({ request: '{}', files: [[name, 'abc']] })
  for (const type of [PLAIN, QUOTED])
    t.strictSame(await read([AS_NETTY], type), sent('flink-executionPlan123.bin'))
  const form = new FormData()
  form.append('request', '{}')
  form.append('jarfile', new Blob(['abc']), 'app-1.0.jar')
  const encoded = new Response(form)
  const bytes = Buffer.from(await encoded.arrayBuffer())
  t.strictSame(await read([bytes], encoded.headers.get('content-type')!), sent('app-1.0.jar'))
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
