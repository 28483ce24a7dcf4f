import { integer, option, text } from '../core/configuration.js'

// `flinklet taskmanager` sends one line, and gets one back: its id, or why it is refused. The
// TaskManager then lasts as long as the connection. This is not Flink's RPC.

/** Followed by the number of slots. */
export const REGISTER = 'flinklet taskmanager, slots: '
/** Followed by its id. */
export const REGISTERED = 'registered as '
export const KILLED = 'The TaskManager was killed.'

export const RPC_ADDRESS = option('jobmanager.rpc.address', text, '127.0.0.1')
export const RPC_PORT = option('jobmanager.rpc.port', integer(1, 65_535), 6123)
export const BIND_HOST = option('jobmanager.bind-host', text, undefined)
