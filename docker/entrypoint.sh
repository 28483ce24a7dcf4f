#!/usr/bin/env bash
# The entry point of the image that stands in for Apache Flink's, and takes its commands.
set -euo pipefail

# The base image's own entry point. Given any command, it links plugins and writes the options from
# the environment to config.yaml, where `flink run` and the SQL client find them, and then runs it.
flink_entrypoint=${FLINK_ENTRYPOINT:-/flink-entrypoint.sh}

start() {
  if [[ -x $flink_entrypoint ]]; then exec "$flink_entrypoint" "$@"; fi
  exec "$@"
}

command=${1:-help}
if (($#)); then shift; fi

# FLINK_PROPERTIES wins over these, as it does in Flink's image.
properties=
if [[ $command == standalone-job ]]; then
  # The next container must find a savepoint where this one's caller has asked for it.
  properties+=$'sim.rest.open-paths: true\n'
fi
if [[ -n ${JOB_MANAGER_RPC_ADDRESS:-} ]]; then
  properties+="jobmanager.rpc.address: $JOB_MANAGER_RPC_ADDRESS"$'\n'
fi
if [[ -n ${TASK_MANAGER_NUMBER_OF_TASK_SLOTS:-} ]]; then
  properties+="taskmanager.numberOfTaskSlots: $TASK_MANAGER_NUMBER_OF_TASK_SLOTS"$'\n'
fi
export FLINK_PROPERTIES=$properties${FLINK_PROPERTIES:-}

job_manager=(--task-managers 0 --accept-task-managers --log-level info)

case $command in
  jobmanager)
    # Flink's script takes the JobManager's address and the REST port before its options.
    for key in jobmanager.rpc.address rest.port; do
      if (($#)) && [[ $1 != -* ]]; then
        job_manager+=("-D$key=$1")
        shift
      fi
    done
    start flinklet serve --run-jars "${job_manager[@]}" "$@"
    ;;
  standalone-job) start flinklet standalone-job "${job_manager[@]}" --flink-args "$@" ;;
  taskmanager) start flinklet taskmanager "$@" ;;
  help)
    echo 'Usage: jobmanager | standalone-job [FLAGS] [ARGS] | taskmanager'
    echo "Flinklet simulates these three. Any other command runs as in Flink's image."
    ;;
  *) start "$command" "$@" ;;
esac
