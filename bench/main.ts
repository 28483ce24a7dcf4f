// npm run bench [-- SCENARIO...]. Results go to stdout as Markdown, and progress to stderr.
import { availableParallelism, cpus, loadavg, totalmem } from 'node:os'
import { checkpoint } from './checkpoint.js'
import { burst, lifecycle, requests, start, wide } from './control-plane.js'
import { jars } from './jars.js'
import { Lab } from './lab.js'
import { onFlink } from './on-flink.js'
import { largeProof, proof } from './proofs.js'
import { count, input, sessions, words } from './records.js'
import { isMet, tables } from './report.js'
import { churn, day, manyJobs, scaling } from './scale.js'
import type { Result, Scenario } from './scenario.js'

const AGAINST_FLINK = [
  start,
  lifecycle,
  burst,
  wide,
  requests,
  jars,
  count,
  words,
  onFlink,
  proof,
  largeProof,
]
const ALONE = [manyJobs, scaling, input, sessions, churn, day, checkpoint]
const SCENARIOS = [...AGAINST_FLINK, ...ALONE]

function select(name: string): Scenario[] {
  const named = name === 'alone' ? ALONE : SCENARIOS.filter((scenario) => scenario.name === name)
  if (named.length > 0) return named
  const names = (scenarios: Scenario[]): string => scenarios.map((each) => each.name).join(', ')
  console.error(`There is no scenario "${name}".`)
  console.error(`Against Flink, which needs a JDK: ${names(AGAINST_FLINK)}.`)
  console.error(`Flinklet alone, all chosen by "alone": ${names(ALONE)}.`)
  process.exit(2)
}

function machine(): string {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GB`
  const cores = `${availableParallelism()} cores (${cpus()[0]?.model})`
  return `${cores}, ${memory}, ${process.platform}, Node ${process.versions.node}, load ${loadavg()[0]?.toFixed(1)}`
}

const names = process.argv.slice(2)
const chosen = names.length > 0 ? [...new Set(names.flatMap(select))] : SCENARIOS
console.log(`${machine()}\n`)
const lab = new Lab()
const results: Result[] = []
for (const scenario of chosen) {
  const began = performance.now()
  process.stderr.write(`${scenario.name}... `)
  try {
    const found = await scenario.run(lab)
    results.push(...found)
    console.error(`${Math.round((performance.now() - began) / 1000)} s`)
    if (chosen.length > 1) process.stderr.write(tables(found))
  } catch (error) {
    console.error('failed:', error)
    process.exitCode = 1
  }
}
console.log(`\n${tables(results)}${results.filter(isMet).length} of ${results.length} goals met.\n`)
for (const { name, method } of chosen) console.log(`- \`${name}\`: ${method}`)
