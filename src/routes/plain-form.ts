/** A part of a multipart form. Only a file has a `fileName`. */
export interface Part {
  readonly name: string
  readonly fileName: string | undefined
  readonly content: Buffer
}

const FORM_TYPE = /^multipart\/form-data; ?boundary=([\w.-]{1,70})$/i
/** As Netty, curl, undici and browsers write a part whose names need no decoding. */
const PART_HEAD =
  /^\r\ncontent-disposition: form-data; name="(\w+)"(?:; filename="(\w[\w.+-]*)")?(?:\r\n(?:content-length: \d+|content-transfer-encoding: binary|content-type: [\w.+-]+\/[\w.+-]+(?:; ?charset=utf-8)?)){0,3}$/i

/**
 * Splits a whole form that holds nothing unusual, without the cost of busboy's streams.
 * Undefined for any other form, which is for busboy to read or refuse.
 */
export function splitPlainForm(bytes: Buffer, contentType: string): Part[] | undefined {
  const boundary = FORM_TYPE.exec(contentType)?.[1]
  if (boundary === undefined) return undefined
  const text = bytes.toString('latin1')
  const delimiter = `\r\n--${boundary}`
  if (!text.startsWith(delimiter.slice(2))) return undefined
  const parts: Part[] = []
  let start = delimiter.length - 2
  while (!text.startsWith('--', start)) {
    const end = text.indexOf(delimiter, start)
    const headEnd = text.indexOf('\r\n\r\n', start)
    if (headEnd < 0 || headEnd + 4 > end) return undefined
    const [, name, fileName] = PART_HEAD.exec(bytes.toString('latin1', start, headEnd)) ?? []
    if (name === undefined) return undefined
    parts.push({ name, fileName, content: bytes.subarray(headEnd + 4, end) })
    start = end + delimiter.length
  }
  return parts.length > 0 && /^--(\r\n)?$/.test(text.slice(start)) ? parts : undefined
}
