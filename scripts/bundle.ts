// Bundles the command line and a job's process into one script, and replaces their compiled entry
// points with launchers of it. Finding, loading and compiling 400 modules would otherwise take 600 ms
// of CPU time, and not 205. The library stays as `tsc` wrote it; a job that the command line runs is
// handed the bundle's copy.
import assert from 'node:assert/strict'
import { isAscii } from 'node:buffer'
import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { type BuildOptions, build, type Metafile, type Plugin } from 'esbuild'
import { BUNDLE, MAIN } from '../src/cli/launcher.js'
import { packageFile } from '../src/core/package-file.js'
import { JOB_PROCESS_ENTRY } from '../src/packaging/process-messages.js'
import { APPLICATION_MAIN_ENTRY } from '../src/workers/application-messages.js'

/** By the file that launches it. */
const PROGRAMS = {
  [MAIN]: `(await import('./src/cli/program.js')).main()`,
  [JOB_PROCESS_ENTRY]: `import('./src/workers/job-process.js')`,
  [APPLICATION_MAIN_ENTRY]: `import('./src/workers/application-main.js')`,
}

/** The packages that a start needs. The others are loaded from `node_modules`, if ever. */
const INLINED = ['@fastify/busboy', 'ajv', 'commander', 'fastify', 'murmur-hash', 'tinyqueue']

/** Fastify asks for these only when a server wants its logger, compilers or injection. */
const FASTIFY_EXTRAS = /^(pino|light-my-request|@fastify\/(ajv|fast-json-stringify)-compiler)$/

const fastifyExtras: Plugin = {
  name: 'fastify-extras',
  setup({ onResolve, onLoad }) {
    const namespace = 'fastify-extra'
    onResolve({ filter: FASTIFY_EXTRAS }, ({ path, kind }) =>
      kind === 'require-call' ? { path, namespace } : undefined,
    )
    // They are Fastify's dependencies, which a strict package manager shows only to it.
    onLoad({ filter: /^/, namespace }, ({ path }) => ({
      contents: `const { createRequire } = require('node:module')
        module.exports = createRequire(createRequire(launcher.url).resolve('fastify'))('${path}')`,
    }))
  },
}

/** Fastify loads these at once, in up to 30 ms, but uses them only for TLS, HTTP/2 and plugins. */
const FASTIFY_UNUSED = /^(node:https|node:http2|semver)$/

const fastifyUnused: Plugin = {
  name: 'fastify-unused',
  setup({ onResolve, onLoad }) {
    const namespace = 'on-first-use'
    onResolve({ filter: FASTIFY_UNUSED }, ({ path, importer, resolveDir }) =>
      /[\\/]fastify[\\/]/.test(importer) ? { path, namespace, pluginData: resolveDir } : undefined,
    )
    onLoad({ filter: /^/, namespace }, ({ path, pluginData }) => ({
      contents: `module.exports = new Proxy({}, { get: (_, name) => require('${path}')[name] })`,
      resolveDir: pluginData,
    }))
  },
}

const otherPackages: Plugin = {
  name: 'other-packages',
  setup({ onResolve }) {
    onResolve({ filter: /^[\w@]/ }, ({ path, importer }) => {
      const isOwnImport = importer.startsWith(packageFile('src'))
      return isOwnImport && !INLINED.includes(path) ? { path, external: true } : undefined
    })
  },
}

const moduleScope: Plugin = {
  name: 'module-scope',
  setup({ onLoad }) {
    onLoad({ filter: /src[\\/]core[\\/]module-scope\.ts$/ }, () => ({
      contents: 'export const { evaluate, importModule } = launcher.moduleScope',
    }))
  },
}

/** Their licences ask that a copy of the code comes with its notice. */
function licenceNotices({ inputs }: Metafile): string {
  const folders = Object.keys(inputs).flatMap(
    (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
  )
  const notices = [...new Set(folders)].sort().map((path) => {
    const folder = packageFile(path)
    const { name, version, license } = JSON.parse(
      readFileSync(join(folder, 'package.json'), 'utf8'),
    )
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry))
    const text = file ? readFileSync(join(folder, file), 'utf8').trim() : ''
    return `${name} ${version} (${license})\n\n${text}\n`
  })
  return notices.join('\n----\n\n')
}

function from(contents: string): BuildOptions {
  return {
    absWorkingDir: packageFile('.'),
    stdin: { contents, resolveDir: packageFile('.') },
    bundle: true,
    platform: 'node',
    target: 'node20.19',
    legalComments: 'none',
  }
}

const programs = Object.entries(PROGRAMS).map(([file, call]) => `'${file}': async () => ${call}`)
const { metafile } = await build({
  ...from(`module.exports = { ${programs.join()} }`),
  outfile: BUNDLE,
  format: 'cjs',
  // What is loaded late then goes through `require`.
  supported: { 'dynamic-import': false },
  define: { 'import.meta.url': 'launcher.url' },
  banner: { js: `(function (module, require, launcher) { 'use strict';` },
  footer: { js: '})' },
  metafile: true,
  plugins: [fastifyExtras, fastifyUnused, otherPackages, moduleScope],
})
writeFileSync(packageFile(join(BUNDLE, '../LICENSES.txt')), licenceNotices(metafile))

// The launcher reads it a byte for a character, which spares it decoding and a copy.
assert(isAscii(readFileSync(packageFile(BUNDLE))), 'The bundle must be ASCII.')
for (const outfile of Object.keys(PROGRAMS)) {
  const root = '../'.repeat(outfile.split('/').length - 1)
  await build({
    ...from(`#!/usr/bin/env node
      import { launch } from './src/cli/launcher.js'
      await launch(new URL('${root}', import.meta.url), '${outfile}')`),
    outfile,
    format: 'esm',
  })
  rmSync(packageFile(`${outfile}.map`), { force: true })
}
// The first start fills the cache.
execFileSync(process.execPath, [packageFile(MAIN), '--version'])
