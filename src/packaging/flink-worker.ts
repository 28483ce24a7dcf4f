import { spawn } from 'node:child_process'
import { once } from 'node:events'
import type { Readable, Writable } from 'node:stream'
import { buffer } from 'node:stream/consumers'
import type { Plugin } from 'esbuild'
import type { Configuration } from '../core/configuration.js'
import { InvalidInputError } from '../core/errors.js'
import { packageFile } from '../core/package-file.js'
import { Decoder } from '../streaming/data/decoder.js'
import { encodeValue } from '../streaming/data/encoder.js'
import { bundleText } from './bundler.js'
import { WORKER_SCRIPT } from './flink-graph.js'

const WORKER_ENTRY = 'build/src/workers/flink/main.js'

/** Runs the first frame on the line, so that a worker needs no file, and leaves none when killed. */
export const BOOT = `{
  const read = (length) => {
    const bytes = Buffer.alloc(length)
    for (let at = 0; at < length; ) at += require('node:fs').readSync(3, bytes, at, length - at, null) || process.exit(1)
    return bytes
  }
  globalThis.eval(read(read(5).readInt32LE(1)).toString())(require)
}`

const DENIED_EXIT_CODE = 77
/** Ends the process, since a module that caught an error could go on to build another graph. */
const OFFLINE = `{
  const [net, dgram, dns] = ['net', 'dgram', 'dns'].map((name) => require('node:' + name))
  const deny = (owner, names) => {
    for (const name of Object.getOwnPropertyNames(owner))
      if (names.test(name)) owner[name] = () => process.exit(${DENIED_EXIT_CODE})
  }
  deny(net.Socket.prototype, /^connect$/)
  deny(net.Server.prototype, /^listen$/)
  deny(dgram.Socket.prototype, /^(bind|connect|send)$/)
  for (const api of [dns, dns.promises])
    for (const owner of [api, api.Resolver.prototype]) deny(owner, /^(lookup|resolve|reverse)/)
}`

/** The package loads its server, its client and its checker late. A worker has no use for them. */
const runtimeOnly: Plugin = {
  name: 'runtime-only',
  setup({ onResolve }) {
    onResolve({ filter: /^/ }, ({ kind, importer, path }) =>
      kind === 'dynamic-import' && !importer.startsWith(packageFile('build/src/runtime'))
        ? { path, external: true }
        : undefined,
    )
  },
}

/** The worker and the stream API, as the text of a function that takes `require`. */
export function bundleWorker(): Promise<string> {
  return bundleText({
    entryPoints: [packageFile(WORKER_ENTRY)],
    absWorkingDir: packageFile('.'),
    format: 'cjs',
    define: { 'import.meta.url': JSON.stringify(`file:///${WORKER_SCRIPT}`) },
    banner: { js: `(function (require) { 'use strict';` },
    footer: { js: `})\n//# sourceURL=${WORKER_SCRIPT}` },
    plugins: [runtimeOnly],
  })
}

interface GraphRequest {
  /** The texts of the jar's files. */
  readonly boot: string
  readonly worker: string
  readonly module: string
  readonly args: readonly string[]
  readonly defaults: Configuration
  /** Denies the module the network. It never changes files or starts processes. */
  readonly offline?: boolean
}

/** Asks a jar's worker for the graph, as the jar's main does. It is a `FlinkGraph` as JSON. */
export async function askForGraph(request: GraphRequest): Promise<string> {
  const { boot, worker, offline, ...command } = request
  const child = spawn(process.execPath, ['-e', offline ? OFFLINE + boot : boot], {
    env: { ...process.env, FLINKLET_TOKEN: undefined },
    stdio: ['ignore', 2, 2, 'pipe', 'pipe'],
  })
  const frames = [Buffer.from(worker), encodeValue({ type: 'plan', ...command })]
  const line = (child.stdio[3] as Writable).on('error', () => {})
  line.end(Buffer.concat(frames.flatMap((frame) => [encodeValue(frame.length), frame])))
  const [bytes, [code, signal]] = await Promise.all([
    buffer(child.stdio[4] as Readable),
    once(child, 'exit'),
  ])
  if (offline && code === DENIED_EXIT_CODE) {
    throw new InvalidInputError(
      "The jar's module tried to use the network before execute(), which a rehearsal denies. --allow network lets it.",
    )
  }
  if (bytes.length === 0)
    throw new InvalidInputError(`The module ended with ${signal ?? code} before calling execute().`)
  const answer = new Decoder(bytes)
  const [_length, failed, text] = [answer.value(), answer.count(), String(answer.value())]
  if (failed) throw new InvalidInputError(text)
  return text
}
