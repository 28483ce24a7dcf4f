/** The metrics of one JobManager, TaskManager, job or subtask, as the text that Flink holds. */
export interface MetricGroup {
  keys(): Iterable<string>
  get(name: string): string | undefined
}

export function metricGroup(metrics: Readonly<Record<string, string | number>>): MetricGroup {
  return new Map(Object.entries(metrics).map(([name, value]) => [name, String(value)]))
}
