import { InvalidInputError } from '../core/errors.js'
import { FieldError } from '../core/field-error.js'
import { read } from '../core/validate.js'
import { type DataSource, readYamlFile } from '../core/yaml-file.js'
import { checkClusterOptions } from '../jobmaster/job-settings.js'
import { FLINK_ROUTES } from '../routes/flink/flink-routes.js'
import { type CompiledScenario, compileScenario, within } from '../simulation/compile-scenario.js'
import { type ParsedScenario, SCENARIO } from '../simulation/scenario-format.js'
import { type ClusterOptions, type ClusterSettings, clusterSettings } from './cluster-options.js'

/** What the caller gave wins over what the scenario says. */
function merged(options: ClusterOptions, scenario: ParsedScenario): ClusterOptions {
  const { taskManagers } = scenario
  return {
    ...options,
    flinkVersion: options.flinkVersion ?? scenario.flinkVersion,
    clock: options.clock ?? scenario.clock,
    seed: options.seed ?? scenario.seed,
    taskManagers: options.taskManagers ?? (typeof taskManagers === 'object' ? 0 : taskManagers),
    slots: options.slots ?? scenario.slots,
    configuration: { ...scenario.configuration, ...options.configuration },
  }
}

/** Throws `InvalidInputError`, which names the line if the scenario is a file. */
export async function loadScenario(
  options: ClusterOptions,
): Promise<{ settings: ClusterSettings; scenario: CompiledScenario }> {
  const given = options.scenario
  // First by themselves, so that a bad flag is not blamed on a line of the file.
  checkClusterOptions(clusterSettings(options))
  const source: DataSource =
    typeof given === 'string'
      ? await readYamlFile(given)
      : { json: given, folder: '.', place: () => 'Invalid scenario' }
  try {
    const parsed = read(SCENARIO, source.json)
    const settings = within(['configuration'], parsed.configuration, () => {
      const settings = clusterSettings(merged(options, parsed))
      checkClusterOptions(settings)
      return settings
    })
    const scenario = compileScenario(
      options.taskManagers === undefined ? parsed : { ...parsed, taskManagers: undefined },
      { ...settings, folder: source.folder, routes: [...FLINK_ROUTES.keys()] },
    )
    return { settings, scenario }
  } catch (error) {
    if (!(error instanceof FieldError)) throw error
    throw new InvalidInputError(`${source.place(error.fault.path)}: ${error.message}`)
  }
}
