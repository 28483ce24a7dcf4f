import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import * as fs from 'node:fs'
import { type AddressInfo, createServer } from 'node:net'
import { basename, dirname, join } from 'node:path'
import { after, before, describe, test } from 'node:test'
import { type CheckOptions, type CheckReport, checkSavepoint } from '../../src/index.js'
import { flinklet, startFlinklet } from '../support/cli.js'
import { type Flink, flinkVersions, installFlink, run, scratchFolder, until } from './support.js'
import { UPGRADES } from './upgrades/cases.js'
import { type Recorded, record } from './upgrades/record.js'

const local = (uri: string) => uri.replace(/^file:/, '')

function findings({ faults, unproven }: CheckReport) {
  const words = (one: CheckReport['faults'][0]) => [one.kind, one.uid, one.state].filter(Boolean)
  return [
    ...faults.map((one) => words(one).join(' ')),
    ...unproven.map((one) => `${words(one).join(' ')}?`),
  ].sort()
}

function digest(folder: string) {
  const hash = createHash('sha256')
  for (const name of fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort()) {
    const file = join(folder, name)
    hash.update(name).update(fs.statSync(file).isFile() ? fs.readFileSync(file) : '')
  }
  return hash.digest('hex')
}

/** Counts the connections that reach it. */
async function listener() {
  const seen = { port: '', connections: 0 }
  const server = createServer((socket) => socket.destroy()).on(
    'connection',
    () => seen.connections++,
  )
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  seen.port = String((server.address() as AddressInfo).port)
  return seen
}

