import { readFileSync } from 'node:fs'
import type { Answer, Scenario, Target } from './scenario.js'
import { until } from './support.js'

/** The cluster's side of each contest between the cluster, the request and the code. */
export const CLUSTER_OPTIONS = {
  'parallelism.default': 2,
  'pipeline.max-parallelism': 10,
  'execution.checkpointing.interval': '50 s',
  'execution.checkpointing.timeout': '51 s',
  'restart-strategy.type': 'fixed-delay',
  'restart-strategy.fixed-delay.attempts': 5,
}

export async function upload(target: Target, jar = target.jar): Promise<string> {
  const form = new FormData()
  form.append('jarfile', new Blob([readFileSync(jar)]), 'programs.jar')
  return (await target.call('POST', '/jars/upload', form)).body.filename.replace(/^.*\//, '')
}

/** The SQL planner numbers its nodes through the life of its JVM. */
const unnumbered = (text: string) => text.replace(/\[\d+\]/g, '[N]')

export const jobsOf = async (target: Target): Promise<any[]> =>
  (await target.get('/jobs/overview')).jobs

/** What a job shows of the options that it was built with. */
export async function settingsOf(target: Target, jobId: string) {
  const job = await until('the job to be built', async () => {
    const details = await target.get(`/jobs/${jobId}`)
    return !/INITIALIZING|CREATED/.test(details.state) && details
  })
  // Of a graph that does not compile, Flinklet keeps no checkpoint settings.
  const built = job.name !== 'same uid'
  const { interval, timeout } = built ? await target.get(`/jobs/${jobId}/checkpoints/config`) : job
  const config = (await target.get(`/jobs/${jobId}/config`))['execution-config']
  return {
    name: job.name,
    vertices: job.vertices.map((v: any) => [
      v.id,
      unnumbered(v.name),
      v.parallelism,
      v.maxParallelism,
    ]),
    interval: interval > 2 ** 53 ? 'never' : interval,
    timeout,
    config,
  }
}

/** Notes the answer and each job that the request has left, and then ends those. */
export async function noteRun(target: Target, label: string, path: string, body?: object) {
  const before = new Set((await jobsOf(target)).map(({ jid }) => jid))
  const answer = await target.call('POST', path, body)
  const added = (await jobsOf(target)).filter(({ jid }) => !before.has(jid))
  const jobs = []
  for (const { jid } of added.sort((a, b) => a.name.localeCompare(b.name))) {
    jobs.push({ answered: jid === answer.body.jobid, ...(await settingsOf(target, jid)) })
    await target.call('PATCH', `/jobs/${jid}`)
    await until('the job to end', async () =>
      /ED$/.test((await target.get(`/jobs/${jid}/status`)).status),
    )
  }
  // Flinklet adds which operators share a uid.
  const errors = answer.body.errors?.map((text: string) => text.replace(/ It is on node .*/g, ''))
  target.note(label, { status: answer.status, errors, jobs })
}

function notePlan(target: Target, label: string, { status, body }: Answer) {
  const { jid, ...plan } = body.plan ?? {}
  const text = unnumbered(JSON.stringify({ status, errors: body.errors, plan }))
  target.note(`plan: ${label}`, JSON.parse(text))
}

const PROGRAMS =
  'throw error none empty same-uid twice two-environments throw-after async runtime collect'

export const programScenario: Scenario = async (target) => {
  const jar = `/jars/${await upload(target)}`
  const both = async (label: string, body: object) => {
    await noteRun(target, label, `${jar}/run`, body)
    notePlan(target, label, await target.call('POST', `${jar}/plan`, body))
  }
  for (const program of PROGRAMS.split(' ')) await both(program, { programArgsList: [program] })
  for (const name of ['Other', 'NoMain', 'BadInitializer', 'Missing'])
    await both(`entry class ${name}`, { entryClass: `Programs$${name}` })
  const jobId = 'ab'.repeat(16)
  await both('one id for two jobs', { programArgsList: ['two-environments'], jobId })
  await both('an id that is taken', { programArgsList: ['bounded'], jobId })
  await both('a caught refusal', { programArgsList: ['catch'], jobId })
  await both('no such savepoint', {
    programArgsList: ['echo'],
    savepointPath: `file:${target.folder}`,
  })
  await both('parallelism 0', { programArgsList: ['echo'], parallelism: 0 })
  await both('above the maximum', { programArgsList: ['echo'], parallelism: 11 })
  await both('a list', { programArgsList: ['echo', 'a b', '"c"', '', 'd,e', 'é😀', '\n'] })
  const line = `echo "a b" 'c d' --e="f g" h'i #j "" k\\ l`
  await both('a line', { programArgs: line })
  await noteRun(
    target,
    'a line in the query',
    `${jar}/run?program-args=${encodeURIComponent(line)}`,
  )
  await noteRun(target, 'a list in the query', `${jar}/run?programArg=echo,a%20b,,c,&programArg=d`)
}

export const sqlScenario: Scenario = async (target) => {
  const jar = `/jars/${await upload(target)}`
  for (const program of ['sql', 'table', 'sql-await', 'sql-select', 'sql-invalid']) {
    const body = { programArgsList: [program] }
    await noteRun(target, program, `${jar}/run`, body)
    notePlan(target, program, await target.call('POST', `${jar}/plan`, body))
  }
}

export const precedenceScenario: Scenario = async (target) => {
  const jar = `/jars/${await upload(target)}`
  const flinkConfiguration = {
    'parallelism.default': '4',
    'pipeline.name': 'named by the request',
    'pipeline.max-parallelism': '20',
    'execution.checkpointing.interval': '60 s',
    'restart-strategy.type': 'none',
  }
  const inCode = ['parallelism.default=1', 'pipeline.name=code', 'pipeline.max-parallelism=40']
  const requests = {
    'the cluster alone': { programArgsList: ['unnamed'] },
    'the request over the cluster': { programArgsList: ['unnamed'], flinkConfiguration },
    'a request without a parallelism': { programArgsList: ['unnamed'], flinkConfiguration: {} },
    'the field over the options': { programArgsList: ['echo'], flinkConfiguration, parallelism: 5 },
    'setters over the request': {
      programArgsList: ['setters'],
      flinkConfiguration,
      parallelism: 5,
    },
    "the code's options over the request": {
      programArgsList: ['unnamed', ...inCode, 'execution.checkpointing.interval=80 s'],
      flinkConfiguration,
      parallelism: 5,
    },
    'an older key in the request': {
      programArgsList: ['unnamed'],
      flinkConfiguration: { 'restart-strategy': 'none', 'pipeline.operator-chaining': 'false' },
    },
    'code that may set nothing': {
      programArgsList: ['unnamed', 'pipeline.name=code'],
      flinkConfiguration: { 'execution.program-config.enabled': 'false' },
    },
    'a value that does not parse': {
      programArgsList: ['unnamed'],
      flinkConfiguration: { 'execution.checkpointing.interval': 'often' },
    },
  }
  const { plan } = (await target.call('POST', `${jar}/plan`, requests['the cluster alone'])).body
  const overrides = { 'pipeline.jobvertex-parallelism-overrides': `${plan.nodes[0].id}:3` }
  const ofVertex = { programArgsList: ['unnamed'], flinkConfiguration: overrides }
  for (const [label, body] of Object.entries({ ...requests, 'one vertex': ofVertex })) {
    await noteRun(target, label, `${jar}/run`, body)
    notePlan(target, label, await target.call('POST', `${jar}/plan`, body))
  }
}
