import { Ajv } from 'ajv'
import t from 'tap'
import { decodePlan, parsePlan } from '../../src/graph/parse-plan.js'
import { PLAN_SCHEMA } from '../../src/graph/plan-schema.js'
import { recordedGraphs } from '../support/recordings.js'
import { compile, edge, node, range } from './support.js'

const refused = (message: RegExp | string) => ({ name: 'InvalidInputError', message })
const one = (fields: object) => ({ nodes: [node(1, [], fields)] })

t.test('a bad plan is refused with the field or node at fault', async (t) => {
  const loop = [node(1), node(2, [1, 4]), node(3, [2]), node(4, [3]), node(5, [4])]
  const cases: [unknown, string][] = [
    [[], 'the plan must be an object, not a list'],
    [null, 'the plan must be an object, not null'],
    [{}, 'nodes is missing'],
    [{ nodes: {} }, 'nodes must be a list, not an object'],
    [{ nodes: [null] }, 'nodes[0] must be an object, not null'],
    [{ nodes: [{ id: 1, parallelism: 1 }] }, 'node 1 at nodes[0].type is missing'],
    [one({ parallelism: 0 }), 'node 1 (op1) at nodes[0].parallelism must be a whole number'],
    [one({ parallelism: 1.5 }), 'not 1.5'],
    [one({ parallelism: 32_769 }), 'from 1 to 32768'],
    [one({ uidHash: 'abc' }), 'uidHash must be 32 hex digits, not "abc"'],
    [one({ chainingStrategy: 'often' }), 'must be one of ALWAYS, NEVER, HEAD, HEAD_WITH_SOURCES'],
    [one({ maxParalelism: 4 }), 'maxParalelism is not a field; the nearest is "maxParallelism"'],
    [one({ uid: 'a', UID: 'b' }), 'uid is given twice'],
    [one({ predecessors: [edge(1, 'ROUND')] }), 'predecessors[0].ship_strategy must be one of'],
    [{ ...one({}), jobId: '12' }, 'jobId must be 32 hex digits'],
    [{ ...one({}), configuration: { a: {} } }, 'configuration["a"] must be a string'],
    [
      { ...one({}), configuration: { 'pipeline.max-parallelism': '0' } },
      "Could not parse value '0' for key 'pipeline.max-parallelism'",
    ],
    [{ nodes: [node(1), node(1)] }, 'Duplicate node id 1'],
    [{ nodes: [node(1), node(2, [7])] }, 'Unknown predecessor 7 of node 2 (op2)'],
    [{ nodes: loop }, 'cycle: node 2 (op2) -> node 3 (op3) -> node 4 (op4) -> node 2 (op2).'],
    [{ nodes: [node(1, [1])] }, 'cycle: node 1 (op1) -> node 1 (op1).'],
    [
      { nodes: [node(1, [], { uid: 'a' }), node(2, [1], { uid: 'a' })] },
      'It is on node 1 (op1) and node 2 (op2).',
    ],
    [
      { nodes: [node(1, [], { outputOrder: [2, 2] }), node(2, [1]), node(3, [1])] },
      'The outputOrder of node 1 (op1) must list the target of each outgoing edge once: [2, 3]',
    ],
    [
      {
        nodes: [1, 2].map((id) =>
          node(id, [], { coLocationGroup: 'c', slotSharingGroup: `${id}` }),
        ),
      },
      'Cannot co-locate operators from different slot sharing groups',
    ],
    [
      {
        ...one({}),
        jobType: 'BATCH',
        configuration: { 'execution.batch-shuffle-mode': 'ALL_EXCHANGES_HYBRID_FULL' },
      },
      'does not support hybrid shuffle',
    ],
    [{ plan: { jid: 'a', nodes: [] } }, 'This is the answer of GET /jobs/:id/plan'],
  ]
  for (const [plan, message] of cases) t.throws(() => compile(plan), refused(message), message)
})

