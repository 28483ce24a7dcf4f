import { once } from 'node:events'
import { createServer, type Socket } from 'node:net'
import { InvalidInputError } from '../core/errors.js'
import { HEARTBEAT_LAG } from '../taskmanager/options.js'
import { BIND_HOST, KILLED, REGISTER, REGISTERED, RPC_PORT } from '../taskmanager/registration.js'
import type { ControlPlane } from './control-plane.js'

const MAX_LINE = 64
/** How soon a process learns that its TaskManager was removed from the cluster. */
const WATCH_MS = 250

/** Lets `flinklet taskmanager` add a TaskManager for as long as its connection lasts. */
export async function acceptTaskManagers(plane: ControlPlane): Promise<() => void> {
  const { configuration, host: restHost } = plane.settings
  const [host, port] = [BIND_HOST.get(configuration) || restHost, RPC_PORT.get(configuration)]
  const sockets = new Set<Socket>()
  const closing = new AbortController()
  const server = createServer({ keepAlive: true, keepAliveInitialDelay: 10_000 }, (socket) => {
    sockets.add(socket)
    socket.on('error', () => {}).on('close', () => sockets.delete(socket))
    let line = ''
    socket.setEncoding('utf8').on('data', (text: string) => {
      line += text
      if (!line.includes('\n') && line.length < MAX_LINE) return
      socket.removeAllListeners('data')
      if (line.startsWith(REGISTER))
        register(socket, Number(line.slice(REGISTER.length)), plane, closing.signal)
      else socket.destroy()
    })
  })
  await once(server.listen(port, host), 'listening').catch((error: Error) => {
    throw new InvalidInputError(
      `Cannot listen for TaskManagers on ${host}:${port}: ${error.message}`,
    )
  })
  return () => {
    closing.abort()
    server.close()
    for (const socket of sockets) socket.destroy()
  }
}

function register(socket: Socket, slots: number, plane: ControlPlane, closing: AbortSignal): void {
  const { resourceManager, clock, settings } = plane
  let id: string
  try {
    id = resourceManager.addTaskManager(slots).id
  } catch (error) {
    socket.end(`${(error as Error).message}\n`)
    return
  }
  socket.write(`${REGISTERED}${id}\n`)
  clock.settle()
  const watch = setInterval(() => {
    // After a reset, the process registers again.
    if (plane.resourceManager !== resourceManager) socket.destroy()
    else if (!resourceManager.findTaskManager(id) && socket.writable) socket.end(`${KILLED}\n`)
  }, WATCH_MS)
  socket.once('close', () => {
    clearInterval(watch)
    if (closing.aborted || plane.resourceManager !== resourceManager) return
    resourceManager.killTaskManager(id, {
      noticeAfterMs: HEARTBEAT_LAG.get(settings.configuration),
    })
    clock.settle()
  })
}
