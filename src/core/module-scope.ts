// Node resolves `import()` only for code that its own loader compiled, which the bundle is not. So
// users' code is started from here, and this file stays outside the bundle.

export function importModule(url: string): Promise<unknown> {
  return import(url)
}

export function evaluate(script: string): unknown {
  // biome-ignore lint/security/noGlobalEval: running the submitter's code is a job process's purpose
  return globalThis.eval(script)
}
