import { randomFillSync } from 'node:crypto'

/** A seeded source of numbers and ids (sfc32). Not for secrets. */
export class Random {
  #a: number
  #b: number
  #c: number
  #d: number

  /** Without a seed, all 128 bits of state come from the system, so ids do not collide. */
  constructor(seed?: number) {
    const [a = 0, b = 0, c = 0, d = 0] =
      seed === undefined
        ? randomFillSync(new Uint32Array(4))
        : [0x9e3779b9, seed >>> 0, Math.floor(seed / 2 ** 32) >>> 0, 1]
    this.#a = a
    this.#b = b
    this.#c = c
    this.#d = d
    for (let round = 0; round < 15; round++) this.#uint32()
  }

  /** In [0, 1). */
  next(): number {
    return this.#uint32() / 2 ** 32
  }

  /** From `min` to `max`, both included. */
  between(min: number, max: number): number {
    return min + Math.floor(this.next() * (max - min + 1))
  }

  hex(digits: number): string {
    const bytes = Buffer.allocUnsafe(Math.ceil(digits / 8) * 4)
    for (let at = 0; at < bytes.length; at += 4) bytes.writeUInt32BE(this.#uint32(), at)
    return bytes.toString('hex', 0, Math.ceil(digits / 2)).slice(0, digits)
  }

  /** An id as Flink prints those of jobs, vertices and triggers. */
  id(): string {
    return this.hex(32)
  }

  /** An independent stream, so that one user's draws do not shift another's. */
  fork(): Random {
    const fork = new Random(0)
    fork.#a = this.#uint32()
    fork.#b = this.#uint32()
    fork.#c = this.#uint32()
    fork.#d = this.#uint32()
    return fork
  }

  #uint32(): number {
    const result = (((this.#a + this.#b) | 0) + this.#d) | 0
    this.#d = (this.#d + 1) | 0
    this.#a = this.#b ^ (this.#b >>> 9)
    this.#b = (this.#c + (this.#c << 3)) | 0
    this.#c = (((this.#c << 21) | (this.#c >>> 11)) + result) | 0
    return result >>> 0
  }
}
