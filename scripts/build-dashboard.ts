import { cpSync, readFileSync, writeFileSync } from 'node:fs'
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

// As a dependency, its plugin would install 11 MB for these two files.
const swaggerUi = (name: string): string => packageFile(`build/src/swagger-ui/${name}`)
for (const name of ['swagger-ui.css', 'swagger-ui-bundle.js'])
  cpSync(new URL(`static/${name}`, import.meta.resolve('@fastify/swagger-ui')), swaggerUi(name))
writeFileSync(
  swaggerUi('NOTICE.txt'),
  'Swagger UI, unchanged. Copyright SmartBear Software Inc., under the Apache License 2.0, as in LICENSE.\n',
)
