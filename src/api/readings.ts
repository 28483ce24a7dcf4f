import { Id, nullable, oneOf, type Static, Type } from '../core/schema.js'
import { JOB_STATUSES } from '../core/states.js'

export const ClockReading = Type.Object({
  now: Type.Integer({ description: 'Milliseconds since the epoch.' }),
  kind: oneOf(['real', 'manual']),
  speed: Type.Number({ description: 'How many times faster than real time it runs; 0 if manual.' }),
})

export type ClockReading = Static<typeof ClockReading>

export const RestoredFrom = Type.Object({
  checkpointId: Type.Integer(),
  externalPath: Type.String(),
  drained: Type.Optional(
    Type.Boolean({ description: 'It is the savepoint of a stop with drain.' }),
  ),
  operators: Type.Array(
    Type.Object({
      operatorId: Id,
      name: Type.Optional(Type.String()),
      uid: Type.Optional(Type.String()),
      outcome: oneOf(['restored', 'new', 'dropped']),
      stateSize: Type.Integer(),
    }),
  ),
})

export const JobInsight = Type.Object({
  jobId: Id,
  name: Type.String(),
  status: oneOf(JOB_STATUSES),
  executed: Type.Boolean({ description: 'Whether user code runs, or the load model stands in.' }),
  graphOrigin: nullable(Type.String({ description: "Where a jar's graph came from." })),
  entryClass: nullable(Type.String({ description: 'Of a job that was run from a jar.' })),
  args: nullable(
    Type.Array(Type.String(), { description: "What the jar's main gets, with secrets masked." }),
  ),
  waitingReason: nullable(Type.String({ description: 'Why the job is not making progress.' })),
  restoredFrom: nullable(RestoredFrom),
  statusHistory: Type.Array(
    Type.Object({ status: oneOf(JOB_STATUSES), timestamp: Type.Integer() }),
  ),
  numRestarts: Type.Integer(),
  numRescales: Type.Integer(),
})

export type JobInsight = Static<typeof JobInsight>