t.test('a plan past a limit is refused', async (t) => {
  const wide = { parallelism: 32_768 }
  const cases: [unknown[], string][] = [
    [new Array(50_001).fill(null), "50,001 nodes, above Flinklet's limit of 50,000"],
    [[node(1, [], { predecessors: new Array(200_001).fill(null) })], '200,001 edges'],
    [range(16).map((id) => node(id, [], wide)), '524,288 subtasks'],
    [[node(1, [], wide), node(2, new Array(153).fill(1), wide)], '5,013,504 connections'],
  ]
  for (const [nodes, message] of cases) t.throws(() => compile({ nodes }), refused(message))
})

t.test('malformed JSON is refused with its position', async (t) => {
  const cases: [string, string][] = [
    [' \n', 'The plan is empty.'],
    ['{"nodes": [', 'unexpected end at line 1, column 12 (position 11)'],
    ['{\r\n"nodes": [1,\r\n ]}', 'unexpected "]" at line 3, column 2'],
    ['{"a": [], "b\\"]": "},", "c": }', 'unexpected "}" at line 1, column 30'],
    ['{"nodes": NaN}', 'unexpected "NaN" at line 1, column 11'],
    ['{"nodes": []\n "a": 1}', 'at line 2, column 2'],
    ['{"nodes": []} x', 'at line 1, column 15'],
    ['x at position 9', 'unexpected "x" at line 1, column 1 '],
  ]
  for (const [text, message] of cases)
    t.throws(() => decodePlan(Buffer.from(text)), refused(message), text)
  t.throws(
    () => decodePlan(Buffer.from('{\n"jobName": "Größe"}', 'latin1')),
    refused('not UTF-8 text at line 2, column 15'),
  )
})

t.test('a plan reads the same however it was saved', async (t) => {
  const plan = one({ uid: 'Größe 集計 😀' })
  const text = JSON.stringify(plan, null, 2)
  const rule = '-'.repeat(23)
  const printed = `WARNING: [x]\n${rule} Execution Plan ${rule}\n${text}\n${rule}${rule}\n\nNo description.`
  for (const body of [text, text.replaceAll('\n', '\r\n'), printed.replaceAll('\n', '\r\n')]) {
    for (const saved of [body, `\ufeff${body}`]) {
      t.strictSame(decodePlan(Buffer.from(saved)), plan)
      const utf16 = () => Buffer.from(saved, 'utf16le')
      for (const bytes of [utf16(), utf16().swap16()])
        t.throws(() => decodePlan(bytes), refused(/not UTF-8 text at line 1.*Save it as UTF-8/))
    }
  }
})

t.test('other spellings, nulls and unknown fields read like the clean plan', async (t) => {
  const typed = JSON.parse(`{"job_type": "batch", "notes": "x", "__proto__": {"jobName": "x"},
    "configuration": {"parallelism.default": 2, "__proto__": true, "unset": null},
    "Nodes": [{"id": 1, "type": "a", "parallelism": 1, "uid": null, "chaining-strategy": "head",
      "predecessors": [{"id": 2, "shipStrategy": "hash[Id]"}]}]}`)
  const clean = JSON.parse(`{"jobType": "BATCH",
    "configuration": {"parallelism.default": "2", "__proto__": "true"},
    "nodes": [{"id": 1, "type": "a", "parallelism": 1, "chainingStrategy": "HEAD",
      "predecessors": [{"id": 2, "ship_strategy": "HASH[Id]"}]}]}`)
  t.equal(JSON.stringify(parsePlan(typed)), JSON.stringify(clean))
})

t.test('recorded plans pass the schema, and the parser loses nothing of them', async (t) => {
  const valid = new Ajv().compile(PLAN_SCHEMA)
  const plans = recordedGraphs('1.20.1').map(({ plan }) => plan)
  t.ok(plans.every((plan) => valid(plan)))
  const lowered = JSON.parse(JSON.stringify(plans), (key, value) =>
    key === 'uidHash' ? value.toLowerCase() : value,
  )
  t.strictSame(plans.map(parsePlan), lowered)
  t.notOk(valid(one({ keyed: 'yes' })))
})
