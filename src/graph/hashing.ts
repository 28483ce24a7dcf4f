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
    const id = operatorId ?? (uid === undefined ? this.#generate(node) : operatorIdOfUid(uid))
    const owner = this.#owners.get(id)
    if (owner) throw collision(owner, node, id)
    this.#owners.set(id, node)
    this.ids.set(node, id)
  }

  #generate(node: StreamNode): OperatorId {
    return generatedId(this.ids.size, {
      chainedOutputs: chainedOutputsOf(node, this.#chaining),
      inputs: node.inEdges.map(({ source }) => this.ids.get(source) ?? ''),
    })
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

/** What a generated id is made of, besides the node's position. */
interface IdParts {
  readonly chainedOutputs: number
  readonly inputs: readonly OperatorId[]
}

export const chainedOutputsOf = (node: StreamNode, chaining: Chaining): number =>
  node.outEdges.filter((edge) => chaining.isChained(edge)).length

export function generatedId(position: number, { chainedOutputs, inputs }: IdParts): OperatorId {
  const bytes = Buffer.allocUnsafe(4 * (1 + chainedOutputs))
  for (let index = 0; index <= chainedOutputs; index++) bytes.writeInt32LE(position, 4 * index)
  const hash = murmur3(bytes)
  for (const input of inputs) {
    const other = Buffer.from(input, 'hex')
    for (let index = 0; index < 16; index++) hash[index] = (at(hash, index) * 37) ^ at(other, index)
  }
  return hash.toString('hex')
}

/** The generated id that the node would have without inputs. 173 undoes 37, in a byte. */
export function withoutInputs(id: OperatorId, inputs: readonly OperatorId[]): OperatorId {
  const hash = Buffer.from(id, 'hex')
  for (const input of inputs.toReversed()) {
    const other = Buffer.from(input, 'hex')
    for (let index = 0; index < 16; index++)
      hash[index] = (at(hash, index) ^ at(other, index)) * 173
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
