import {
  described,
  later,
  named,
  record,
  Scalar,
  Type,
  text,
  type Written,
} from '../core/schema.js'
import { PLAN_SCHEMA } from '../graph/plan-schema.js'
import { LOAD } from './load-format.js'

const exception = described('Default: java.lang.RuntimeException.', text())

export const JAR_BINDING = named(
  'JarBindingOptions',
  record({
    jar: described('The name at upload. * stands for any text.', text()),
    entryClass: described("As requested, else the manifest's.", text()),
    args: described("All must be among the run's.", Type.Array(Scalar)),
    plan: later(PLAN_SCHEMA),
    graph: described(
      "In base64, a graph serialized by Flink's client, gzipped or not.",
      Type.String(),
    ),
    file: described('A plan or a graph, relative to this file. Not over HTTP.', text()),
    throws: described(
      "What the jar's main throws, in place of building a job.",
      record({ exception, message: Type.String() }, ['message']),
    ),
    load: LOAD,
  }),
)

/** A jar binding as it is written. It has one of `plan`, `graph`, `file` and `throws`, or only `load`. */
export type JarBindingOptions = Written<typeof JAR_BINDING>
