import { Command } from 'commander'
import t from 'tap'
import { define } from '../../src/cli/commands/standalone-job.js'
import { rewriteStandaloneArgs } from '../../src/cli/flags/standalone-args.js'

const command = new Command()
define(command)
const read = (line: string, is120 = false) =>
  rewriteStandaloneArgs(line.split(' '), command, is120).join(' ')

t.test("a command line is split as Flink's is", async (t) => {
  const cases = {
    '-j A -jid 1 -s p -n x -n':
      '--job-classname=A --job-id=1 --fromSavepoint=p --allowNonRestoredState -- x -n',
    '--job-class=A -type t --job-id 1': '--job-classname=A -- -type t --job-id 1',
    '--jars a.jar b.jar,c.jar -D k=a=b -Dflag': '--jars=a.jar,b.jar,c.jar -D k=a=b -D flag=true --',
    '--jars a.jar -- --jars': '--jars=a.jar -- --jars',
    '--jars job.ts input': '--jars=job.ts -- input',
    '--jars plan.json --port 0': '--jars=plan.json --port 0 --',
    '--port 0 -j A --slots=2 --port 9000': '--port 0 --job-classname=A --slots=2 -- --port 9000',
    '--seed 1 --flink-args -c conf --seed 2': '--seed 1 --configDir=conf -- --seed 2',
    '-j': '--job-classname',
  }
  for (const [line, rewritten] of Object.entries(cases)) t.equal(read(line), rewritten, line)
  t.equal(
    read('-j A --host pod -r 1', true),
    '--job-classname=A -Djobmanager.rpc.address=pod -Drest.port=1 --',
  )
})
