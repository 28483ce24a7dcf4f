import { boolean, type Configuration, option } from '../core/configuration.js'
import { InvalidInputError } from '../core/errors.js'

const SSL = option('security.ssl.enabled', boolean, false)
const REST_SSL = option('security.ssl.rest.enabled', boolean, undefined)

/** Flink would encrypt this port, and may ask callers for a certificate. Plain HTTP opens more. */
export function refuseTls(configuration: Configuration): void {
  const forRest = REST_SSL.get(configuration)
  if (!(forRest ?? SSL.get(configuration))) return
  throw new InvalidInputError(
    `${(forRest ? REST_SSL : SSL).key} is true, but Flinklet has no TLS and checks no certificates. ` +
      `To serve plain HTTP to whoever reaches the port, set ${REST_SSL.key} to false.`,
  )
}
