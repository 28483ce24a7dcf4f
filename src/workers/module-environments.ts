import type { ConfigurationValues } from '../client/submission.js'
import type { Configuration } from '../core/configuration.js'
import type { EnvironmentJob } from '../environments/environments.js'
import * as plain from '../environments/index.js'
import type { PackCode } from '../environments/job-code.js'
import type { JobSubmission } from '../streaming/job-client.js'

type Deploy = (pack: PackCode) => Promise<EnvironmentJob>

/** What runs a job's module: `flinklet run`, or the job's own process. */
export interface ModuleHost {
  /** Is given every job of every environment. `deploy` runs it where its environment says. */
  submit(submission: JobSubmission, deploy: Deploy): Promise<EnvironmentJob>
  /** Runs a job of `getExecutionEnvironment()`. */
  deploy(submission: JobSubmission, pack: PackCode): Promise<EnvironmentJob>
}

const Environment = plain.StreamExecutionEnvironment

/** A module makes its environments itself, so it imports subclasses whose jobs go to `host`. */
export function environmentsFor(host: ModuleHost, defaults: Configuration): typeof plain {
  function hosted<Class extends object>(Base: Class): Class {
    abstract class Hosted extends (Base as typeof Environment) {
      /** As in Flink, the command line gives defaults, and what the job sets itself wins. */
      static override getExecutionEnvironment(
        own?: ConfigurationValues,
      ): plain.StreamExecutionEnvironment {
        return new Context({ ...defaults, ...own })
      }

      static override createLocalEnvironment(...given: unknown[]): plain.LocalStreamEnvironment {
        return new Local(Environment.createLocalEnvironment(...(given as [])).getConfiguration())
      }

      static override createRemoteEnvironment(
        name: string,
        port: number,
        own?: ConfigurationValues,
      ): plain.RemoteStreamEnvironment {
        return new Remote({ host: name, port }, own)
      }

      protected override submit(submission: JobSubmission): Promise<EnvironmentJob> {
        return host.submit(submission, (pack) => this.deploy(submission, pack))
      }
    }
    return Hosted as Class
  }
  class ContextEnvironment extends Environment {
    protected override deploy(submission: JobSubmission, pack: PackCode): Promise<EnvironmentJob> {
      return host.deploy(submission, pack)
    }
  }
  const Context = hosted(ContextEnvironment)
  const Local = hosted(plain.LocalStreamEnvironment)
  const Remote = hosted(plain.RemoteStreamEnvironment)
  // The other three are not its subclasses, but those of the class that it stands for.
  const Any = Object.defineProperty(hosted(Environment), Symbol.hasInstance, {
    value: (value: unknown) => value instanceof Environment,
  })
  return {
    StreamExecutionEnvironment: Any,
    LocalStreamEnvironment: Local,
    RemoteStreamEnvironment: Remote,
  }
}
