import { expecting, oneOf, partial, Type } from '../core/schema.js'
import { read } from '../core/validate.js'
import { CODE_VERSION, type JobCode } from './code-format.js'

const string = Type.String()
const version = expecting(
  `${CODE_VERSION} (use the same release of flinklet for the client and the server)`,
  Type.Literal(CODE_VERSION),
)
const Code = Type.Object({
  kind: oneOf(['local', 'source', 'bundle']),
  content: Type.Object({ version }),
})
const CONTENTS = {
  local: partial({}),
  source: Type.Object({ cwd: string, program: string }),
  bundle: Type.Object({
    cwd: string,
    firstRun: string,
    file: string,
    bundle: string,
    args: Type.Array(string),
  }),
}

/** Checks the `code` of a submission, without running or decoding any of it. */
export function parseCode(code: unknown): JobCode {
  const { kind, content } = read(Code, code, { path: ['code'] })
  read(CONTENTS[kind], content, { path: ['code', 'content'] })
  return code as JobCode
}
