import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { repoPath } from '../support/recordings.js'
import { jobsOf, settingsOf } from './main-scenario.js'
import { type Scenario, Target } from './scenario.js'
import {
  configFolder,
  freePorts,
  loopbackOptions,
  type Options,
  type Run,
  run,
  scratchFolder,
  until,
} from './support.js'

const JOB_ID = 'cd'.repeat(16)
const STAY = { 'execution.shutdown-on-application-finish': false }
const SUBMIT_FAILED = { 'execution.submit-failed-job-on-application-error': true }

/** `standalone-job.sh` with these arguments, or Flinklet's command, in one configuration folder. */
async function start(target: Target, args: string[], options: Options = {}, env = {}) {
  const folder = scratchFolder()
  const own = await loopbackOptions(folder, 4)
  const always = { 'web.refresh-interval': 10, 'user.artifacts.base-dir': folder }
  configFolder({ ...own, ...always, ...options }, folder)
  const { flink } = target
  const java = (name: string, ...more: string[]) =>
    flink.java([`org.apache.flink.${name}`, '--configDir', folder, ...more], [], env)
  const process_: Run = target.simulated
    ? run(process.execPath, [repoPath('build/src/cli/main.js'), 'standalone-job', ...args], {
        ...env,
        FLINK_HOME: flink.home,
        FLINK_CONF_DIR: folder,
      })
    : java('container.entrypoint.StandaloneApplicationClusterEntryPoint', ...args)
  let over = false
  void process_.then(() => (over = true))
  const rest = new Target(
    flink,
    target.jar,
    `http://127.0.0.1:${own['rest.port']}`,
    target.simulated,
  )
  const app = {
    rest,
    process: process_,
    exitCode: async () => (await process_).code,
    withTaskManager() {
      const taskManager = target.simulated || java('runtime.taskexecutor.TaskManagerRunner')
      void process_.then(() => taskManager === true || taskManager.kill())
      return app
    },
    /** The id of the job of this name, once it is there. */
    job: (name: string): Promise<string> =>
      until(`the job ${name}`, async () => {
        if (over) throw new Error(`It ended:\n${process_.printed.stdout}${process_.printed.stderr}`)
        return (await jobsOf(rest).catch(() => []))?.find((job) => job.name === name)?.jid
      }),
  }
  return app
}

const program = (target: Target, ...args: string[]) =>
  ['--jars', target.jar, '--job-classname', 'Programs'].concat(args)

export const exitScenario: Scenario = async (target) => {
  const cases: [string, string[], Options?][] = [
    ['main throws', program(target, 'throw')],
    ['main throws, and the cluster should stay', program(target, 'throw'), STAY],
    ['no job', program(target, 'none')],
    ['main exits', program(target, 'exit', '42')],
    ['no such class', ['--jars', target.jar, '--job-classname', 'Gone']],
    ['no such jar', ['--jars', join(target.folder, 'gone.jar')]],
    ['no job id', program(target, '--job-id', 'xyz', 'bounded')],
    ['no such savepoint', program(target, '--fromSavepoint', target.folder, 'echo')],
    ['a failed job for main', program(target, '--job-id', JOB_ID, 'throw'), SUBMIT_FAILED],
  ]
  for (const [label, args, options] of cases)
    target.note(label, await (await start(target, args, options)).exitCode())
  // Flink 2.2 exits with 2 on some runs and with 239 on others.
  const code = await (await start(target, program(target, 'bounded'), SUBMIT_FAILED)).exitCode()
  target.note('a failed job without a fixed id', code === 239 && !target.simulated ? 2 : code)
}

export const failedJobScenario: Scenario = async (target) => {
  const args = program(target, '--job-id', JOB_ID, 'throw')
  const app = await start(target, args, { ...STAY, ...SUBMIT_FAILED })
  target.note('id', (await app.job('(application driver)')) === JOB_ID)
  const { status } = await app.rest.get(`/jobs/${JOB_ID}/status`)
  const { exceptionHistory } = await app.rest.get(`/jobs/${JOB_ID}/exceptions`)
  const [{ exceptionName, stacktrace }] = exceptionHistory.entries
  target.note('failure', { status, exceptionName, stacktrace })
  app.process.kill('SIGTERM')
  target.note('SIGTERM', await app.exitCode())

  const jar = await target.flink.jar()
  const failing = (await start(target, ['--jars', jar, '-j', 'Jobs', 'fail'], {})).withTaskManager()
  await failing.rest.explode(await failing.job('fail'))
  target.note('the job fails', await failing.exitCode())
}

export const routesScenario: Scenario = async (target) => {
  const home = scratchFolder()
  mkdirSync(join(home, 'usrlib/deep'), { recursive: true })
  copyFileSync(target.jar, join(home, 'usrlib/deep/programs.jar'))
  const args = ['-Dpipeline.max-parallelism=12', 'echo', '--job-id', 'a b', '-Dx']
  const options = { 'parallelism.default': 2, 'pipeline.max-parallelism': 10 }
  const app = await start(target, args, options, { FLINK_LIB_DIR: join(home, 'lib') })
  const jobId = await app.job('1:echo|--job-id|a b|-Dx')
  target.note('a random id', /^0{8}|^f{8}|0{16}$/.test(jobId))
  target.note('settings', await settingsOf(app.rest, jobId))
  for (const route of ['GET /jars', 'POST /jars/upload', 'POST /jars/a.jar/run', 'POST /jobs'])
    target.note(route, await app.rest.call(...(route.split(' ') as [string, string])))
  target.note('features', (await app.rest.get('/config')).features)
  const shown = (await app.rest.get('/jobmanager/config')) as { key: string }[]
  target.note(
    'options',
    shown
      .filter(({ key }) => /^(execution\.target|pipeline\.max)/.test(key))
      .sort((a, b) => a.key.localeCompare(b.key)),
  )
  await app.rest.call('PATCH', `/jobs/${jobId}`).catch(() => {})
  target.note('cancelled', await app.exitCode())
}

