import type { RouteModule } from './api.js'
import { dashboardRoutes } from './dashboard/routes.js'
import { docsRoutes } from './docs.js'
import { backPressureRoutes } from './flink/back-pressure.js'
import { checkpointRoutes } from './flink/checkpoints.js'
import { clusterRoutes } from './flink/cluster.js'
import { coordinationRoute } from './flink/coordinators.js'
import { dataSetRoutes } from './flink/datasets.js'
import { exceptionsRoute } from './flink/exceptions.js'
import { jarRoutes } from './flink/jars.js'
import { jobResultRoutes } from './flink/job-results.js'
import { jobRoutes } from './flink/jobs.js'
import { jvmRoutes } from './flink/jvm.js'
import { logRoutes } from './flink/logs.js'
import { metricRoutes } from './flink/metrics.js'
import { rescalingRoutes } from './flink/rescaling.js'
import { savepointRoutes } from './flink/savepoints.js'
import { submitRoute } from './flink/submit.js'
import { subtaskRoutes } from './flink/subtasks.js'
import { taskManagerRoutes } from './flink/taskmanagers.js'
import { terminationRoutes } from './flink/termination.js'
import { vertexRoutes } from './flink/vertices.js'
import { prometheusRoute } from './metrics/prometheus.js'
import { clockRoutes } from './sim/clock.js'
import { controlRoutes } from './sim/control.js'
import { faultRoutes } from './sim/faults.js'
import { jarBindingRoutes } from './sim/jar-bindings.js'
import { simJobRoutes } from './sim/jobs.js'
import { journalRoute } from './sim/journal.js'
import { loadRoutes } from './sim/load.js'
import { outputRoutes } from './sim/output.js'
import { recordRoutes } from './sim/record.js'
import { watchTraffic } from './sim/traffic.js'

/** Every route of the server. Their hooks run in this order, after the safety checks. */
export const ROUTE_MODULES: readonly RouteModule[] = [
  watchTraffic,
  // Flink's routes
  clusterRoutes,
  submitRoute,
  jarRoutes,
  jobRoutes,
  jobResultRoutes,
  exceptionsRoute,
  terminationRoutes,
  savepointRoutes,
  checkpointRoutes,
  rescalingRoutes,
  vertexRoutes,
  subtaskRoutes,
  taskManagerRoutes,
  logRoutes,
  dataSetRoutes,
  jvmRoutes,
  coordinationRoute,
  metricRoutes,
  backPressureRoutes,
  // Flinklet's own
  controlRoutes,
  clockRoutes,
  faultRoutes,
  journalRoute,
  simJobRoutes,
  recordRoutes,
  jarBindingRoutes,
  loadRoutes,
  outputRoutes,
  prometheusRoute,
  docsRoutes,
  dashboardRoutes,
]
