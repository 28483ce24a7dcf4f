import { knownOptions, wholeNumber } from '../core/arguments.js'
import { withMethods } from './arguments.js'
import type { WatermarkStrategy } from './program.js'

export function checkedWatermarks<T>(strategy: WatermarkStrategy<T>): WatermarkStrategy<unknown> {
  withMethods('The watermark strategy', strategy, 'timestamp')
  // An instance of a class may have fields of its own.
  if (Object.getPrototypeOf(strategy) === Object.prototype) {
    knownOptions('A watermark strategy', strategy, [
      'timestamp',
      'maxOutOfOrdernessMs',
      'idleTimeoutMs',
    ])
  }
  wholeNumber('maxOutOfOrdernessMs', strategy.maxOutOfOrdernessMs ?? 0, 0)
  wholeNumber('idleTimeoutMs', strategy.idleTimeoutMs ?? 1, 1)
  return strategy
}
