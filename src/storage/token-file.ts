import { rmSync } from 'node:fs'
import { makeFolder } from '../core/make-folder.js'
import { isPrivate, readToken, TOKEN_FORMAT, tokenFolder, tokenPath } from '../core/token-file.js'
import { ioError, replaceFile } from './files.js'

/** Leaves a server's token where this user's clients find it. Returns the way to remove it. */
export function writeToken(port: number, token: string): () => void {
  const path = tokenPath(port)
  try {
    makeFolder(tokenFolder(), 0o700)
    if (!isPrivate(tokenFolder())) throw new Error('its folder is not private to this user')
    replaceFile(path, `${JSON.stringify({ ...TOKEN_FORMAT, token })}\n`, {
      mode: 0o600,
      sync: false,
    })
  } catch (error) {
    throw ioError(`Could not write the token to ${path}. Set FLINKLET_TOKEN instead.`, error)
  }
  return () => {
    // A later server may have the port by now.
    if (readToken(port) === token) rmSync(path, { force: true })
  }
}
