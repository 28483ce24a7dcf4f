import { once } from 'node:events'
import { connect } from 'node:net'
import type { Scenario, Target } from './scenario.js'

/** Sends exactly these lines, and gives the status and the first line of the error, if any. */
async function exchange({ url }: Target, lines: string[], body = '') {
  const socket = connect(Number(new URL(url).port), '127.0.0.1').setEncoding('utf8')
  socket.write(`${lines.join('\r\n')}\r\n\r\n${body}`)
  let text = ''
  while (!text.endsWith('}')) text += (await once(socket, 'data'))[0]
  socket.destroy()
  const { errors } = JSON.parse(text.slice(text.indexOf('\r\n\r\n')))
  return [text.split(' ')[1], errors?.[0].split('\n')[0]]
}

/** At the limits of Flink's HTTP decoder, and one byte past them. */
export const requestHeadScenario: Scenario = async (target) => {
  const host = 'Host: 127.0.0.1'
  for (const length of [4096, 4097, 100_000]) {
    const line = `${'GET /overview?x='.padEnd(length - ' HTTP/1.1'.length, 'x')} HTTP/1.1`
    target.note(`a request line of ${length}`, await exchange(target, [line, host]))
  }
  const body = '{"savepoint-path":"file:///nowhere"}'
  const headers = [host, `Content-Length: ${body.length}`]
  for (const size of [8192, 8193]) {
    const filler = 'X-Filler: '.padEnd(size - headers.join('').length, 'x')
    const lines = ['POST /savepoint-disposal HTTP/1.1', ...headers, filler]
    target.note(`headers of ${size}`, await exchange(target, lines, body))
  }
}
