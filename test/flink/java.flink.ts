import assert from 'node:assert/strict'
import { readdirSync } from 'node:fs'
import { test } from 'node:test'
import { throwable } from '../../src/core/errors.js'
import { serializeAccumulator } from '../../src/java/write-accumulator.js'
import { SERIAL_VERSION_UIDS, serializeThrowable } from '../../src/java/write-throwable.js'
import { compilerArguments } from '../../src/jvm/compile.js'
import { jdkTool, openFlinkHome } from '../../src/jvm/flink-home.js'
import { flinklet } from '../support/cli.js'
import { recordingPath } from '../support/recordings.js'
import { flinkVersions, installFlink, run, scratchFolder } from './support.js'

const WRAPPER = 'org.apache.flink.util.SerializedThrowable'

for (const version of flinkVersions()) {
  test(`java/ compiles against Flink ${version} without a warning`, async () => {
    const flink = openFlinkHome((await installFlink(version)).home)
    const strict = ['-Xlint:all', '-Werror', '-d', scratchFolder()]
    const { code, stderr } = await run(jdkTool('javac'), [...strict, ...compilerArguments(flink)])
    assert.equal(code, 0, stderr)
  })

  test(`Flink ${version} reads the failures and accumulators that Flinklet writes`, async () => {
    const flink = await installFlink(version)
    const text = 'é \0 😀'
    const cases: [Buffer, string][] = [
      ...[...SERIAL_VERSION_UIDS.keys()].map((name): [Buffer, string] => [
        serializeThrowable(throwable(name, text, throwable('TypeError', 'root'))),
        `[${name}|${name}: ${text}][${WRAPPER}|TypeError: root]`,
      ]),
      [serializeThrowable(throwable('RangeError', '')), `[${WRAPPER}|RangeError]`],
      [serializeAccumulator({ type: 'IntCounter', value: -3 }), 'java.lang.Integer -3'],
      [serializeAccumulator({ type: 'LongCounter', value: 2 ** 40 }), `java.lang.Long ${2 ** 40}`],
      [serializeAccumulator({ type: 'DoubleCounter', value: 2 }), 'java.lang.Double 2.0'],
      [
        serializeAccumulator({ type: 'Text', value: 'x'.repeat(70_000) }),
        `java.lang.String ${'x'.repeat(70_000)}`,
      ],
    ]
    const jar = await flink.jar('test/flink/ReadBytes.java')
    const args = cases.map(([bytes]) => bytes.toString('base64'))
    const { stdout, stderr, code } = await flink.java(['ReadBytes', ...args], [jar])
    assert.equal(code, 0, stderr)
    assert.deepEqual(
      stdout
        .trim()
        .split('\n')
        .map((line) => Buffer.from(line, 'base64').toString()),
      cases.map(([, printed]) => printed),
    )
  })

  test(`plan and check find a jar's job with the client of Flink ${version}`, async () => {
    const flink = await installFlink(version)
    const jar = await flink.jar()
    const env = { FLINK_HOME: flink.home, TMPDIR: scratchFolder() }

    const plan = await flinklet(['plan', jar, '-p', '3', '-c', 'Jobs', '--', 'endless'], { env })
    assert.equal(plan.code, 0, plan.stderr)
    assert.match(plan.stdout, /count -> discard: Writer/)

    const savepoint = recordingPath('savepoints/snapshots/plain-canonical')
    const check = await flinklet(['check', '--json', '-s', savepoint, jar, '--', 'renamed'], {
      env,
    })
    assert.equal(check.code, 1, check.stderr)
    const report = JSON.parse(check.stdout)
    assert.deepEqual([report.job, report.flinkVersion], ['renamed', version])

    const broken = await flinklet(['plan', jar, '--', 'nope'], { env })
    assert.equal(broken.code, 2)
    assert.match(broken.stderr, /failed without submitting a job.*Unknown job: nope/s)
    assert.deepEqual(readdirSync(env.TMPDIR), [])
  })
}
