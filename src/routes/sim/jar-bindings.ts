import { JAR_BINDING } from '../../api/jar-binding.js'
import type { JarBinding } from '../../jars/jar-bindings.js'
import { parseJarBinding } from '../../jars/parse-jar-binding.js'
import { route, routes } from '../api.js'
import { RestError } from '../errors.js'
import { isTrusted } from '../safety.js'
import {
  Empty,
  ErrorBody,
  mapOf,
  named,
  partial,
  readByHandler,
  Type,
  type Written,
} from '../schema.js'

const { jar, entryClass, args, throws } = JAR_BINDING.properties
const SHOWN = { jar, entryClass, args, throws, load: mapOf(Type.Unknown()), jobName: Type.String() }
const Binding = named('JarBinding', partial({ id: Type.Integer(), ...SHOWN }, ['id']))

function bindingView(binding: JarBinding & { id: number }): Written<typeof Binding> {
  const { id, jar, entryClass, args, load, jobGraph } = binding
  const throws = binding.throws && {
    exception: binding.throws.className,
    message: binding.throws.message,
  }
  return { id, jar, entryClass, args, throws, load, jobName: jobGraph?.name }
}

export const jarBindingRoutes = routes(
  route('POST /sim/jar-bindings', {
    operationId: 'bindJar',
    summary: 'Says which job the jars with this name or entry class hold.',
    description: 'Replaces a binding that has the same jar, entryClass and args.',
    body: readByHandler(JAR_BINDING),
    response: { 201: Binding, 400: ErrorBody },
    answer(request, context) {
      const binding = parseJarBinding(request.body, { flinkVersion: context.flinkVersion })
      const id = context.jarBindings.add({ ...binding, untrusted: !isTrusted(request, context) })
      return bindingView({ ...binding, id })
    },
  }),
  route('GET /sim/jar-bindings', {
    operationId: 'listJarBindings',
    summary: 'Lists the jar bindings, oldest first.',
    response: { 200: Type.Object({ bindings: Type.Array(Binding) }) },
    answer: (_request, context) => ({
      bindings: context.jarBindings.list().map(bindingView),
    }),
  }),
  route('DELETE /sim/jar-bindings/:id', {
    operationId: 'unbindJar',
    summary: 'Removes a jar binding. Jobs that came from it run on.',
    response: { 200: Empty, 404: ErrorBody },
    answer({ params: { id } }, context) {
      if (!context.jarBindings.remove(id))
        throw new RestError(404, `There is no jar binding ${id}.`)
      return {}
    },
  }),
)
