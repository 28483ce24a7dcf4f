import { PLAN_SCHEMA } from '../../graph/plan-schema.js'
import type { JarBinding } from '../../jars/jar-bindings.js'
import { parseJarBinding } from '../../jars/parse-jar-binding.js'
import type { RouteModule } from '../api.js'
import { RestError } from '../errors.js'
import { isTrusted } from '../safety.js'
import { Empty, ErrorBody, mapOf, named, type Static, Type, unchecked } from '../schema.js'

const COMMON = {
  jar: Type.Optional(Type.String({ description: 'The name at upload. * stands for any text.' })),
  entryClass: Type.Optional(Type.String({ description: "As requested, else the manifest's." })),
  args: Type.Optional(Type.Array(Type.String(), { description: "All must be among the run's." })),
  throws: Type.Optional(
    Type.Object(
      { exception: Type.Optional(Type.String()), message: Type.String() },
      { description: "What the jar's main throws, in place of building a job." },
    ),
  ),
  load: Type.Optional(mapOf(Type.Unknown())),
}

export const NewBinding = Type.Object({
  ...COMMON,
  plan: Type.Optional(Type.Unsafe<object>(PLAN_SCHEMA)),
  graph: Type.Optional(
    Type.String({
      description: "In base64, a graph serialized by Flink's client, gzipped or not.",
    }),
  ),
})

const Binding = named(
  'JarBinding',
  Type.Object({ id: Type.Integer(), ...COMMON, jobName: Type.Optional(Type.String()) }),
)

function bindingView(binding: JarBinding & { id: number }): Static<typeof Binding> {
  const { id, jar, entryClass, args, load, jobGraph } = binding
  const throws = binding.throws && {
    exception: binding.throws.className,
    message: binding.throws.message,
  }
  return { id, jar, entryClass, args: args && [...args], throws, load, jobName: jobGraph?.name }
}

export const jarBindingRoutes: RouteModule = (api, context) => {
  const add = {
    operationId: 'bindJar',
    summary: 'Says which job the jars with this name or entry class hold.',
    description: 'Replaces a binding that has the same jar, entryClass and args.',
    body: unchecked(NewBinding),
    response: { 201: Binding, 400: ErrorBody },
  }
  api.post('/sim/jar-bindings', { schema: add }, async (request, reply) => {
    const binding = await parseJarBinding(request.body, { flinkVersion: context.flinkVersion })
    const id = context.jarBindings.add({ ...binding, untrusted: !isTrusted(request, context) })
    reply.code(201)
    return bindingView({ ...binding, id })
  })

  const list = {
    operationId: 'listJarBindings',
    summary: 'Lists the jar bindings, oldest first.',
    response: { 200: Type.Object({ bindings: Type.Array(Binding) }) },
  }
  api.get('/sim/jar-bindings', { schema: list }, () => ({
    bindings: context.jarBindings.list().map(bindingView),
  }))

  const remove = {
    operationId: 'unbindJar',
    summary: 'Removes a jar binding. Jobs that came from it run on.',
    params: Type.Object({ id: Type.Integer() }),
    response: { 200: Empty, 404: ErrorBody },
  }
  api.delete('/sim/jar-bindings/:id', { schema: remove }, ({ params: { id } }) => {
    if (!context.jarBindings.remove(id)) throw new RestError(404, `There is no jar binding ${id}.`)
    return {}
  })
}
