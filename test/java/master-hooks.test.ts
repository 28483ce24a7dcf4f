import t from 'tap'
import { hooksOfOperator, hooksOfSettings } from '../../src/java/master-hooks.js'
import { NestedStreams } from '../../src/java/nested-streams.js'
import { readJavaStream } from '../../src/java/object-input.js'
import { ObjectOutput } from '../../src/java/object-output.js'
import { ReadBudget } from '../../src/java/read-budget.js'

type Value = string | Buffer | undefined | [className: string, fields: Record<string, Value>]

function serialized(root: Value) {
  const output = new ObjectOutput()
  const write = (value: Value) => {
    if (Buffer.isBuffer(value)) return output.byteArray(value)
    if (!Array.isArray(value)) return output.string(value)
    const [name, values] = value
    const fields = Object.keys(values).map((key) => [key, 'Ljava/lang/Object;'] as const)
    output.beginObject({ name, uid: '0'.repeat(16), fields })
    Object.values(values).forEach(write)
  }
  write(root)
  return output.toBuffer()
}

t.test("a 2.x function's hook shows in its class name or its fields", async (t) => {
  const hooksOf = (userFunction: Value) =>
    hooksOfOperator(
      readJavaStream(serialized(['Factory', { operator: ['StreamMap', { userFunction }] }])),
    )
  t.strictSame(hooksOf(['a.Reader', { hookUid: 'orders', name: 'x' }]), ['*orders*'])
  t.strictSame(hooksOf(['a.Jobs$HookSource', { identifier: 'orders' }]), ['*orders*'])
  t.strictSame(hooksOf(['a.WithHook', { url: 'x', password: 'y' }]), ['*'])
  for (const other of ['a.WebHookSink', 'a.WebhookSink', 'a.HookJob$Parse', 'Hook.Parse'])
    t.strictSame(hooksOf([other, { name: 'x', webhookId: 'y' }]), [], other)
})

t.test('a 1.20 upload lists the functions that have one', async (t) => {
  const hooksOf = (masterHooks: Value) =>
    hooksOfSettings(
      readJavaStream(serialized(['Settings', { masterHooks }])),
      new NestedStreams(new ReadBudget()),
    )
  const listing = (creator: Value) =>
    serialized(['java.util.Collections$SingletonList', { element: ['Factory', { creator }] }])
  t.strictSame(hooksOf(undefined), [])
  t.strictSame(hooksOf(listing(['a.Reader', { name: 'orders' }])), ['*orders*'])
  t.strictSame(hooksOf(listing(['a.Reader', { url: 'x' }])), ['*'])
  const cut = listing(['a.Reader', { name: 'orders', url: 'x' }]).subarray(0, -1)
  t.strictSame(hooksOf(cut), ['*orders*', '*'])
})
