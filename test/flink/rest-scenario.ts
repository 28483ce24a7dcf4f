import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { recordedUpload } from '../support/uploads.js'
import type { Answer, Scenario, Target } from './scenario.js'
import { until } from './support.js'

function formOf(files: Record<string, Buffer | string>, request?: object) {
  const form = new FormData()
  if (request) form.append('request', JSON.stringify(request))
  for (const [index, [name, content]] of Object.entries(files).entries())
    form.append(`file_${index}`, new Blob([new Uint8Array(Buffer.from(content))]), name)
  return form
}

/** Flink wraps an exception in itself here and there, so a line counts once. */
function refusal({ status, body }: Answer) {
  const lines: string[] = body.errors.join('\n').split('\n')
  const told = lines
    .filter((line) => /^\S/.test(line))
    .map((line) => line.replace(/^Caused by: /, ''))
  return { status, errors: [...new Set(told)].join('\n') }
}

const verticesOf = (job: any) =>
  job.vertices.map(({ id, name, parallelism, maxParallelism, status }: any) => ({
    id,
    name,
    parallelism,
    maxParallelism,
    status,
  }))

/** Notes what the routes say of a running job's graph and settings. */
export async function noteJob(target: Target, label: string, jobId: string) {
  const job = await target.reaches(jobId, 'RUNNING')
  target.note(`${label}: vertices`, [job.name, verticesOf(job)])
  target.note(`${label}: plan`, job.plan.nodes)
  const config = await target.get(`/jobs/${jobId}/config`)
  target.note(`${label}: config`, config['execution-config'])
  target.note(`${label}: checkpoint config`, await target.get(`/jobs/${jobId}/checkpoints/config`))
}

async function operation(target: Target, jobId: string, route: string, body: object) {
  const { body: trigger } = await target.call('POST', `/jobs/${jobId}/${route}`, body)
  const path = `/jobs/${jobId}/savepoints/${trigger['request-id']}`
  return until(route, async () => (await target.get(path)).operation)
}

export async function cancel(target: Target, jobId: string) {
  await target.call('PATCH', `/jobs/${jobId}`)
  await target.reaches(jobId, 'CANCELED')
}

/** A deployer's upgrade of a job, through the jar routes. */
export const jarScenario: Scenario = async (target) => {
  const { folder } = target
  const options = ['execution.checkpointing.interval=1h', 'restart-strategy.type=fixed-delay']
  const programArgsList = ['endless', ...options, 'pipeline.global-job-parameters=a:1']
  const { stdout } = await target.flink.cli([
    'run',
    '-m',
    target.address,
    '-d',
    target.jar,
    ...programArgsList,
  ])
  const submitted = /JobID (\w{32})/.exec(stdout)?.[1]
  assert.ok(submitted, stdout)
  await noteJob(target, 'flink run', submitted)
  await cancel(target, submitted)
  if (target.simulated) {
    // A graph that `flink run` taught serves no run with arguments, but its exported plan does.
    const plan = await target.get(`/sim/jobs/${submitted}/plan`)
    assert.ok(
      (await target.call('POST', '/sim/jar-bindings', { entryClass: 'Jobs', plan })).status < 300,
    )
  }

  const upload = await target.call(
    'POST',
    '/jars/upload',
    formOf({ 'jobs.jar': readFileSync(target.jar) }),
  )
  target.note('upload', upload)
  const jar = `/jars/${upload.body.filename.split('/').at(-1)}`
  const { files } = await target.get('/jars')
  target.note(
    'list',
    files.map(({ uploaded, ...file }: any) => file),
  )
  const plan = await target.call('POST', `${jar}/plan`, { programArgsList, parallelism: 3 })
  target.note('plan', plan.body.plan.nodes)

  const run = (body: object, query = '') =>
    target.call('POST', `${jar}/run${query}`, { programArgsList, ...body })
  const jobId = 'a'.repeat(32)
  target.note('run', await run({ jobId }, '?parallelism=2'))
  await noteJob(target, 'jar run', jobId)
  target.note('same id', refusal(await run({ jobId })))
  const { location: savepointPath } = await operation(target, jobId, 'stop', {
    targetDirectory: folder,
  })
  target.note('stopped', verticesOf(await target.reaches(jobId, 'FINISHED')))
  target.note('cancel when finished', refusal(await target.call('PATCH', `/jobs/${jobId}`)))

  const upgraded = (await run({ savepointPath, parallelism: 1 })).body.jobid
  await noteJob(target, 'upgraded', upgraded)
  await cancel(target, upgraded)
  const flinkConfiguration = { 'pipeline.max-parallelism': '7' }
  target.note('other max parallelism', refusal(await run({ savepointPath, flinkConfiguration })))
  target.note('missing savepoint', refusal(await run({ savepointPath: `${folder}/gone` })))
  target.note('parallelism 0', refusal(await run({ parallelism: 0 })))
  target.note('unknown class', refusal(await run({ entryClass: 'Gone' })))

  target.note('delete', await target.call('DELETE', jar))
  target.note('delete again', refusal(await target.call('DELETE', jar)))
  target.note('run when deleted', refusal(await run({})))
}

export const badUploadScenario: Scenario = async (target) => {
  const graph = recordedUpload(target.flink.version, 'word-count')
  const named = { jobGraphFileName: 'a' }
  const forms: [string, string, FormData][] = [
    ['no request', '/jobs', formOf({ a: graph })],
    ['no graph', '/jobs', formOf({ b: graph }, named)],
    ['no jar', '/jobs', formOf({ a: graph }, { ...named, jobJarFileNames: ['b'] })],
    ['not a graph', '/jobs', formOf({ a: 'plain text' }, named)],
    ['not named .jar', '/jars/upload', formOf({ 'a.JAR': 'x' })],
    ['two jars', '/jars/upload', formOf({ 'a.jar': 'x', 'b.jar': 'x' })],
  ]
  for (const [label, path, form] of forms)
    target.note(label, refusal(await target.call('POST', path, form)))

  const { body } = await target.call(
    'POST',
    '/jars/upload',
    formOf({ 'junk.jar': 'no zip file at all, but long enough' }),
  )
  const jar = `/jars/${body.filename.split('/').at(-1)}`
  target.note('no zip', refusal(await target.call('POST', `${jar}/run`)))
  await target.call('DELETE', jar)
}
