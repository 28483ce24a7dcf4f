import { constants } from 'node:os'

export const SIGNALS = ['SIGINT', 'SIGTERM'] as const

/** npm and npx pass on the Ctrl-C that the terminal has already sent to their whole group. */
const ECHO_MS = 500

const listeners = new Set<NodeJS.SignalsListener>()
let listening = true

/** As a shell reports a process that the signal ended. */
export function exitCodeOf(signal: NodeJS.Signals): number {
  return 128 + constants.signals[signal]
}

/** The first Ctrl-C or SIGTERM calls `windDown`, and a second exits. Returns the way to undo it. */
export function onInterrupt(windDown: (signal: NodeJS.Signals) => void): () => void {
  let firstAt: number | undefined
  const listener = (signal: NodeJS.Signals): void => {
    if (firstAt === undefined) {
      firstAt = performance.now()
      windDown(signal)
    } else if (performance.now() - firstAt > ECHO_MS) process.exit(exitCodeOf(signal))
  }
  listeners.add(listener)
  if (listening) attach(listener, 'on')
  return () => {
    listeners.delete(listener)
    attach(listener, 'off')
  }
}

/** While nothing listens, an interrupt ends the process at once. */
export function listenForInterrupts(listen: boolean): void {
  if (listen === listening) return
  listening = listen
  for (const listener of listeners) attach(listener, listen ? 'on' : 'off')
}

function attach(listener: NodeJS.SignalsListener, change: 'on' | 'off'): void {
  for (const signal of SIGNALS) process[change](signal, listener)
}
