import type { Command } from 'commander'

interface CommandModule {
  /** Adds the command's arguments, options and action. */
  define(command: Command): void
  /** Turns the arguments into what commander reads. Default: `rewriteFlinkFlags`. */
  rewrite?(args: readonly string[], command: Command): string[]
}

interface CommandEntry {
  readonly name: string
  readonly summary: string
  load(): Promise<CommandModule>
}

export const COMMANDS: readonly CommandEntry[] = [
  {
    name: 'serve',
    summary: 'start a cluster',
    load: () => import('./serve.js'),
  },
  {
    name: 'standalone-job',
    summary: 'start a cluster for one application, which ends with it',
    load: () => import('./standalone-job.js'),
  },
  {
    name: 'taskmanager',
    summary: 'add slots to a cluster for as long as this command runs',
    load: () => import('./taskmanager.js'),
  },
  {
    name: 'run',
    summary: 'run a job, on a cluster or an embedded one',
    load: () => import('./run.js'),
  },
  {
    name: 'package',
    summary: 'make a jar of a TypeScript job, for Apache Flink',
    load: () => import('./package.js'),
  },
  {
    name: 'list',
    summary: "list a cluster's jobs",
    load: () => import('./list.js'),
  },
  {
    name: 'status',
    summary: 'show a job, and what keeps it from making progress',
    load: () => import('./status.js'),
  },
  {
    name: 'cancel',
    summary: 'cancel a job',
    load: () => import('./cancel.js'),
  },
  {
    name: 'stop',
    summary: 'stop a job with a savepoint',
    load: () => import('./stop.js'),
  },
  {
    name: 'savepoint',
    summary: 'take or dispose of a savepoint',
    load: () => import('./savepoint.js'),
  },
  {
    name: 'clone',
    summary: 'write a scenario that copies a live Flink cluster',
    load: () => import('./clone.js'),
  },
  {
    name: 'plan',
    summary: "show a job's chains, ids, regions and slots",
    load: () => import('./plan.js'),
  },
  {
    name: 'check',
    summary: 'say whether a job will restore from a savepoint, and how to fix it if not',
    load: () => import('./check.js'),
  },
  {
    name: 'inspect',
    summary: 'show what a savepoint or checkpoint holds',
    load: () => import('./inspect.js'),
  },
]
