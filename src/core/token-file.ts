import { lstatSync, readFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

export const TOKEN_FORMAT = { format: 'flinklet-token', version: 1 }

export const tokenFolder = (): string =>
  join(tmpdir(), `flinklet-${process.getuid?.() ?? 'tokens'}`)

export function tokenPath(port: number): string {
  return join(tokenFolder(), `${port}.token.json`)
}

/** The token of this user's server on that port of this machine, if it left one. */
export function readToken(port: number): string | undefined {
  try {
    if (!isPrivate(tokenFolder())) return undefined
    const { format, version, token } = JSON.parse(readFileSync(tokenPath(port), 'utf8'))
    const known = format === TOKEN_FORMAT.format && version === TOKEN_FORMAT.version
    return known && typeof token === 'string' ? token : undefined
  } catch {
    return undefined
  }
}

/** Anyone can make a folder of that name in a shared temporary directory. Windows' is per user. */
export function isPrivate(folder: string): boolean {
  const stats = lstatSync(folder)
  if (!process.getuid) return stats.isDirectory()
  return stats.isDirectory() && stats.uid === process.getuid() && (stats.mode & 0o077) === 0
}
