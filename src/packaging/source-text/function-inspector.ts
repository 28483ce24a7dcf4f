import { type Runtime, Session } from 'node:inspector'

/** Both count from 0. */
interface FunctionLocation {
  readonly url: string
  readonly line: number
  /** Of the function's parameters. */
  readonly column: number
}

const SLOT = 'flinklet.inspected'

/** Asks V8 what a function's text does not say. A session in this thread answers at once. */
export class FunctionInspector {
  readonly #session = new Session()
  readonly #urls = new Map<string, string>()
  readonly #slot = Symbol.for(SLOT)

  constructor() {
    this.#session.connect()
    this.#session.on('Debugger.scriptParsed', ({ params }) => {
      this.#urls.set(params.scriptId, params.url)
    })
    this.#session.post('Debugger.enable')
    this.#session.post('Debugger.disable')
  }

  locate(fn: object): FunctionLocation | undefined {
    const place = this.#internal(fn, '[[FunctionLocation]]')?.value
    const url = this.#urls.get(place?.scriptId)
    return url ? { url, line: place.lineNumber, column: place.columnNumber } : undefined
  }

  /** Those of `names` that mean a variable around the function, and not the global of that name. */
  shadowed(fn: object, names: readonly string[]): string[] {
    const scopes = this.#properties(this.#internal(fn, '[[Scopes]]')).result
    const variables = scopes
      .filter(({ value }) => value?.objectId && value.description !== 'Global')
      .flatMap(({ value }) => this.#properties(value).result)
    return names.filter((name) => {
      const variable = variables.find((each) => each.name === name)
      return variable !== undefined && !this.#isGlobal(name, variable.value)
    })
  }

  close(): void {
    Reflect.deleteProperty(globalThis, this.#slot)
    this.#session.disconnect()
  }

  /** As after `import process from 'node:process'`. */
  #isGlobal(name: string, value: Runtime.RemoteObject | undefined): boolean {
    if (!value?.objectId) return false
    const answer = this.#ask<Runtime.CallFunctionOnReturnType>('Runtime.callFunctionOn', {
      objectId: value.objectId,
      functionDeclaration: 'function (name) { return this === globalThis[name] }',
      arguments: [{ value: name }],
    })
    return answer?.result.value === true
  }

  #internal(fn: object, name: string): Runtime.RemoteObject | undefined {
    Reflect.set(globalThis, this.#slot, fn)
    const expression = `globalThis[Symbol.for('${SLOT}')]`
    const remote = this.#ask<Runtime.EvaluateReturnType>('Runtime.evaluate', { expression })?.result
    return this.#properties(remote).internalProperties?.find((each) => each.name === name)?.value
  }

  #properties(object: Runtime.RemoteObject | undefined): Runtime.GetPropertiesReturnType {
    const question = { objectId: object?.objectId, ownProperties: true }
    return this.#ask('Runtime.getProperties', question) ?? { result: [] }
  }

  #ask<Answer>(method: string, question: object): Answer | undefined {
    let answer: Answer | undefined
    this.#session.post(method, question, (error, result) => {
      if (!error) answer = result as Answer
    })
    return answer
  }
}
