import { execFileSync } from 'node:child_process'
import t from 'tap'

const moduleUrl = (path: string) => JSON.stringify(new URL(`../../src/${path}`, import.meta.url))

const SCRIPT = `
import { deepStrictEqual, notStrictEqual, strictEqual } from 'node:assert'
import { recordCopier, recordSizer } from ${moduleUrl('runtime/shapes.js')}
import { encodeValue } from ${moduleUrl('streaming/data/encoder.js')}
const [copier, sizer] = [recordCopier(), recordSizer()]
for (let n = 0; n < 1000; n++) {
  const record = { n, inner: { pair: [n, 'x'.repeat(n)] } }
  const copy = copier.apply(record)
  deepStrictEqual(copy, record)
  notStrictEqual(copy.inner.pair, record.inner.pair)
  strictEqual(sizer.apply(record), encodeValue(record).length)
}
console.log('alike')
`

for (const flags of [[], ['--disallow-code-generation-from-strings']]) {
  t.test(`records are copied and measured alike under node ${flags}`, async (t) => {
    const args = [...flags, '--input-type=module', '--eval', SCRIPT]
    const env = { ...process.env, NODE_OPTIONS: '' }
    t.equal(execFileSync(process.execPath, args, { env, encoding: 'utf8' }), 'alike\n')
  })
}
