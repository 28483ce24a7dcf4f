import { hash128x64 } from 'murmur-hash'
import { at, InvalidInputError } from '../core/errors.js'
import type { OperatorId } from '../core/ids.js'
import type { Chaining } from './chaining.js'
import { nodeLabel } from './plan.js'
import type { StreamNode } from './stream-nodes.js'

/** Murmur3 in Guava's byte order, where each 8-byte half is little-endian. */
function murmur3(bytes: Uint8Array): Buffer {
  return Buffer.from(hash128x64(bytes) as string, 'hex').swap64()
}

/** The id that `uid(...)` gives an operator. */
export function operatorIdOfUid(uid: string): OperatorId {
  // Java encodes half a surrogate pair as a question mark.
  return murmur3(Buffer.from(uid.replace(/\p{Surrogate}/gu, '?'))).toString('hex')
}

/** Gives nodes their ids, in the order asked. A generated id depends on how many came before it. */
export class NodeHasher {
  readonly ids = new Map<StreamNode, OperatorId>()
  readonly #owners = new Map<OperatorId, StreamNode>()
  readonly #chaining: Chaining

  constructor(chaining: Chaining) {
    this.#chaining = chaining
  }

  /** Unless the node's id is fixed, its inputs must have theirs. */
  hash(node: StreamNode): void {
    const { uid, operatorId } = node.plan
    const id =
      operatorId ??
      (uid === undefined ? generatedId(node, this.ids, this.#chaining) : operatorIdOfUid(uid))
    const owner = this.#owners.get(id)
    if (owner) throw collision(owner, node, id)
    this.#owners.set(id, node)
    this.ids.set(node, id)
  }
}

/**
 * Flink's StreamGraphHasherV2: breadth first from the sources. A node with a uid is hashed when it
 * is reached; any other waits for its inputs.
 */
export function hashNodes(
  nodes: readonly StreamNode[],
  chaining: Chaining,
): Map<StreamNode, OperatorId> {
  const hasher = new NodeHasher(chaining)
  const hashedInputs = new Map<StreamNode, number>()
  const queue = nodes.filter((node) => node.inEdges.length === 0)
  const queued = new Set(queue)
  for (const node of queue) {
    const isFixed = (node.plan.operatorId ?? node.plan.uid) !== undefined
    if (!isFixed && (hashedInputs.get(node) ?? 0) < node.inEdges.length) {
      queued.delete(node)
      continue
    }
    hasher.hash(node)
    for (const { target } of node.outEdges) {
      hashedInputs.set(target, (hashedInputs.get(target) ?? 0) + 1)
      if (!queued.has(target)) queue.push(target)
      queued.add(target)
    }
  }
  return hasher.ids
}

function generatedId(
  node: StreamNode,
  ids: ReadonlyMap<StreamNode, OperatorId>,
  chaining: Chaining,
): OperatorId {
  const repeats = 1 + node.outEdges.filter((edge) => chaining.isChained(edge)).length
  const position = Buffer.allocUnsafe(4 * repeats)
  for (let index = 0; index < repeats; index++) position.writeInt32LE(ids.size, 4 * index)
  const hash = murmur3(position)
  for (const { source } of node.inEdges) {
    const other = Buffer.from(ids.get(source) ?? '', 'hex')
    for (let index = 0; index < 16; index++) hash[index] = (at(hash, index) * 37) ^ at(other, index)
  }
  return hash.toString('hex')
}

function collision(first: StreamNode, second: StreamNode, id: OperatorId): InvalidInputError {
  const uid = second.plan.uid ?? first.plan.uid ?? id
  return new InvalidInputError(
    `Hash collision on user-specified ID "${uid}". Most likely cause is a non-unique ID. ` +
      'Please check that all IDs specified via `uid(String)` are unique. ' +
      `It is on ${nodeLabel(first.plan)} and ${nodeLabel(second.plan)}.`,
  )
}
