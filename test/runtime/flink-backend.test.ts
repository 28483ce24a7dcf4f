import t from 'tap'
import { FlinkBackend } from '../../src/workers/flink/flink-backend.js'

const backend = (member: object, parallelism: number) =>
  new FlinkBackend(
    undefined as never,
    { lists: {}, broadcasts: {}, ...member } as never,
    { subtaskIndex: 0, parallelism } as never,
  )

t.test('on Flink, a rescale keeps the watermark unless checkpoints are unaligned', async (t) => {
  const restored = (unaligned: boolean, parallelism: number) =>
    backend(backend({ unaligned }, 2).operatorState(70), parallelism).restoredWatermark
  t.strictSame([restored(false, 2), restored(false, 3)], [70, 70])
  t.strictSame([restored(true, 2), restored(true, 3)], [70, -Infinity])
})
