import { setImmediate as nextTurn } from 'node:timers/promises'
import { BLOCK_BYTES, type Block, type RowCutter, type TextFile } from './text-file.js'

export const SPLIT_VERSION = 1
const PROBE_BYTES = 512
const BLOCKS_PER_TURN = 16

/** Stands for a row that gives no record, such as a repeated header. A split's `skip` counts it. */
export const NO_RECORD = Symbol('no record')

/** `Layout` is what a file's top says of its rows, as plain data. */
export interface RowFormat<Layout> {
  /** Whether the end of a row can be found from anywhere, without reading all before it. */
  readonly seekable: boolean
  /** Reads the top of the file. Its records start at `offset`. */
  begin(file: TextFile, size: number): { readonly offset: number; readonly layout: Layout }
  /** Whether a restored split's layout is of this format. */
  owns(layout: Layout): boolean
  cutter(layout: Layout): RowCutter
  records(file: TextFile, block: Block, layout: Layout): unknown[]
}

/** The records from `offset` to `end`, but for the first `skip`. Checkpoints store it. */
export interface FileSplit<Layout> {
  readonly version: number
  readonly path: string
  readonly offset: number
  readonly end: number
  readonly skip: number
  readonly layout: Layout
}

/** The first ends of rows at or after each of the `targets`. */
async function rowEndsNear(
  file: TextFile,
  { from, to, targets }: { from: number; to: number; targets: readonly number[] },
  cut: RowCutter,
  seekable: boolean,
): Promise<number[]> {
  const ends: number[] = []
  let offset = from
  let blocks = 0
  for (const target of targets) {
    if (seekable) offset = Math.max(offset, target - PROBE_BYTES)
    while (offset < target) {
      const size = Math.min(BLOCK_BYTES, Math.max(PROBE_BYTES, target - offset))
      const [block] = file.blocks(offset, to, cut, size)
      offset += block?.bytes.length ?? 0
      if (++blocks % BLOCKS_PER_TURN === 0) await nextTurn()
    }
    ends.push(offset)
  }
  return ends
}

/** Cuts the rows from `start`, or from the first, up to `size` into parts of about `splitBytes`. */
export async function splitFile<Layout>(
  file: TextFile,
  { start, size, splitBytes }: { start: number; size: number; splitBytes: number },
  format: RowFormat<Layout>,
): Promise<FileSplit<Layout>[]> {
  const { offset: first, layout } = format.begin(file, size)
  const from = Math.max(start, first)
  const parts = Math.max(1, Math.round((size - from) / splitBytes))
  const step = Math.ceil((size - from) / parts / file.unitBytes) * file.unitBytes
  const targets = Array.from({ length: parts - 1 }, (_, index) => from + (index + 1) * step)
  const range = { from, to: size, targets: targets.filter((target) => target < size) }
  const ends = [...(await rowEndsNear(file, range, format.cutter(layout), format.seekable)), size]
  return ends
    .map((end, index) => {
      const offset = ends[index - 1] ?? from
      return { version: SPLIT_VERSION, path: file.path, offset, end, skip: 0, layout }
    })
    .filter(({ offset, end }) => offset < end)
}

/**
 * Where the rows start that follow the first `length` bytes of the file, past a line break that
 * those lacked. Undefined if they end within a row.
 */
export function rowAfter(file: TextFile, length: number): number | undefined {
  const { size } = file.stat()
  if (length > size) return undefined
  if (length <= file.start || length === size) return length
  const last = length - file.unitBytes
  const around = file.units(file.read(last, Math.min(3 * file.unitBytes, size - last)))
  const [rowEnd] = /^[^\r\n]?(\r\n?|\n)/.exec(around) ?? []
  return rowEnd === undefined ? undefined : last + rowEnd.length * file.unitBytes
}
