import { InputTime } from '../../src/runtime/exchange/input-time.js'

/**
 * What a task's event time does at steps such as `0=5`, `1=idle` and `1=active`, each after the
 * number of its step. `inputs` says for each channel which of two connected streams it is of.
 */
export function timeAfter(inputs: number[], steps: string) {
  const emitted: string[] = []
  let step = 0
  const time = new InputTime({
    watermark: (watermark) => emitted.push(`${step}:${watermark}`),
    setIdle: (idle) => emitted.push(`${step}:${idle ? 'idle' : 'active'}`),
  })
  const channels = inputs.map((input) => time.addChannel(input))
  for (const [index, what] of steps.split(' ').map((text) => text.split('='))) {
    step++
    const channel = channels[Number(index)]!
    if (what === 'idle' || what === 'active') channel.setIdle(what === 'idle')
    else channel.watermark(Number(what))
  }
  return emitted.join(' ')
}
