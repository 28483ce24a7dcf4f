import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, extname, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import type { BuildFailure, BuildOptions, Loader, Message, Plugin, TransformFailure } from 'esbuild'
import { InvalidInputError } from '../core/errors.js'
import { packageFile } from '../core/package-file.js'
import { API_KEY } from './code-format.js'

const SHOWN_ERRORS = 5
const OWN_LOCATION = /__dirname|__filename|import\.meta|require\.main/

/** `flinklet` is whichever copy runs the bundle, so a job needs none installed beside it. */
const hostApi = (names: readonly string[]): Plugin => ({
  name: 'flinklet',
  setup(build) {
    const own = { path: 'flinklet', namespace: 'host' }
    const index = packageFile('build/src/index.js')
    build.onResolve({ filter: /^flinklet$/ }, () => own)
    build.onResolve({ filter: /src[\\/]index\.js$/ }, ({ resolveDir, path }) =>
      resolve(resolveDir, path) === index ? own : undefined,
    )
    build.onLoad({ filter: /^/, namespace: own.namespace }, () => ({
      contents: `export const { ${names.join(', ')} } = globalThis[Symbol.for('${API_KEY}')]`,
    }))
  },
})

/** Machine code cannot be bundled, so it is loaded from where it lies. */
const nativeAddons: Plugin = {
  name: 'native-addons',
  setup(build) {
    build.onResolve({ filter: /^[./].*\.node$/ }, ({ resolveDir, path, kind }) =>
      kind === 'require-call' ? { path: resolve(resolveDir, path), external: true } : undefined,
    )
  },
}

/** Each file still sees its own location, and the job's file sees that it is the main one. */
function ownLocations(entry: string): Plugin {
  return {
    name: 'own-locations',
    setup(build) {
      build.onLoad({ filter: /\.[cm]?[jt]sx?$/, namespace: 'file' }, ({ path }) => {
        const text = readFileSync(path, 'utf8').replace(/^\ufeff/, '')
        if (!OWN_LOCATION.test(text)) return undefined
        const [file, folder] = [JSON.stringify(path), JSON.stringify(dirname(path))]
        const transformed = build.esbuild.transform(text, {
          loader: extname(path).replace(/^\.[cm]?/, '') as Loader,
          sourcefile: path,
          sourcemap: 'inline',
          sourcesContent: false,
          define: {
            __filename: file,
            __dirname: folder,
            'import.meta.url': JSON.stringify(pathToFileURL(path).href),
            'import.meta.filename': file,
            'import.meta.dirname': folder,
            'import.meta.main': String(path === entry),
            ...(path === entry && { 'require.main': 'module' }),
          },
        })
        return transformed.then(
          ({ code }) => ({ contents: code, loader: 'js' }),
          ({ errors }: TransformFailure) => ({ errors }),
        )
      })
    },
  }
}

function describe({ text, location }: Message): string {
  return location ? `${location.file}:${location.line}:${location.column + 1}: ${text}` : text
}

/** The text of one bundle for Node. */
export async function bundleText(options: BuildOptions): Promise<string> {
  // It finds its program beside its own files, so it is never part of a bundle itself.
  const esbuild = createRequire(packageFile('package.json'))('esbuild') as typeof import('esbuild')
  const { outputFiles } = await esbuild
    .build({
      ...options,
      write: false,
      bundle: true,
      platform: 'node',
      target: 'node20.19',
      logLevel: 'silent',
    })
    .finally(() => void esbuild.stop())
  return outputFiles[0]?.text ?? ''
}

/**
 * The module at `file`, a real path, and all that it imports, as one ES module.
 * @param apiNames What it may import from `flinklet`.
 */
export async function bundleModule(file: string, apiNames: readonly string[]): Promise<string> {
  try {
    return await bundleText({
      entryPoints: [file],
      outfile: `${file}.bundle`,
      format: 'esm',
      // An import that is computed then goes through `require`, which knows where the job lies.
      supported: { 'dynamic-import': false },
      banner: {
        js: `const require = process.getBuiltinModule('module').createRequire(${JSON.stringify(file)});`,
      },
      sourcemap: 'inline',
      sourcesContent: false,
      plugins: [hostApi(apiNames), nativeAddons, ownLocations(file)],
    })
  } catch (error) {
    const { errors } = error as Partial<BuildFailure>
    if (!errors) throw error
    const shown = errors.slice(0, SHOWN_ERRORS).map(describe)
    throw new InvalidInputError(`The job does not compile.\n${shown.join('\n')}`)
  }
}