for (const version of flinkVersions()) {
  describe(`check on Flink ${version}`, { concurrency: 2 }, () => {
    const upgrades = Object.entries(UPGRADES).filter(([, { only = version }]) => only === version)
    const TMPDIR = scratchFolder()
    /** What does not depend on the release is tried on one. */
    const onOne = version === flinkVersions()[0] ? test : () => {}
    let flink: Flink
    let recorded: (name: string) => Recorded
    before(async () => {
      flink = await installFlink(version)
      recorded = await record(flink, upgrades)
    })
    after(() => assert.deepEqual(fs.readdirSync(TMPDIR), []))

    const check = (name: string, options: Partial<CheckOptions> = {}) => {
      const { snapshot: savepoint, jar: job } = recorded(name)
      return checkSavepoint({
        savepoint,
        job,
        flinkHome: flink.home,
        timeoutMs: 180_000,
        ...options,
      })
    }
    const argsFor = (name: string) => ['check', '-s', recorded(name).snapshot, recorded(name).jar]
    const command = (args: string[], env = {}) =>
      flinklet(args, { env: { FLINK_HOME: flink.home, TMPDIR, ...env } })

    for (const [name, upgrade] of upgrades)
      test(`${name}: ${upgrade.finds.join(', ') || 'proven'}`, async () => {
        const { jar, failure } = recorded(name)
        assert.equal(Boolean(failure), upgrade.flink === 'fails', failure ?? 'Flink runs it')
        const untouched = digest(dirname(jar))
        const report = await check(name)
        assert.deepEqual(findings(report), upgrade.finds, JSON.stringify(report, null, 2))
        assert.equal(report.verdict === 'restored', upgrade.finds.length === 0)
        assert.equal(digest(dirname(jar)), untouched)
        if (!failure || report.verdict !== 'failed') return
        const classes = report.faults.flatMap(({ exception }) => exception?.split(':')[0] ?? [])
        assert.ok(
          classes.some((name) => failure.includes(name)),
          `${classes} in ${failure}`,
        )
      })

    test('the command prints types, messages and fixes, and -n accepts only the loss', async () => {
      const { code, stdout } = await command([...argsFor('every-fault-at-once'), '-n'])
      assert.equal(code, 1)
      assert.match(stdout, /^failed +KeyedProcess +work .*drops "old"$/m)
      assert.match(
        stdout,
        /"seen" of .*\n {2}Old type: Long\n {2}New type: String\n {2}Flink says: \S+StateMigrationException.*\n {2}Fix: Keep the old type/,
      )
      assert.match(stdout, /4 faults\.\n$/)
      assert.equal((await command([...argsFor('renamed'), '-n', '-p', '5'])).code, 0)
    })

    test('no sink is opened, committed or aborted', async () => {
      const outside = await listener()
      const args = [outside.port]
      assert.equal((await check('two-phase', { args, allow: ['network'] })).verdict, 'restored')
      if (version === '1.20') {
        assert.equal((await check('two-phase-function', { args })).verdict, 'restored')
        const allowed = await check('two-phase-function', { args, allow: ['network'] })
        assert.deepEqual(findings(allowed), ['not-rehearsed ledger?'])
      }
      assert.equal(outside.connections, 0)
    })

    test('the network is denied to main and to open, unless it is allowed', async () => {
      const outside = await listener()
      const args = (deed: string) => [deed, outside.port]
      const denied = await command([...argsFor('mischief'), '--', ...args('open-connects')])
      assert.equal(denied.code, 3)
      assert.match(denied.stdout, /"work"\) tried to reach 127.0.0.1:\d+.*\n.*--allow network/)
      assert.deepEqual(findings(await check('mischief', { args: args('main-tries') })), ['denied?'])
      for (const deed of version === flinkVersions()[0] ? ['aside', 'natively'] : []) {
        const report = await check('mischief', { args: args(`open-connects-${deed}`) })
        assert.deepEqual(findings(report), ['denied work?'], deed)
      }
      await assert.rejects(check('mischief', { args: args('main-connects') }), /--allow network/)
      assert.equal(outside.connections, 0)
      const allowed = await check('mischief', { args: args('open-connects'), allow: ['network'] })
      assert.equal(allowed.verdict, 'restored')
      await until('the allowed connection', () => outside.connections > 0)
    })

    onOne('so are writes and processes, and nothing allows a write to the snapshot', async () => {
      const file = join(scratchFolder(), 'file')
      for (const deed of ['open-writes', 'open-spawns'])
        assert.deepEqual(findings(await check('mischief', { args: [deed, file] })), [
          'denied work?',
        ])
      const inside = join(local(recorded('mischief').snapshot), 'file')
      const allow = ['network', 'processes', 'writes'] as const
      assert.equal(
        (await check('mischief', { args: ['open-writes', inside], allow })).verdict,
        'unproven',
      )
      assert.deepEqual([file, inside].filter(fs.existsSync), [])
    })

    onOne('an open that fails hides no fault in the states that it has declared', async () => {
      const report = await check('kryo-on-rocksdb', { args: ['open-spawns', scratchFolder()] })
      assert.deepEqual(findings(report), ['denied work?', 'state-unreadable work seen'])
    })

    onOne('a savepoint that has lost all its state files is damaged', async () => {
      const savepoint = scratchFolder()
      fs.cpSync(
        join(local(recorded('heap-evolved').snapshot), '_metadata'),
        join(savepoint, '_metadata'),
      )
      assert.deepEqual(findings(await check('heap-evolved', { savepoint })), [
        'state-file-unreadable work',
      ])
    })

    onOne('code that throws, exits or hangs gets a clear end', async () => {
      for (const [deed, code, text] of [
        ['open-throws', 1, /Flink says: java.lang.IllegalStateException: No licence/],
        ['open-exits', 1, /called System.exit\(7\) while it was initialized or opened/],
        ['open-hangs', 3, /hung for 10 s while it was initialized or opened/],
        ['main-exits', 2, /main called System.exit\(7\) without submitting/],
        ['main-hangs', 2, /main ran for 10 s without submitting/],
      ] as const) {
        const limit = deed.endsWith('hangs') ? ['--timeout', '10'] : []
        const ended = await command([...argsFor('mischief'), ...limit, '--', deed])
        assert.equal(ended.code, code, deed)
        assert.match(ended.stdout + ended.stderr, text)
      }
    })

    for (const signal of ['SIGINT', 'SIGKILL'] as const)
      onOne(`no JVM and no file outlives ${signal}`, async () => {
        const env = { FLINK_HOME: flink.home, TMPDIR: scratchFolder() }
        const files = () => fs.readdirSync(env.TMPDIR, { recursive: true, encoding: 'utf8' })
        const running = startFlinklet([...argsFor('mischief'), '--', 'open-hangs'], { env })
        await until('open to hang', () => files().some((name) => name.includes('hanging')))
        if (signal === 'SIGINT') await running.printed(/^Restoring KeyedProcess: /m, 'stderr')
        const { stdout: jvm } = await run('pgrep', ['-P', String(running.child.pid)])
        running.child.kill(signal)
        assert.equal((await running.ended).code, signal === 'SIGINT' ? 130 : null)
        const state = async () => (await run('ps', ['-o', 'stat=', '-p', jvm.trim()])).stdout
        await until('the JVM to end', async () => /^(Z.*)?\s*$/.test(await state()))
        assert.deepEqual(files(), [])
      })

    test("a remote snapshot is read through Flink's plugin", async () => {
      const plugins = scratchFolder()
      const jar = join(plugins, 'bucket', 'bucket.jar')
      const service = 'META-INF/services/org.apache.flink.core.fs.FileSystemFactory'
      const root = scratchFolder()
      fs.cpSync(await flink.jar('test/flink/upgrades/Bucket.java'), jar)
      fs.mkdirSync(dirname(join(root, service)), { recursive: true })
      fs.writeFileSync(join(root, service), 'Bucket')
      await run('jar', ['--update', '--file', jar, '-C', root, service])
      const { snapshot, jar: job } = recorded('heap-evolved')
      const copy = join(root, basename(snapshot))
      fs.cpSync(local(snapshot), copy, { recursive: true })
      const args = ['check', '-s', `bucket://b/${basename(snapshot)}`, job]
      const remote = (...more: string[]) =>
        command([...args, ...more], { FLINK_PLUGINS_DIR: plugins })

      const whole = await remote('-D', `bucket.root=${root}`)
      assert.equal(whole.code, 0, whole.stdout + whole.stderr)
      if (version !== flinkVersions()[0]) return
      assert.match((await remote()).stderr, /Cannot read bucket:.*no credentials/)
      assert.match((await command(args)).stderr, /Could not find a file system.* 'bucket'/)
      fs.rmSync(join(copy, fs.readdirSync(copy).find((name) => name !== '_metadata')!))
      const damaged = await remote('-D', `bucket.root=${root}`)
      assert.equal(damaged.code, 1)
      assert.match(damaged.stdout, /bucket:\/\/b\/savepoint.* is missing/)
    })

    test("inspect counts each state's entries, in every layout", async () => {
      for (const name of ['heap-evolved', 'heap-checkpoint', 'rocksdb-incremental']) {
        const { snapshot, jar } = recorded(name)
        const jars = name === 'heap-checkpoint' ? ['--jar', jar] : []
        const { stdout, stderr } = await command(['inspect', snapshot, ...jars])
        assert.match(stdout, /keyed state "seen": VALUE, String, 10 entries, 78\.\d KB/, stderr)
        assert.match(
          stdout,
          /"orders": LIST, List<shop.Order {amount: Long, shop: String}>, 10 entries/,
        )
        assert.match(stdout, /"baskets": MAP, Map<Long, shop.Basket \(Kryo\)>, 30 entries/)
        assert.match(stdout, /operator state "offsets": UNION, List<Long>, 2 entries, 16 B/)
      }
    })

    onOne('a JDK or a Flink that will not do is named, with the way out', async () => {
      const [newer, otherFlink] = [scratchFolder(), scratchFolder()]
      fs.mkdirSync(join(newer, 'bin'))
      // What the JVM prints from release 24 on.
      const refusal = 'echo "Enabling a Security Manager is not supported." >&2; exit 1'
      fs.writeFileSync(join(newer, 'bin/java'), `#!/bin/sh\n${refusal}\n`, { mode: 0o755 })
      fs.mkdirSync(join(otherFlink, 'lib'))
      fs.writeFileSync(join(otherFlink, 'lib/flink-dist-1.18.1.jar'), '')
      await check('mischief')
      for (const [env, text] of [
        [{ JAVA_HOME: newer }, /no security manager.*JDK 17 or 21/],
        [{ JAVA_HOME: otherFlink }, /Install a JDK/],
        [
          { FLINK_HOME: otherFlink },
          /holds Flink 1.18.1.* 1.20 or 2.2|holds Flink 1.18.1.* 2.2 or 1.20/,
        ],
        [{ FLINK_HOME: '' }, /Set FLINK_HOME/],
      ] as const) {
        const { code, stderr } = await command(argsFor('mischief'), env)
        assert.equal(code, 2)
        assert.match(stderr, text)
      }
    })
  })
}
