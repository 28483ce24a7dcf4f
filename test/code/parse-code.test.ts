import t from 'tap'
import { parseCode } from '../../src/packaging/parse-code.js'

const bundle = { version: 1, cwd: '/', firstRun: '', file: 'job.ts', bundle: '', args: ['a'] }

t.test("a submission's code is refused by the field at fault", async (t) => {
  const faults: [unknown, RegExp][] = [
    [undefined, /^code must be an object/],
    [{ kind: 'jar', content: bundle }, /^code.kind must be one of local, source, bundle/],
    [{ kind: 'local', content: { version: 2 } }, /version must be 1 .use the same release/],
    [{ kind: 'source', content: bundle }, /^code.content.program is missing/],
    [{ kind: 'bundle', content: { ...bundle, args: [1] } }, /^code.content.args\[0\] must be a/],
  ]
  for (const [code, message] of faults) t.throws(() => parseCode(code), { message })
  const code = { kind: 'bundle', content: bundle }
  t.equal(parseCode(code), code)
})
