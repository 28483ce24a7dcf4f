import { readFileSync } from 'node:fs'
import { build } from 'esbuild'
import { packageFile } from '../src/core/package-file.js'

const source = (name: string): string => packageFile(`src/dashboard/${name}`)

const licenses = ['@dagrejs/dagre', 'uplot'].map((name) =>
  readFileSync(new URL('../LICENSE', import.meta.resolve(name))),
)

await build({
  entryPoints: ['app.ts', 'app.css', 'index.html', 'icon.svg'].map(source),
  outdir: packageFile('build/src/dashboard'),
  loader: { '.html': 'copy', '.svg': 'copy' },
  bundle: true,
  minify: true,
  format: 'esm',
  target: 'es2023',
  legalComments: 'none',
  footer: { js: `/* Includes dagre, graphlib and uPlot.\n\n${licenses.join('\n')}*/` },
  logLevel: 'warning',
})
