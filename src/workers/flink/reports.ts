import { COLLECTED_ACCUMULATOR } from '../../packaging/flink-graph.js'
import { Accumulators } from '../../runtime/accumulators.js'
import { ClientOutput } from '../../runtime/client-output.js'
import { UnrecoverableError } from '../../runtime/unrecoverable.js'
import { encodeValue } from '../../streaming/data/encoder.js'
import type { CollectChunk } from '../../streaming/program.js'
import type { Line } from './line.js'
import { Op } from './protocol.js'

/** In base64 this stays under Flink's limit for a message, which is 10 MB. */
const MAX_COLLECTED_BYTES = 6 * 2 ** 20

/** What a task tells apart from its records: printed lines, accumulators, and what it has collected. */
export class Reports {
  readonly accumulators = new Accumulators()
  readonly client: ClientOutput
  readonly #line: Line
  readonly #told = new Map<string, number>()
  readonly #collected: CollectChunk[] = []
  #collectedBytes = 0

  constructor(line: Line) {
    this.#line = line
    this.client = new ClientOutput(
      (event) => {
        if (event.type === 'print') line.put(Op.PRINT).value(event.text)
        if (event.type === 'collect') this.#collect(event.chunk)
      },
      { branches: 1 },
    )
  }

  sendAccumulators(): void {
    for (const { name, type, value } of this.accumulators.values()) {
      if (this.#told.get(name) !== value) this.#accumulate(name, type, value)
      this.#told.set(name, value)
    }
  }

  /** No chunk is ever confirmed, so the last attempt has sent them all. */
  sendCollected(): void {
    const text = Buffer.from(encodeValue(this.#collected)).toString('base64')
    this.#accumulate(COLLECTED_ACCUMULATOR, 'Text', text)
  }

  #collect(chunk: CollectChunk): void {
    this.#collected.push(chunk)
    this.#collectedBytes += chunk.data.length
    if (this.#collectedBytes <= MAX_COLLECTED_BYTES) return
    throw new UnrecoverableError(
      `On Apache Flink, executeAndCollect returns at most ${MAX_COLLECTED_BYTES / 2 ** 20} MB. Write these records to a sink.`,
    )
  }

  #accumulate(...operands: [name: string, type: string, value: unknown]): void {
    const out = this.#line.put(Op.ACCUMULATE)
    for (const operand of operands) out.value(operand)
  }
}