export const severalJobsScenario: Scenario = async (target) => {
  const app = (
    await start(target, program(target, 'twice'), { ...STAY, 'execution.attached': true })
  ).withTaskManager()
  await app.rest.reaches(await app.job('second'), 'FINISHED')
  const [first, second] = (await jobsOf(app.rest)).sort((a, b) => a.name.localeCompare(b.name))
  target.note('one after the other', [first.state, first['end-time'] <= second['start-time']])
  await app.rest.call('DELETE', '/cluster').catch(() => {})
  target.note('DELETE /cluster', await app.exitCode())
  for (const args of [['--job-id', JOB_ID, 'twice'], ['collect'], ['sql-await']]) {
    const other = (await start(target, program(target, ...args))).withTaskManager()
    target.note(args.at(-1)!, await other.exitCode())
  }
}

export const savepointScenario: Scenario = async (target) => {
  const app = (await start(target, program(target, 'echo'))).withTaskManager()
  const job = `/jobs/${await app.job('1:echo')}`
  await app.rest.reaches(job.slice(6), 'RUNNING')
  const trigger = await app.rest.call('POST', `${job}/stop`, { targetDirectory: target.folder })
  await until('the job to end', () =>
    app.rest.get(`${job}/status`).then(({ status }) => status !== 'RUNNING', Boolean),
  )
  const { location } = await until('the savepoint', async () => {
    return (await app.rest.get(`${job}/savepoints/${trigger.body['request-id']}`)).operation
  })
  target.note('stopped', [location, await app.exitCode()])

  const args = program(target, '-s', location, '-n', 'client', target.folder)
  const next = (await start(target, args)).withTaskManager()
  const jobId = await next.job('client')
  await next.rest.reaches(jobId, 'RUNNING')
  target.note(
    'restored',
    (await next.rest.get(`/jobs/${jobId}/checkpoints`)).latest.restored.external_path,
  )
  writeFileSync(join(target.folder, 'go'), '')
  const { code, stdout } = await next.process
  target.note('stopped by its own main', [code, stdout.match(/^main saw .*/gm)])
}

export const highAvailabilityScenario: Scenario = async (target) => {
  const [port] = await freePorts(1)
  const settings = join(target.folder, 'zoo.cfg')
  writeFileSync(
    settings,
    `clientPortAddress=127.0.0.1\nclientPort=${port}\ndataDir=${target.folder}/zoo\ntickTime=200\n`,
  )
  const server =
    'org.apache.flink.shaded.zookeeper3.org.apache.zookeeper.server.ZooKeeperServerMain'
  const zooKeeper =
    !target.simulated &&
    target.flink.java(['-Dzookeeper.admin.enableServer=false', server, settings])
  const options = {
    'high-availability.type': 'zookeeper',
    'high-availability.cluster-id': 'orders-application',
    'high-availability.zookeeper.quorum': `127.0.0.1:${port}`,
    'high-availability.storageDir': `file://${target.folder}/ha`,
    'execution.checkpointing.dir': `file://${target.folder}/checkpoints`,
    'execution.checkpointing.interval': '200 ms',
  }
  const running = async (more = {}) => {
    const app = (
      await start(target, program(target, 'echo'), { ...options, ...more })
    ).withTaskManager()
    const jobId = await app.job('1:echo')
    await app.rest.reaches(jobId, 'RUNNING')
    const latest = await until('a checkpoint', async () => {
      const { latest } = await app.rest.get(`/jobs/${jobId}/checkpoints`)
      return latest.completed && latest
    })
    return { ...app, jobId, completed: latest.completed.id, restored: latest.restored?.id }
  }
  try {
    const first = await running()
    target.note('id', [...first.jobId].join(' '))
    first.process.kill('SIGTERM')
    target.note('SIGTERM', await first.exitCode())
    const second = await running()
    target.note('resumed after SIGTERM', second.restored >= first.completed)
    second.process.kill('SIGKILL')
    await second.exitCode()
    const third = await running()
    target.note('resumed after a kill', third.restored >= second.completed)
    await third.rest.call('PATCH', `/jobs/${third.jobId}`).catch(() => {})
    target.note('cancelled', await third.exitCode())

    const keep = { 'job-result-store.delete-on-commit': false }
    const fourth = await running({ ...keep, ...STAY })
    target.note('starts anew after its end', fourth.restored === undefined)
    await fourth.rest.call('PATCH', `/jobs/${fourth.jobId}`)
    await fourth.rest.reaches(fourth.jobId, 'CANCELED')
    fourth.process.kill('SIGTERM')
    await fourth.exitCode()
    const fifth = await start(target, program(target, 'echo'), { ...options, ...keep })
    target.note('a result that is kept bars a second run', await fifth.exitCode())
  } finally {
    if (zooKeeper) zooKeeper.kill()
  }
}
