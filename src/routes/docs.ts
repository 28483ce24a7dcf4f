import { readFile } from 'node:fs/promises'
import { packageFile } from '../core/package-file.js'
import type { RouteModule } from './api.js'
import { asFile } from './files.js'

const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>Flinklet API</title>
<link rel="stylesheet" href="/docs/swagger-ui.css">
<div id="reference"></div>
<script src="/docs/swagger-ui-bundle.js"></script>
<script src="/docs/start.js"></script>
</html>`

const START = `SwaggerUIBundle({ url: '/docs/json', dom_id: '#reference', deepLinking: true, filter: true })`

const CONTENT_SECURITY_POLICY = "default-src 'self'; img-src 'self' data:; frame-ancestors 'self'"

const specification = (): Promise<string> => readFile(packageFile('openapi.yaml'), 'utf8')

/** Swagger UI, which the build copies, over the package's openapi.yaml. */
export const docsRoutes: RouteModule = (api) => {
  const serve = (url: string, name: string, content: () => unknown): void => {
    api.get(url, { schema: { hide: true } }, async (_request, reply) =>
      asFile(reply, name, CONTENT_SECURITY_POLICY).send(await content()),
    )
  }
  for (const url of ['/docs', '/docs/']) serve(url, 'index.html', () => PAGE)
  serve('/docs/start.js', 'start.js', () => START)
  serve('/docs/yaml', 'openapi.txt', specification)
  serve('/docs/json', 'openapi.json', async () =>
    JSON.stringify((await import('yaml')).parse(await specification())),
  )
  for (const name of ['swagger-ui.css', 'swagger-ui-bundle.js'])
    serve(`/docs/${name}`, name, () => readFile(packageFile(`build/src/swagger-ui/${name}`)))
}
