# Generated from the route schemas by `npm run generate`.
openapi: 3.1.0
info:
  title: Flinklet
  version: 0.1.0
  description: |-
    Apache Flink's REST API as Flinklet answers it, and Flinklet's own routes under `/sim`.

    Flink's routes answer with and without the prefix `/v1`. On each, `x-flink` says whether the answer is faithful, modelled or unsupported. Every refusal has the body `{"errors": [...]}`.
  license:
    name: Apache-2.0
    identifier: Apache-2.0
components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
  schemas:
    ErrorBody:
      type: object
      required:
        - errors
      properties:
        errors:
          type: array
          items:
            type: string
      title: ErrorBody
    PlanInfo:
      type: object
      properties:
        jid:
          type: string
        name:
          type: string
        type:
          type: string
        nodes:
          type: array
          items:
            type: object
            required:
              - id
              - operator
              - parallelism
              - operator_strategy
              - description
              - optimizer_properties
            properties:
              id:
                type: string
                pattern: ^[0-9a-fA-F]{32}$
              operator:
                type: string
              parallelism:
                type: integer
              operator_strategy:
                type: string
              description:
                type: string
              optimizer_properties:
                type: object
                properties: {}
              inputs:
                type: array
                items:
                  type: object
                  required:
                    - id
                    - num
                    - exchange
                    - ship_strategy
                  properties:
                    id:
                      type: string
                      pattern: ^[0-9a-fA-F]{32}$
                    num:
                      type: integer
                    exchange:
                      type: string
                    ship_strategy:
                      type: string
      title: PlanInfo
    StateCountsInfo:
      type: object
      required:
        - CREATED
        - SCHEDULED
        - DEPLOYING
        - INITIALIZING
        - RUNNING
        - CANCELING
        - FINISHED
        - CANCELED
        - FAILED
        - RECONCILING
      properties:
        CREATED:
          type: integer
        SCHEDULED:
          type: integer
        DEPLOYING:
          type: integer
        INITIALIZING:
          type: integer
        RUNNING:
          type: integer
        CANCELING:
          type: integer
        FINISHED:
          type: integer
        CANCELED:
          type: integer
        FAILED:
          type: integer
        RECONCILING:
          type: integer
      title: StateCountsInfo
    IoMetricsInfo:
      type: object
      required:
        - read-bytes
        - read-bytes-complete
        - write-bytes
        - write-bytes-complete
        - read-records
        - read-records-complete
        - write-records
        - write-records-complete
        - accumulated-backpressured-time
        - accumulated-idle-time
        - accumulated-busy-time
      properties:
        read-bytes:
          type: integer
        read-bytes-complete:
          type: boolean
        write-bytes:
          type: integer
        write-bytes-complete:
          type: boolean
        read-records:
          type: integer
        read-records-complete:
          type: boolean
        write-records:
          type: integer
        write-records-complete:
          type: boolean
        accumulated-backpressured-time:
          type: integer
        accumulated-idle-time:
          type: integer
        accumulated-busy-time:
          type: number
      title: IoMetricsInfo
    FailureInfo:
      type: object
      required:
        - class
        - stack-trace
        - serialized-throwable
      properties:
        class:
          type: string
        stack-trace:
          type: string
        serialized-throwable:
          type: string
          description: A Java-serialized exception, in base64.
      title: FailureInfo
    TriggerResponse:
      type: object
      required:
        - request-id
      properties:
        request-id:
          type: string
          pattern: ^[0-9a-fA-F]{32}$
      title: TriggerResponse
    SummaryInfo:
      type: object
      required:
        - min
        - max
        - avg
        - p50
        - p90
        - p95
        - p99
        - p999
      properties:
        min:
          type: integer
        max:
          type: integer
        avg:
          type: integer
        p50:
          anyOf:
            - type: number
            - type: string
              enum:
                - NaN
        p90:
          anyOf:
            - type: number
            - type: string
              enum:
                - NaN
        p95:
          anyOf:
            - type: number
            - type: string
              enum:
                - NaN
        p99:
          anyOf:
            - type: number
            - type: string
              enum:
                - NaN
        p999:
          anyOf:
            - type: number
            - type: string
              enum:
                - NaN
      title: SummaryInfo
    CheckpointInfo:
      type: object
      required:
        - className
        - id
        - status
        - latest_ack_timestamp
        - checkpointed_size
        - state_size
        - end_to_end_duration
        - alignment_buffered
        - processed_data
        - persisted_data
        - num_subtasks
        - num_acknowledged_subtasks
        - is_savepoint
        - savepointFormat
        - trigger_timestamp
        - checkpoint_type
        - tasks
      properties:
        className:
          type: string
          enum:
            - in_progress
            - completed
            - failed
        id:
          type: integer
        status:
          type: string
          enum:
            - IN_PROGRESS
            - COMPLETED
            - FAILED
        latest_ack_timestamp:
          type: integer
        checkpointed_size:
          type: integer
        state_size:
          type: integer
        end_to_end_duration:
          type: integer
        alignment_buffered:
          type: integer
        processed_data:
          type: integer
        persisted_data:
          type: integer
        num_subtasks:
          type: integer
        num_acknowledged_subtasks:
          type: integer
        is_savepoint:
          type: boolean
        savepointFormat:
          anyOf:
            - type: string
              enum:
                - CANONICAL
                - NATIVE
            - type: "null"
        trigger_timestamp:
          type: integer
        checkpoint_type:
          type: string
          enum:
            - CHECKPOINT
            - UNALIGNED_CHECKPOINT
            - SAVEPOINT
            - SYNC_SAVEPOINT
        tasks:
          type: object
          additionalProperties:
            type: object
            required:
              - id
              - status
              - latest_ack_timestamp
              - checkpointed_size
              - state_size
              - end_to_end_duration
              - alignment_buffered
              - processed_data
              - persisted_data
              - num_subtasks
              - num_acknowledged_subtasks
            properties:
              id:
                type: integer
              status:
                type: string
                enum:
                  - IN_PROGRESS
                  - COMPLETED
                  - FAILED
              latest_ack_timestamp:
                type: integer
              checkpointed_size:
                type: integer
              state_size:
                type: integer
              end_to_end_duration:
                type: integer
              alignment_buffered:
                type: integer
              processed_data:
                type: integer
              persisted_data:
                type: integer
              num_subtasks:
                type: integer
              num_acknowledged_subtasks:
                type: integer
        external_path:
          type: string
        discarded:
          type: boolean
        failure_timestamp:
          type: integer
        failure_message:
          anyOf:
            - type: string
            - type: "null"
      title: CheckpointInfo
    AttemptInfo:
      type: object
      required:
        - subtask
        - status
        - attempt
        - endpoint
        - start-time
        - end-time
        - duration
        - metrics
        - taskmanager-id
        - status-duration
        - start_time
      properties:
        subtask:
          type: integer
        status:
          type: string
          enum:
            - CREATED
            - SCHEDULED
            - DEPLOYING
            - INITIALIZING
            - RUNNING
            - CANCELING
            - FINISHED
            - CANCELED
            - FAILED
            - RECONCILING
        attempt:
          type: integer
        host:
          type: string
          description: Only as Flink 1.20.
        endpoint:
          type: string
        start-time:
          type: integer
        end-time:
          type: integer
        duration:
          type: integer
        metrics:
          $ref: "#/components/schemas/IoMetricsInfo"
        taskmanager-id:
          type: string
        status-duration:
          type: object
          required:
            - CREATED
            - SCHEDULED
            - DEPLOYING
            - INITIALIZING
            - RUNNING
          properties:
            CREATED:
              type: integer
            SCHEDULED:
              type: integer
            DEPLOYING:
              type: integer
            INITIALIZING:
              type: integer
            RUNNING:
              type: integer
        start_time:
          type: integer
      title: AttemptInfo
    Spread:
      type: object
      required:
        - min
        - max
        - avg
        - sum
        - median
        - p25
        - p75
        - p95
      properties:
        min:
          type: integer
        max:
          type: integer
        avg:
          type: integer
        sum:
          type: integer
        median:
          type: integer
        p25:
          type: integer
        p75:
          type: integer
        p95:
          type: integer
      title: Spread
    AggregatedInfo:
      type: object
      required:
        - metrics
        - status-duration
      properties:
        metrics:
          type: object
          required:
            - read-bytes
            - write-bytes
            - read-records
            - write-records
            - accumulated-backpressured-time
            - accumulated-idle-time
            - accumulated-busy-time
          properties:
            read-bytes:
              $ref: "#/components/schemas/Spread"
            write-bytes:
              $ref: "#/components/schemas/Spread"
            read-records:
              $ref: "#/components/schemas/Spread"
            write-records:
              $ref: "#/components/schemas/Spread"
            accumulated-backpressured-time:
              $ref: "#/components/schemas/Spread"
            accumulated-idle-time:
              $ref: "#/components/schemas/Spread"
            accumulated-busy-time:
              $ref: "#/components/schemas/Spread"
        status-duration:
          type: object
          required:
            - CREATED
            - SCHEDULED
            - DEPLOYING
            - INITIALIZING
            - RUNNING
          properties:
            CREATED:
              $ref: "#/components/schemas/Spread"
            SCHEDULED:
              $ref: "#/components/schemas/Spread"
            DEPLOYING:
              $ref: "#/components/schemas/Spread"
            INITIALIZING:
              $ref: "#/components/schemas/Spread"
            RUNNING:
              $ref: "#/components/schemas/Spread"
      title: AggregatedInfo
    ResourceProfile:
      type: object
      required:
        - cpuCores
        - taskHeapMemory
        - taskOffHeapMemory
        - managedMemory
        - networkMemory
        - extendedResources
      properties:
        cpuCores:
          type: number
        taskHeapMemory:
          type: integer
        taskOffHeapMemory:
          type: integer
        managedMemory:
          type: integer
        networkMemory:
          type: integer
        extendedResources:
          type: object
          properties: {}
      title: ResourceProfile
    FaultRule:
      oneOf:
        - description: Answers with this status, and does not apply the request.
          type: object
          required:
            - effect
            - request
            - status
          properties:
            effect:
              type: string
              enum:
                - status
            request:
              type: object
              required:
                - path
              properties:
                method:
                  description: "Default: any."
                  type: string
                  enum:
                    - GET
                    - POST
                    - PUT
                    - PATCH
                    - DELETE
                path:
                  description: With or without /v1. * is any text, and :jobid or the like one segment.
                  type: string
                  minLength: 1
                  maxLength: 500
                body:
                  description: Fields that the JSON body must have. * is any text, and null a missing field.
                  type: object
                  additionalProperties: {}
              additionalProperties: false
            status:
              type: integer
              minimum: 200
              maximum: 599
            message:
              type: string
              minLength: 1
              maxLength: 65536
            html:
              description: Answers with a proxy's page, and not with Flink's JSON.
              type: boolean
            retryAfter:
              description: Sent as Retry-After, in whole seconds.
              anyOf:
                - type: integer
                  minimum: 0
                  maximum: 1000000000000
                - type: string
            times:
              description: "Default: 1, or always if the rule has for."
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 9007199254740991
                - type: string
                  enum:
                    - always
            skip:
              description: Lets this many matches pass first.
              type: integer
              minimum: 0
              maximum: 9007199254740991
            probability:
              description: "The chance that a match fires the rule. Default: 1."
              type: number
              minimum: 0
              maximum: 1
            seed:
              description: "Default: from the cluster's seed."
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            when:
              description: The rule sleeps until this happens.
              anyOf:
                - type: string
                  enum:
                    - job-submitted
                    - job-running
                    - job-restarting
                    - job-cancelling
                    - job-canceled
                    - job-finished
                    - job-failed
                    - checkpoint-completed
                    - savepoint-triggered
                    - savepoint-completed
                    - savepoint-failed
                    - stop-triggered
                    - stop-completed
                    - stop-failed
                    - jobmanager-restarted
                - type: object
                  required:
                    - event
                  properties:
                    event:
                      type: string
                      enum:
                        - job-submitted
                        - job-running
                        - job-restarting
                        - job-cancelling
                        - job-canceled
                        - job-finished
                        - job-failed
                        - checkpoint-completed
                        - savepoint-triggered
                        - savepoint-completed
                        - savepoint-failed
                        - stop-triggered
                        - stop-completed
                        - stop-failed
                        - jobmanager-restarted
                    jobId:
                      type: string
                      pattern: ^[0-9a-fA-F]{32}$
                    jobName:
                      description: "* is any text."
                      type: string
                      minLength: 1
                      maxLength: 4096
                  additionalProperties: false
            after:
              description: The rule sleeps this long after it is added, or after its event.
              anyOf:
                - type: integer
                  minimum: 0
                  maximum: 1000000000000
                - type: string
            for:
              description: How long the rule is then awake.
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 1000000000000
                - type: string
          additionalProperties: false
        - description: "Applies the request late: after the duration, or when the rule is removed."
          type: object
          required:
            - effect
            - request
          properties:
            effect:
              type: string
              enum:
                - delay
            request:
              type: object
              required:
                - path
              properties:
                method:
                  description: "Default: any."
                  type: string
                  enum:
                    - GET
                    - POST
                    - PUT
                    - PATCH
                    - DELETE
                path:
                  description: With or without /v1. * is any text, and :jobid or the like one segment.
                  type: string
                  minLength: 1
                  maxLength: 500
                body:
                  description: Fields that the JSON body must have. * is any text, and null a missing field.
                  type: object
                  additionalProperties: {}
              additionalProperties: false
            duration:
              description: "Default: until the rule is removed."
              anyOf:
                - type: integer
                  minimum: 0
                  maximum: 1000000000000
                - type: string
            times:
              description: "Default: 1, or always if the rule has for."
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 9007199254740991
                - type: string
                  enum:
                    - always
            skip:
              description: Lets this many matches pass first.
              type: integer
              minimum: 0
              maximum: 9007199254740991
            probability:
              description: "The chance that a match fires the rule. Default: 1."
              type: number
              minimum: 0
              maximum: 1
            seed:
              description: "Default: from the cluster's seed."
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            when:
              description: The rule sleeps until this happens.
              anyOf:
                - type: string
                  enum:
                    - job-submitted
                    - job-running
                    - job-restarting
                    - job-cancelling
                    - job-canceled
                    - job-finished
                    - job-failed
                    - checkpoint-completed
                    - savepoint-triggered
                    - savepoint-completed
                    - savepoint-failed
                    - stop-triggered
                    - stop-completed
                    - stop-failed
                    - jobmanager-restarted
                - type: object
                  required:
                    - event
                  properties:
                    event:
                      type: string
                      enum:
                        - job-submitted
                        - job-running
                        - job-restarting
                        - job-cancelling
                        - job-canceled
                        - job-finished
                        - job-failed
                        - checkpoint-completed
                        - savepoint-triggered
                        - savepoint-completed
                        - savepoint-failed
                        - stop-triggered
                        - stop-completed
                        - stop-failed
                        - jobmanager-restarted
                    jobId:
                      type: string
                      pattern: ^[0-9a-fA-F]{32}$
                    jobName:
                      description: "* is any text."
                      type: string
                      minLength: 1
                      maxLength: 4096
                  additionalProperties: false
            after:
              description: The rule sleeps this long after it is added, or after its event.
              anyOf:
                - type: integer
                  minimum: 0
                  maximum: 1000000000000
                - type: string
            for:
              description: How long the rule is then awake.
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 1000000000000
                - type: string
          additionalProperties: false
        - description: Closes the connection, and does not apply the request.
          type: object
          required:
            - effect
            - request
          properties:
            effect:
              type: string
              enum:
                - drop
            request:
              type: object
              required:
                - path
              properties:
                method:
                  description: "Default: any."
                  type: string
                  enum:
                    - GET
                    - POST
                    - PUT
                    - PATCH
                    - DELETE
                path:
                  description: With or without /v1. * is any text, and :jobid or the like one segment.
                  type: string
                  minLength: 1
                  maxLength: 500
                body:
                  description: Fields that the JSON body must have. * is any text, and null a missing field.
                  type: object
                  additionalProperties: {}
              additionalProperties: false
            times:
              description: "Default: 1, or always if the rule has for."
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 9007199254740991
                - type: string
                  enum:
                    - always
            skip:
              description: Lets this many matches pass first.
              type: integer
              minimum: 0
              maximum: 9007199254740991
            probability:
              description: "The chance that a match fires the rule. Default: 1."
              type: number
              minimum: 0
              maximum: 1
            seed:
              description: "Default: from the cluster's seed."
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            when:
              description: The rule sleeps until this happens.
              anyOf:
                - type: string
                  enum:
                    - job-submitted
                    - job-running
                    - job-restarting
                    - job-cancelling
                    - job-canceled
                    - job-finished
                    - job-failed
                    - checkpoint-completed
                    - savepoint-triggered
                    - savepoint-completed
                    - savepoint-failed
                    - stop-triggered
                    - stop-completed
                    - stop-failed
                    - jobmanager-restarted
                - type: object
                  required:
                    - event
                  properties:
                    event:
                      type: string
                      enum:
                        - job-submitted
                        - job-running
                        - job-restarting
                        - job-cancelling
                        - job-canceled
                        - job-finished
                        - job-failed
                        - checkpoint-completed
                        - savepoint-triggered
                        - savepoint-completed
                        - savepoint-failed
                        - stop-triggered
                        - stop-completed
                        - stop-failed
                        - jobmanager-restarted
                    jobId:
                      type: string
                      pattern: ^[0-9a-fA-F]{32}$
                    jobName:
                      description: "* is any text."
                      type: string
                      minLength: 1
                      maxLength: 4096
                  additionalProperties: false
            after:
              description: The rule sleeps this long after it is added, or after its event.
              anyOf:
                - type: integer
                  minimum: 0
                  maximum: 1000000000000
                - type: string
            for:
              description: How long the rule is then awake.
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 1000000000000
                - type: string
          additionalProperties: false
        - description: Applies the request, then closes the connection or answers with the status.
          type: object
          required:
            - effect
            - request
          properties:
            effect:
              type: string
              enum:
                - lose-reply
            request:
              type: object
              required:
                - path
              properties:
                method:
                  description: "Default: any."
                  type: string
                  enum:
                    - GET
                    - POST
                    - PUT
                    - PATCH
                    - DELETE
                path:
                  description: With or without /v1. * is any text, and :jobid or the like one segment.
                  type: string
                  minLength: 1
                  maxLength: 500
                body:
                  description: Fields that the JSON body must have. * is any text, and null a missing field.
                  type: object
                  additionalProperties: {}
              additionalProperties: false
            status:
              type: integer
              minimum: 200
              maximum: 599
            message:
              type: string
              minLength: 1
              maxLength: 65536
            html:
              description: Answers with a proxy's page, and not with Flink's JSON.
              type: boolean
            retryAfter:
              description: Sent as Retry-After, in whole seconds.
              anyOf:
                - type: integer
                  minimum: 0
                  maximum: 1000000000000
                - type: string
            times:
              description: "Default: 1, or always if the rule has for."
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 9007199254740991
                - type: string
                  enum:
                    - always
            skip:
              description: Lets this many matches pass first.
              type: integer
              minimum: 0
              maximum: 9007199254740991
            probability:
              description: "The chance that a match fires the rule. Default: 1."
              type: number
              minimum: 0
              maximum: 1
            seed:
              description: "Default: from the cluster's seed."
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            when:
              description: The rule sleeps until this happens.
              anyOf:
                - type: string
                  enum:
                    - job-submitted
                    - job-running
                    - job-restarting
                    - job-cancelling
                    - job-canceled
                    - job-finished
                    - job-failed
                    - checkpoint-completed
                    - savepoint-triggered
                    - savepoint-completed
                    - savepoint-failed
                    - stop-triggered
                    - stop-completed
                    - stop-failed
                    - jobmanager-restarted
                - type: object
                  required:
                    - event
                  properties:
                    event:
                      type: string
                      enum:
                        - job-submitted
                        - job-running
                        - job-restarting
                        - job-cancelling
                        - job-canceled
                        - job-finished
                        - job-failed
                        - checkpoint-completed
                        - savepoint-triggered
                        - savepoint-completed
                        - savepoint-failed
                        - stop-triggered
                        - stop-completed
                        - stop-failed
                        - jobmanager-restarted
                    jobId:
                      type: string
                      pattern: ^[0-9a-fA-F]{32}$
                    jobName:
                      description: "* is any text."
                      type: string
                      minLength: 1
                      maxLength: 4096
                  additionalProperties: false
            after:
              description: The rule sleeps this long after it is added, or after its event.
              anyOf:
                - type: integer
                  minimum: 0
                  maximum: 1000000000000
                - type: string
            for:
              description: How long the rule is then awake.
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 1000000000000
                - type: string
          additionalProperties: false
        - description: Applies the request, and answers after the duration, or when the rule is removed.
          type: object
          required:
            - effect
            - request
          properties:
            effect:
              type: string
              enum:
                - delay-reply
            request:
              type: object
              required:
                - path
              properties:
                method:
                  description: "Default: any."
                  type: string
                  enum:
                    - GET
                    - POST
                    - PUT
                    - PATCH
                    - DELETE
                path:
                  description: With or without /v1. * is any text, and :jobid or the like one segment.
                  type: string
                  minLength: 1
                  maxLength: 500
                body:
                  description: Fields that the JSON body must have. * is any text, and null a missing field.
                  type: object
                  additionalProperties: {}
              additionalProperties: false
            duration:
              description: "Default: until the rule is removed."
              anyOf:
                - type: integer
                  minimum: 0
                  maximum: 1000000000000
                - type: string
            times:
              description: "Default: 1, or always if the rule has for."
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 9007199254740991
                - type: string
                  enum:
                    - always
            skip:
              description: Lets this many matches pass first.
              type: integer
              minimum: 0
              maximum: 9007199254740991
            probability:
              description: "The chance that a match fires the rule. Default: 1."
              type: number
              minimum: 0
              maximum: 1
            seed:
              description: "Default: from the cluster's seed."
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            when:
              description: The rule sleeps until this happens.
              anyOf:
                - type: string
                  enum:
                    - job-submitted
                    - job-running
                    - job-restarting
                    - job-cancelling
                    - job-canceled
                    - job-finished
                    - job-failed
                    - checkpoint-completed
                    - savepoint-triggered
                    - savepoint-completed
                    - savepoint-failed
                    - stop-triggered
                    - stop-completed
                    - stop-failed
                    - jobmanager-restarted
                - type: object
                  required:
                    - event
                  properties:
                    event:
                      type: string
                      enum:
                        - job-submitted
                        - job-running
                        - job-restarting
                        - job-cancelling
                        - job-canceled
                        - job-finished
                        - job-failed
                        - checkpoint-completed
                        - savepoint-triggered
                        - savepoint-completed
                        - savepoint-failed
                        - stop-triggered
                        - stop-completed
                        - stop-failed
                        - jobmanager-restarted
                    jobId:
                      type: string
                      pattern: ^[0-9a-fA-F]{32}$
                    jobName:
                      description: "* is any text."
                      type: string
                      minLength: 1
                      maxLength: 4096
                  additionalProperties: false
            after:
              description: The rule sleeps this long after it is added, or after its event.
              anyOf:
                - type: integer
                  minimum: 0
                  maximum: 1000000000000
                - type: string
            for:
              description: How long the rule is then awake.
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 1000000000000
                - type: string
          additionalProperties: false
        - description: "Fails a running task: now, and whenever one starts, or else at each interval."
          type: object
          required:
            - effect
          properties:
            effect:
              type: string
              enum:
                - fail-task
            jobId:
              type: string
              pattern: ^[0-9a-fA-F]{32}$
            jobName:
              description: "* is any text."
              type: string
              minLength: 1
              maxLength: 4096
            vertex:
              description: A vertex's id or name, or an operator's name or uid.
              type: string
              minLength: 1
              maxLength: 4096
            subtask:
              type: integer
              minimum: 0
              maximum: 32767
            exception:
              description: A Java class name.
              type: string
              pattern: ^[\p{L}_$][\p{L}\d_$.]{0,499}$
            message:
              type: string
              minLength: 1
              maxLength: 65536
            every:
              description: The time between one occasion and the next.
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 1000000000000
                - type: string
            times:
              description: "Default: 1, or always if the rule has for."
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 9007199254740991
                - type: string
                  enum:
                    - always
            skip:
              description: Lets this many matches pass first.
              type: integer
              minimum: 0
              maximum: 9007199254740991
            probability:
              description: "The chance that a match fires the rule. Default: 1."
              type: number
              minimum: 0
              maximum: 1
            seed:
              description: "Default: from the cluster's seed."
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            when:
              description: The rule sleeps until this happens.
              anyOf:
                - type: string
                  enum:
                    - job-submitted
                    - job-running
                    - job-restarting
                    - job-cancelling
                    - job-canceled
                    - job-finished
                    - job-failed
                    - checkpoint-completed
                    - savepoint-triggered
                    - savepoint-completed
                    - savepoint-failed
                    - stop-triggered
                    - stop-completed
                    - stop-failed
                    - jobmanager-restarted
                - type: object
                  required:
                    - event
                  properties:
                    event:
                      type: string
                      enum:
                        - job-submitted
                        - job-running
                        - job-restarting
                        - job-cancelling
                        - job-canceled
                        - job-finished
                        - job-failed
                        - checkpoint-completed
                        - savepoint-triggered
                        - savepoint-completed
                        - savepoint-failed
                        - stop-triggered
                        - stop-completed
                        - stop-failed
                        - jobmanager-restarted
                    jobId:
                      type: string
                      pattern: ^[0-9a-fA-F]{32}$
                    jobName:
                      description: "* is any text."
                      type: string
                      minLength: 1
                      maxLength: 4096
                  additionalProperties: false
            after:
              description: The rule sleeps this long after it is added, or after its event.
              anyOf:
                - type: integer
                  minimum: 0
                  maximum: 1000000000000
                - type: string
            for:
              description: How long the rule is then awake.
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 1000000000000
                - type: string
          additionalProperties: false
        - description: Fails a job while it is INITIALIZING.
          type: object
          required:
            - effect
          properties:
            effect:
              type: string
              enum:
                - fail-initialization
            jobId:
              type: string
              pattern: ^[0-9a-fA-F]{32}$
            jobName:
              description: "* is any text."
              type: string
              minLength: 1
              maxLength: 4096
            exception:
              description: A Java class name.
              type: string
              pattern: ^[\p{L}_$][\p{L}\d_$.]{0,499}$
            message:
              type: string
              minLength: 1
              maxLength: 65536
            times:
              description: "Default: 1, or always if the rule has for."
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 9007199254740991
                - type: string
                  enum:
                    - always
            skip:
              description: Lets this many matches pass first.
              type: integer
              minimum: 0
              maximum: 9007199254740991
            probability:
              description: "The chance that a match fires the rule. Default: 1."
              type: number
              minimum: 0
              maximum: 1
            seed:
              description: "Default: from the cluster's seed."
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            when:
              description: The rule sleeps until this happens.
              anyOf:
                - type: string
                  enum:
                    - job-submitted
                    - job-running
                    - job-restarting
                    - job-cancelling
                    - job-canceled
                    - job-finished
                    - job-failed
                    - checkpoint-completed
                    - savepoint-triggered
                    - savepoint-completed
                    - savepoint-failed
                    - stop-triggered
                    - stop-completed
                    - stop-failed
                    - jobmanager-restarted
                - type: object
                  required:
                    - event
                  properties:
                    event:
                      type: string
                      enum:
                        - job-submitted
                        - job-running
                        - job-restarting
                        - job-cancelling
                        - job-canceled
                        - job-finished
                        - job-failed
                        - checkpoint-completed
                        - savepoint-triggered
                        - savepoint-completed
                        - savepoint-failed
                        - stop-triggered
                        - stop-completed
                        - stop-failed
                        - jobmanager-restarted
                    jobId:
                      type: string
                      pattern: ^[0-9a-fA-F]{32}$
                    jobName:
                      description: "* is any text."
                      type: string
                      minLength: 1
                      maxLength: 4096
                  additionalProperties: false
            after:
              description: The rule sleeps this long after it is added, or after its event.
              anyOf:
                - type: integer
                  minimum: 0
                  maximum: 1000000000000
                - type: string
            for:
              description: How long the rule is then awake.
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 1000000000000
                - type: string
          additionalProperties: false
        - description: A task declines a checkpoint.
          type: object
          required:
            - effect
          properties:
            effect:
              type: string
              enum:
                - decline-checkpoint
            jobId:
              type: string
              pattern: ^[0-9a-fA-F]{32}$
            jobName:
              description: "* is any text."
              type: string
              minLength: 1
              maxLength: 4096
            vertex:
              description: A vertex's id or name, or an operator's name or uid.
              type: string
              minLength: 1
              maxLength: 4096
            subtask:
              type: integer
              minimum: 0
              maximum: 32767
            exception:
              description: A Java class name.
              type: string
              pattern: ^[\p{L}_$][\p{L}\d_$.]{0,499}$
            message:
              type: string
              minLength: 1
              maxLength: 65536
            times:
              description: "Default: 1, or always if the rule has for."
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 9007199254740991
                - type: string
                  enum:
                    - always
            skip:
              description: Lets this many matches pass first.
              type: integer
              minimum: 0
              maximum: 9007199254740991
            probability:
              description: "The chance that a match fires the rule. Default: 1."
              type: number
              minimum: 0
              maximum: 1
            seed:
              description: "Default: from the cluster's seed."
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            when:
              description: The rule sleeps until this happens.
              anyOf:
                - type: string
                  enum:
                    - job-submitted
                    - job-running
                    - job-restarting
                    - job-cancelling
                    - job-canceled
                    - job-finished
                    - job-failed
                    - checkpoint-completed
                    - savepoint-triggered
                    - savepoint-completed
                    - savepoint-failed
                    - stop-triggered
                    - stop-completed
                    - stop-failed
                    - jobmanager-restarted
                - type: object
                  required:
                    - event
                  properties:
                    event:
                      type: string
                      enum:
                        - job-submitted
                        - job-running
                        - job-restarting
                        - job-cancelling
                        - job-canceled
                        - job-finished
                        - job-failed
                        - checkpoint-completed
                        - savepoint-triggered
                        - savepoint-completed
                        - savepoint-failed
                        - stop-triggered
                        - stop-completed
                        - stop-failed
                        - jobmanager-restarted
                    jobId:
                      type: string
                      pattern: ^[0-9a-fA-F]{32}$
                    jobName:
                      description: "* is any text."
                      type: string
                      minLength: 1
                      maxLength: 4096
                  additionalProperties: false
            after:
              description: The rule sleeps this long after it is added, or after its event.
              anyOf:
                - type: integer
                  minimum: 0
                  maximum: 1000000000000
                - type: string
            for:
              description: How long the rule is then awake.
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 1000000000000
                - type: string
          additionalProperties: false
        - description: Tasks never acknowledge a checkpoint.
          type: object
          required:
            - effect
          properties:
            effect:
              type: string
              enum:
                - time-out-checkpoint
            jobId:
              type: string
              pattern: ^[0-9a-fA-F]{32}$
            jobName:
              description: "* is any text."
              type: string
              minLength: 1
              maxLength: 4096
            vertex:
              description: A vertex's id or name, or an operator's name or uid.
              type: string
              minLength: 1
              maxLength: 4096
            subtask:
              type: integer
              minimum: 0
              maximum: 32767
            times:
              description: "Default: 1, or always if the rule has for."
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 9007199254740991
                - type: string
                  enum:
                    - always
            skip:
              description: Lets this many matches pass first.
              type: integer
              minimum: 0
              maximum: 9007199254740991
            probability:
              description: "The chance that a match fires the rule. Default: 1."
              type: number
              minimum: 0
              maximum: 1
            seed:
              description: "Default: from the cluster's seed."
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            when:
              description: The rule sleeps until this happens.
              anyOf:
                - type: string
                  enum:
                    - job-submitted
                    - job-running
                    - job-restarting
                    - job-cancelling
                    - job-canceled
                    - job-finished
                    - job-failed
                    - checkpoint-completed
                    - savepoint-triggered
                    - savepoint-completed
                    - savepoint-failed
                    - stop-triggered
                    - stop-completed
                    - stop-failed
                    - jobmanager-restarted
                - type: object
                  required:
                    - event
                  properties:
                    event:
                      type: string
                      enum:
                        - job-submitted
                        - job-running
                        - job-restarting
                        - job-cancelling
                        - job-canceled
                        - job-finished
                        - job-failed
                        - checkpoint-completed
                        - savepoint-triggered
                        - savepoint-completed
                        - savepoint-failed
                        - stop-triggered
                        - stop-completed
                        - stop-failed
                        - jobmanager-restarted
                    jobId:
                      type: string
                      pattern: ^[0-9a-fA-F]{32}$
                    jobName:
                      description: "* is any text."
                      type: string
                      minLength: 1
                      maxLength: 4096
                  additionalProperties: false
            after:
              description: The rule sleeps this long after it is added, or after its event.
              anyOf:
                - type: integer
                  minimum: 0
                  maximum: 1000000000000
                - type: string
            for:
              description: How long the rule is then awake.
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 1000000000000
                - type: string
          additionalProperties: false
        - description: A checkpoint cannot be written.
          type: object
          required:
            - effect
          properties:
            effect:
              type: string
              enum:
                - fail-checkpoint
            jobId:
              type: string
              pattern: ^[0-9a-fA-F]{32}$
            jobName:
              description: "* is any text."
              type: string
              minLength: 1
              maxLength: 4096
            exception:
              description: A Java class name.
              type: string
              pattern: ^[\p{L}_$][\p{L}\d_$.]{0,499}$
            message:
              type: string
              minLength: 1
              maxLength: 65536
            times:
              description: "Default: 1, or always if the rule has for."
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 9007199254740991
                - type: string
                  enum:
                    - always
            skip:
              description: Lets this many matches pass first.
              type: integer
              minimum: 0
              maximum: 9007199254740991
            probability:
              description: "The chance that a match fires the rule. Default: 1."
              type: number
              minimum: 0
              maximum: 1
            seed:
              description: "Default: from the cluster's seed."
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            when:
              description: The rule sleeps until this happens.
              anyOf:
                - type: string
                  enum:
                    - job-submitted
                    - job-running
                    - job-restarting
                    - job-cancelling
                    - job-canceled
                    - job-finished
                    - job-failed
                    - checkpoint-completed
                    - savepoint-triggered
                    - savepoint-completed
                    - savepoint-failed
                    - stop-triggered
                    - stop-completed
                    - stop-failed
                    - jobmanager-restarted
                - type: object
                  required:
                    - event
                  properties:
                    event:
                      type: string
                      enum:
                        - job-submitted
                        - job-running
                        - job-restarting
                        - job-cancelling
                        - job-canceled
                        - job-finished
                        - job-failed
                        - checkpoint-completed
                        - savepoint-triggered
                        - savepoint-completed
                        - savepoint-failed
                        - stop-triggered
                        - stop-completed
                        - stop-failed
                        - jobmanager-restarted
                    jobId:
                      type: string
                      pattern: ^[0-9a-fA-F]{32}$
                    jobName:
                      description: "* is any text."
                      type: string
                      minLength: 1
                      maxLength: 4096
                  additionalProperties: false
            after:
              description: The rule sleeps this long after it is added, or after its event.
              anyOf:
                - type: integer
                  minimum: 0
                  maximum: 1000000000000
                - type: string
            for:
              description: How long the rule is then awake.
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 1000000000000
                - type: string
          additionalProperties: false
        - description: A task declines a savepoint, which counts against the tolerated failures.
          type: object
          required:
            - effect
          properties:
            effect:
              type: string
              enum:
                - decline-savepoint
            jobId:
              type: string
              pattern: ^[0-9a-fA-F]{32}$
            jobName:
              description: "* is any text."
              type: string
              minLength: 1
              maxLength: 4096
            vertex:
              description: A vertex's id or name, or an operator's name or uid.
              type: string
              minLength: 1
              maxLength: 4096
            subtask:
              type: integer
              minimum: 0
              maximum: 32767
            exception:
              description: A Java class name.
              type: string
              pattern: ^[\p{L}_$][\p{L}\d_$.]{0,499}$
            message:
              type: string
              minLength: 1
              maxLength: 65536
            times:
              description: "Default: 1, or always if the rule has for."
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 9007199254740991
                - type: string
                  enum:
                    - always
            skip:
              description: Lets this many matches pass first.
              type: integer
              minimum: 0
              maximum: 9007199254740991
            probability:
              description: "The chance that a match fires the rule. Default: 1."
              type: number
              minimum: 0
              maximum: 1
            seed:
              description: "Default: from the cluster's seed."
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            when:
              description: The rule sleeps until this happens.
              anyOf:
                - type: string
                  enum:
                    - job-submitted
                    - job-running
                    - job-restarting
                    - job-cancelling
                    - job-canceled
                    - job-finished
                    - job-failed
                    - checkpoint-completed
                    - savepoint-triggered
                    - savepoint-completed
                    - savepoint-failed
                    - stop-triggered
                    - stop-completed
                    - stop-failed
                    - jobmanager-restarted
                - type: object
                  required:
                    - event
                  properties:
                    event:
                      type: string
                      enum:
                        - job-submitted
                        - job-running
                        - job-restarting
                        - job-cancelling
                        - job-canceled
                        - job-finished
                        - job-failed
                        - checkpoint-completed
                        - savepoint-triggered
                        - savepoint-completed
                        - savepoint-failed
                        - stop-triggered
                        - stop-completed
                        - stop-failed
                        - jobmanager-restarted
                    jobId:
                      type: string
                      pattern: ^[0-9a-fA-F]{32}$
                    jobName:
                      description: "* is any text."
                      type: string
                      minLength: 1
                      maxLength: 4096
                  additionalProperties: false
            after:
              description: The rule sleeps this long after it is added, or after its event.
              anyOf:
                - type: integer
                  minimum: 0
                  maximum: 1000000000000
                - type: string
            for:
              description: How long the rule is then awake.
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 1000000000000
                - type: string
          additionalProperties: false
        - description: Tasks never acknowledge a savepoint.
          type: object
          required:
            - effect
          properties:
            effect:
              type: string
              enum:
                - time-out-savepoint
            jobId:
              type: string
              pattern: ^[0-9a-fA-F]{32}$
            jobName:
              description: "* is any text."
              type: string
              minLength: 1
              maxLength: 4096
            vertex:
              description: A vertex's id or name, or an operator's name or uid.
              type: string
              minLength: 1
              maxLength: 4096
            subtask:
              type: integer
              minimum: 0
              maximum: 32767
            times:
              description: "Default: 1, or always if the rule has for."
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 9007199254740991
                - type: string
                  enum:
                    - always
            skip:
              description: Lets this many matches pass first.
              type: integer
              minimum: 0
              maximum: 9007199254740991
            probability:
              description: "The chance that a match fires the rule. Default: 1."
              type: number
              minimum: 0
              maximum: 1
            seed:
              description: "Default: from the cluster's seed."
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            when:
              description: The rule sleeps until this happens.
              anyOf:
                - type: string
                  enum:
                    - job-submitted
                    - job-running
                    - job-restarting
                    - job-cancelling
                    - job-canceled
                    - job-finished
                    - job-failed
                    - checkpoint-completed
                    - savepoint-triggered
                    - savepoint-completed
                    - savepoint-failed
                    - stop-triggered
                    - stop-completed
                    - stop-failed
                    - jobmanager-restarted
                - type: object
                  required:
                    - event
                  properties:
                    event:
                      type: string
                      enum:
                        - job-submitted
                        - job-running
                        - job-restarting
                        - job-cancelling
                        - job-canceled
                        - job-finished
                        - job-failed
                        - checkpoint-completed
                        - savepoint-triggered
                        - savepoint-completed
                        - savepoint-failed
                        - stop-triggered
                        - stop-completed
                        - stop-failed
                        - jobmanager-restarted
                    jobId:
                      type: string
                      pattern: ^[0-9a-fA-F]{32}$
                    jobName:
                      description: "* is any text."
                      type: string
                      minLength: 1
                      maxLength: 4096
                  additionalProperties: false
            after:
              description: The rule sleeps this long after it is added, or after its event.
              anyOf:
                - type: integer
                  minimum: 0
                  maximum: 1000000000000
                - type: string
            for:
              description: How long the rule is then awake.
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 1000000000000
                - type: string
          additionalProperties: false
        - description: A savepoint cannot be written. The job runs on.
          type: object
          required:
            - effect
          properties:
            effect:
              type: string
              enum:
                - fail-savepoint
            jobId:
              type: string
              pattern: ^[0-9a-fA-F]{32}$
            jobName:
              description: "* is any text."
              type: string
              minLength: 1
              maxLength: 4096
            exception:
              description: A Java class name.
              type: string
              pattern: ^[\p{L}_$][\p{L}\d_$.]{0,499}$
            message:
              type: string
              minLength: 1
              maxLength: 65536
            times:
              description: "Default: 1, or always if the rule has for."
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 9007199254740991
                - type: string
                  enum:
                    - always
            skip:
              description: Lets this many matches pass first.
              type: integer
              minimum: 0
              maximum: 9007199254740991
            probability:
              description: "The chance that a match fires the rule. Default: 1."
              type: number
              minimum: 0
              maximum: 1
            seed:
              description: "Default: from the cluster's seed."
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            when:
              description: The rule sleeps until this happens.
              anyOf:
                - type: string
                  enum:
                    - job-submitted
                    - job-running
                    - job-restarting
                    - job-cancelling
                    - job-canceled
                    - job-finished
                    - job-failed
                    - checkpoint-completed
                    - savepoint-triggered
                    - savepoint-completed
                    - savepoint-failed
                    - stop-triggered
                    - stop-completed
                    - stop-failed
                    - jobmanager-restarted
                - type: object
                  required:
                    - event
                  properties:
                    event:
                      type: string
                      enum:
                        - job-submitted
                        - job-running
                        - job-restarting
                        - job-cancelling
                        - job-canceled
                        - job-finished
                        - job-failed
                        - checkpoint-completed
                        - savepoint-triggered
                        - savepoint-completed
                        - savepoint-failed
                        - stop-triggered
                        - stop-completed
                        - stop-failed
                        - jobmanager-restarted
                    jobId:
                      type: string
                      pattern: ^[0-9a-fA-F]{32}$
                    jobName:
                      description: "* is any text."
                      type: string
                      minLength: 1
                      maxLength: 4096
                  additionalProperties: false
            after:
              description: The rule sleeps this long after it is added, or after its event.
              anyOf:
                - type: integer
                  minimum: 0
                  maximum: 1000000000000
                - type: string
            for:
              description: How long the rule is then awake.
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 1000000000000
                - type: string
          additionalProperties: false
        - description: A savepoint cannot be deleted.
          type: object
          required:
            - effect
          properties:
            effect:
              type: string
              enum:
                - fail-disposal
            exception:
              description: A Java class name.
              type: string
              pattern: ^[\p{L}_$][\p{L}\d_$.]{0,499}$
            message:
              type: string
              minLength: 1
              maxLength: 65536
            times:
              description: "Default: 1, or always if the rule has for."
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 9007199254740991
                - type: string
                  enum:
                    - always
            skip:
              description: Lets this many matches pass first.
              type: integer
              minimum: 0
              maximum: 9007199254740991
            probability:
              description: "The chance that a match fires the rule. Default: 1."
              type: number
              minimum: 0
              maximum: 1
            seed:
              description: "Default: from the cluster's seed."
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            when:
              description: The rule sleeps until this happens.
              anyOf:
                - type: string
                  enum:
                    - job-submitted
                    - job-running
                    - job-restarting
                    - job-cancelling
                    - job-canceled
                    - job-finished
                    - job-failed
                    - checkpoint-completed
                    - savepoint-triggered
                    - savepoint-completed
                    - savepoint-failed
                    - stop-triggered
                    - stop-completed
                    - stop-failed
                    - jobmanager-restarted
                - type: object
                  required:
                    - event
                  properties:
                    event:
                      type: string
                      enum:
                        - job-submitted
                        - job-running
                        - job-restarting
                        - job-cancelling
                        - job-canceled
                        - job-finished
                        - job-failed
                        - checkpoint-completed
                        - savepoint-triggered
                        - savepoint-completed
                        - savepoint-failed
                        - stop-triggered
                        - stop-completed
                        - stop-failed
                        - jobmanager-restarted
                    jobId:
                      type: string
                      pattern: ^[0-9a-fA-F]{32}$
                    jobName:
                      description: "* is any text."
                      type: string
                      minLength: 1
                      maxLength: 4096
                  additionalProperties: false
            after:
              description: The rule sleeps this long after it is added, or after its event.
              anyOf:
                - type: integer
                  minimum: 0
                  maximum: 1000000000000
                - type: string
            for:
              description: How long the rule is then awake.
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 1000000000000
                - type: string
          additionalProperties: false
        - description: A task fails after the savepoint of a stop was written.
          type: object
          required:
            - effect
          properties:
            effect:
              type: string
              enum:
                - fail-after-stop
            jobId:
              type: string
              pattern: ^[0-9a-fA-F]{32}$
            jobName:
              description: "* is any text."
              type: string
              minLength: 1
              maxLength: 4096
            vertex:
              description: A vertex's id or name, or an operator's name or uid.
              type: string
              minLength: 1
              maxLength: 4096
            subtask:
              type: integer
              minimum: 0
              maximum: 32767
            exception:
              description: A Java class name.
              type: string
              pattern: ^[\p{L}_$][\p{L}\d_$.]{0,499}$
            message:
              type: string
              minLength: 1
              maxLength: 65536
            times:
              description: "Default: 1, or always if the rule has for."
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 9007199254740991
                - type: string
                  enum:
                    - always
            skip:
              description: Lets this many matches pass first.
              type: integer
              minimum: 0
              maximum: 9007199254740991
            probability:
              description: "The chance that a match fires the rule. Default: 1."
              type: number
              minimum: 0
              maximum: 1
            seed:
              description: "Default: from the cluster's seed."
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            when:
              description: The rule sleeps until this happens.
              anyOf:
                - type: string
                  enum:
                    - job-submitted
                    - job-running
                    - job-restarting
                    - job-cancelling
                    - job-canceled
                    - job-finished
                    - job-failed
                    - checkpoint-completed
                    - savepoint-triggered
                    - savepoint-completed
                    - savepoint-failed
                    - stop-triggered
                    - stop-completed
                    - stop-failed
                    - jobmanager-restarted
                - type: object
                  required:
                    - event
                  properties:
                    event:
                      type: string
                      enum:
                        - job-submitted
                        - job-running
                        - job-restarting
                        - job-cancelling
                        - job-canceled
                        - job-finished
                        - job-failed
                        - checkpoint-completed
                        - savepoint-triggered
                        - savepoint-completed
                        - savepoint-failed
                        - stop-triggered
                        - stop-completed
                        - stop-failed
                        - jobmanager-restarted
                    jobId:
                      type: string
                      pattern: ^[0-9a-fA-F]{32}$
                    jobName:
                      description: "* is any text."
                      type: string
                      minLength: 1
                      maxLength: 4096
                  additionalProperties: false
            after:
              description: The rule sleeps this long after it is added, or after its event.
              anyOf:
                - type: integer
                  minimum: 0
                  maximum: 1000000000000
                - type: string
            for:
              description: How long the rule is then awake.
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 1000000000000
                - type: string
          additionalProperties: false
        - description: "A TaskManager dies: the one named, else one that the job or any job uses."
          type: object
          required:
            - effect
          properties:
            effect:
              type: string
              enum:
                - lose-taskmanager
            jobId:
              type: string
              pattern: ^[0-9a-fA-F]{32}$
            jobName:
              description: "* is any text."
              type: string
              minLength: 1
              maxLength: 4096
            taskManager:
              description: An id from GET /taskmanagers.
              type: string
              minLength: 1
              maxLength: 4096
            detection:
              description: "heartbeat: noticed after heartbeat.timeout. Default: immediate, unless that lag is on."
              type: string
              enum:
                - immediate
                - heartbeat
            replaceAfter:
              description: A new one of the same size registers this much later.
              anyOf:
                - type: integer
                  minimum: 0
                  maximum: 1000000000000
                - type: string
            every:
              description: The time between one occasion and the next.
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 1000000000000
                - type: string
            times:
              description: "Default: 1, or always if the rule has for."
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 9007199254740991
                - type: string
                  enum:
                    - always
            skip:
              description: Lets this many matches pass first.
              type: integer
              minimum: 0
              maximum: 9007199254740991
            probability:
              description: "The chance that a match fires the rule. Default: 1."
              type: number
              minimum: 0
              maximum: 1
            seed:
              description: "Default: from the cluster's seed."
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            when:
              description: The rule sleeps until this happens.
              anyOf:
                - type: string
                  enum:
                    - job-submitted
                    - job-running
                    - job-restarting
                    - job-cancelling
                    - job-canceled
                    - job-finished
                    - job-failed
                    - checkpoint-completed
                    - savepoint-triggered
                    - savepoint-completed
                    - savepoint-failed
                    - stop-triggered
                    - stop-completed
                    - stop-failed
                    - jobmanager-restarted
                - type: object
                  required:
                    - event
                  properties:
                    event:
                      type: string
                      enum:
                        - job-submitted
                        - job-running
                        - job-restarting
                        - job-cancelling
                        - job-canceled
                        - job-finished
                        - job-failed
                        - checkpoint-completed
                        - savepoint-triggered
                        - savepoint-completed
                        - savepoint-failed
                        - stop-triggered
                        - stop-completed
                        - stop-failed
                        - jobmanager-restarted
                    jobId:
                      type: string
                      pattern: ^[0-9a-fA-F]{32}$
                    jobName:
                      description: "* is any text."
                      type: string
                      minLength: 1
                      maxLength: 4096
                  additionalProperties: false
            after:
              description: The rule sleeps this long after it is added, or after its event.
              anyOf:
                - type: integer
                  minimum: 0
                  maximum: 1000000000000
                - type: string
            for:
              description: How long the rule is then awake.
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 1000000000000
                - type: string
          additionalProperties: false
        - description: The JobManager restarts, with or without its jobs.
          type: object
          required:
            - effect
          properties:
            effect:
              type: string
              enum:
                - restart-jobmanager
            keepJobs:
              description: "Default: true, as with high availability."
              type: boolean
            downtime:
              description: Flink's routes answer 503 for this long.
              anyOf:
                - type: integer
                  minimum: 0
                  maximum: 1000000000000
                - type: string
            every:
              description: The time between one occasion and the next.
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 1000000000000
                - type: string
            times:
              description: "Default: 1, or always if the rule has for."
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 9007199254740991
                - type: string
                  enum:
                    - always
            skip:
              description: Lets this many matches pass first.
              type: integer
              minimum: 0
              maximum: 9007199254740991
            probability:
              description: "The chance that a match fires the rule. Default: 1."
              type: number
              minimum: 0
              maximum: 1
            seed:
              description: "Default: from the cluster's seed."
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            when:
              description: The rule sleeps until this happens.
              anyOf:
                - type: string
                  enum:
                    - job-submitted
                    - job-running
                    - job-restarting
                    - job-cancelling
                    - job-canceled
                    - job-finished
                    - job-failed
                    - checkpoint-completed
                    - savepoint-triggered
                    - savepoint-completed
                    - savepoint-failed
                    - stop-triggered
                    - stop-completed
                    - stop-failed
                    - jobmanager-restarted
                - type: object
                  required:
                    - event
                  properties:
                    event:
                      type: string
                      enum:
                        - job-submitted
                        - job-running
                        - job-restarting
                        - job-cancelling
                        - job-canceled
                        - job-finished
                        - job-failed
                        - checkpoint-completed
                        - savepoint-triggered
                        - savepoint-completed
                        - savepoint-failed
                        - stop-triggered
                        - stop-completed
                        - stop-failed
                        - jobmanager-restarted
                    jobId:
                      type: string
                      pattern: ^[0-9a-fA-F]{32}$
                    jobName:
                      description: "* is any text."
                      type: string
                      minLength: 1
                      maxLength: 4096
                  additionalProperties: false
            after:
              description: The rule sleeps this long after it is added, or after its event.
              anyOf:
                - type: integer
                  minimum: 0
                  maximum: 1000000000000
                - type: string
            for:
              description: How long the rule is then awake.
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 1000000000000
                - type: string
          additionalProperties: false
        - description: "Keeps a job, task or snapshot in a state: for the duration, or until it is removed."
          type: object
          required:
            - effect
            - state
          properties:
            effect:
              type: string
              enum:
                - hold
            state:
              type: string
              enum:
                - INITIALIZING
                - CANCELLING
                - RESTARTING
                - DEPLOYING
                - TASK_INITIALIZING
                - SAVEPOINT
                - CHECKPOINT
            jobId:
              type: string
              pattern: ^[0-9a-fA-F]{32}$
            jobName:
              description: "* is any text."
              type: string
              minLength: 1
              maxLength: 4096
            vertex:
              description: A vertex's id or name, or an operator's name or uid.
              type: string
              minLength: 1
              maxLength: 4096
            subtask:
              type: integer
              minimum: 0
              maximum: 32767
            duration:
              description: "Default: until the rule is removed."
              anyOf:
                - type: integer
                  minimum: 0
                  maximum: 1000000000000
                - type: string
            times:
              description: "Default: 1, or always if the rule has for."
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 9007199254740991
                - type: string
                  enum:
                    - always
            skip:
              description: Lets this many matches pass first.
              type: integer
              minimum: 0
              maximum: 9007199254740991
            probability:
              description: "The chance that a match fires the rule. Default: 1."
              type: number
              minimum: 0
              maximum: 1
            seed:
              description: "Default: from the cluster's seed."
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            when:
              description: The rule sleeps until this happens.
              anyOf:
                - type: string
                  enum:
                    - job-submitted
                    - job-running
                    - job-restarting
                    - job-cancelling
                    - job-canceled
                    - job-finished
                    - job-failed
                    - checkpoint-completed
                    - savepoint-triggered
                    - savepoint-completed
                    - savepoint-failed
                    - stop-triggered
                    - stop-completed
                    - stop-failed
                    - jobmanager-restarted
                - type: object
                  required:
                    - event
                  properties:
                    event:
                      type: string
                      enum:
                        - job-submitted
                        - job-running
                        - job-restarting
                        - job-cancelling
                        - job-canceled
                        - job-finished
                        - job-failed
                        - checkpoint-completed
                        - savepoint-triggered
                        - savepoint-completed
                        - savepoint-failed
                        - stop-triggered
                        - stop-completed
                        - stop-failed
                        - jobmanager-restarted
                    jobId:
                      type: string
                      pattern: ^[0-9a-fA-F]{32}$
                    jobName:
                      description: "* is any text."
                      type: string
                      minLength: 1
                      maxLength: 4096
                  additionalProperties: false
            after:
              description: The rule sleeps this long after it is added, or after its event.
              anyOf:
                - type: integer
                  minimum: 0
                  maximum: 1000000000000
                - type: string
            for:
              description: How long the rule is then awake.
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 1000000000000
                - type: string
          additionalProperties: false
      title: FaultRule
    Fault:
      title: Fault
      type: object
      required:
        - id
        - effect
        - times
        - fired
        - holding
      properties:
        id:
          type: integer
        effect:
          type: string
          enum:
            - status
            - delay
            - drop
            - lose-reply
            - delay-reply
            - fail-task
            - fail-initialization
            - decline-checkpoint
            - time-out-checkpoint
            - fail-checkpoint
            - decline-savepoint
            - time-out-savepoint
            - fail-savepoint
            - fail-disposal
            - fail-after-stop
            - lose-taskmanager
            - restart-jobmanager
            - hold
        request:
          type: object
          required:
            - path
          properties:
            method:
              description: "Default: any."
              type: string
              enum:
                - GET
                - POST
                - PUT
                - PATCH
                - DELETE
            path:
              description: With or without /v1. * is any text, and :jobid or the like one segment.
              type: string
              minLength: 1
              maxLength: 500
            body:
              description: Fields that the JSON body must have. * is any text, and null a missing field.
              type: object
              additionalProperties: {}
          additionalProperties: false
        status:
          type: integer
          minimum: 200
          maximum: 599
        html:
          description: Answers with a proxy's page, and not with Flink's JSON.
          type: boolean
        retryAfter:
          description: Sent as Retry-After, in whole seconds.
          anyOf:
            - type: integer
              minimum: 0
              maximum: 1000000000000
            - type: string
        jobId:
          type: string
          pattern: ^[0-9a-fA-F]{32}$
        jobName:
          description: "* is any text."
          type: string
          minLength: 1
          maxLength: 4096
        vertex:
          description: A vertex's id or name, or an operator's name or uid.
          type: string
          minLength: 1
          maxLength: 4096
        subtask:
          type: integer
          minimum: 0
          maximum: 32767
        exception:
          description: A Java class name.
          type: string
          pattern: ^[\p{L}_$][\p{L}\d_$.]{0,499}$
        message:
          type: string
          minLength: 1
          maxLength: 65536
        state:
          type: string
          enum:
            - INITIALIZING
            - CANCELLING
            - RESTARTING
            - DEPLOYING
            - TASK_INITIALIZING
            - SAVEPOINT
            - CHECKPOINT
        duration:
          description: "Default: until the rule is removed."
          anyOf:
            - type: integer
              minimum: 0
              maximum: 1000000000000
            - type: string
        taskManager:
          description: An id from GET /taskmanagers.
          type: string
          minLength: 1
          maxLength: 4096
        detection:
          description: "heartbeat: noticed after heartbeat.timeout. Default: immediate, unless that lag is on."
          type: string
          enum:
            - immediate
            - heartbeat
        replaceAfter:
          description: A new one of the same size registers this much later.
          anyOf:
            - type: integer
              minimum: 0
              maximum: 1000000000000
            - type: string
        keepJobs:
          description: "Default: true, as with high availability."
          type: boolean
        downtime:
          description: Flink's routes answer 503 for this long.
          anyOf:
            - type: integer
              minimum: 0
              maximum: 1000000000000
            - type: string
        every:
          description: The time between one occasion and the next.
          anyOf:
            - type: integer
              minimum: 1
              maximum: 1000000000000
            - type: string
        times:
          description: "Default: 1, or always if the rule has for."
          anyOf:
            - type: integer
              minimum: 1
              maximum: 9007199254740991
            - type: string
              enum:
                - always
        skip:
          description: Lets this many matches pass first.
          type: integer
          minimum: 0
          maximum: 9007199254740991
        probability:
          description: "The chance that a match fires the rule. Default: 1."
          type: number
          minimum: 0
          maximum: 1
        seed:
          description: "Default: from the cluster's seed."
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
        when:
          description: The rule sleeps until this happens.
          anyOf:
            - type: string
              enum:
                - job-submitted
                - job-running
                - job-restarting
                - job-cancelling
                - job-canceled
                - job-finished
                - job-failed
                - checkpoint-completed
                - savepoint-triggered
                - savepoint-completed
                - savepoint-failed
                - stop-triggered
                - stop-completed
                - stop-failed
                - jobmanager-restarted
            - type: object
              required:
                - event
              properties:
                event:
                  type: string
                  enum:
                    - job-submitted
                    - job-running
                    - job-restarting
                    - job-cancelling
                    - job-canceled
                    - job-finished
                    - job-failed
                    - checkpoint-completed
                    - savepoint-triggered
                    - savepoint-completed
                    - savepoint-failed
                    - stop-triggered
                    - stop-completed
                    - stop-failed
                    - jobmanager-restarted
                jobId:
                  type: string
                  pattern: ^[0-9a-fA-F]{32}$
                jobName:
                  description: "* is any text."
                  type: string
                  minLength: 1
                  maxLength: 4096
              additionalProperties: false
        after:
          description: The rule sleeps this long after it is added, or after its event.
          anyOf:
            - type: integer
              minimum: 0
              maximum: 1000000000000
            - type: string
        for:
          description: How long the rule is then awake.
          anyOf:
            - type: integer
              minimum: 1
              maximum: 1000000000000
            - type: string
        fired:
          type: integer
          description: How often it has fired.
        holding:
          type: integer
          description: How many things it keeps waiting now.
    JournalEntry:
      type: object
      required:
        - sequence
        - time
        - method
        - path
        - status
        - flags
      properties:
        sequence:
          type: integer
          description: Counts from 1, in order of arrival.
        time:
          type: integer
          description: On the cluster's clock.
        method:
          type: string
        path:
          type: string
          description: As it was sent, with its query.
        body:
          description: Of a large one, only its short fields.
        bodyText:
          type: string
          description: Of a body that was not read as JSON.
        files:
          type: array
          items:
            type: object
            required:
              - name
              - size
            properties:
              name:
                type: string
              size:
                type: integer
        status:
          anyOf:
            - type: integer
              description: Null while it waits, and if it was dropped.
            - type: "null"
        response:
          description: Left out if large.
        responseText:
          type: string
          description: Of an answer that is no JSON.
        fault:
          type: object
          required:
            - id
            - effect
          properties:
            id:
              type: integer
            effect:
              type: string
        flags:
          type: array
          items:
            type: object
            required:
              - kind
              - message
            properties:
              kind:
                type: string
                enum:
                  - unknown-route
                  - ignored-field
                  - cancel-after-failed-savepoint
                  - cancel-during-savepoint
                  - oversized-request
                  - second-copy-after-lost-reply
                  - no-savepoint-after-stop
                  - restore-from-older-savepoint
                  - resume-after-drain
                  - dispose-of-needed-savepoint
              message:
                type: string
      title: JournalEntry
    Plan:
      type: object
      required:
        - nodes
      properties:
        jobName:
          type: string
        jobType:
          type: string
          enum:
            - STREAMING
            - BATCH
        configuration:
          description: The job's own Flink options, and sim.job.* ones.
          type: object
          additionalProperties:
            anyOf:
              - type: string
              - type: number
              - type: boolean
        nodes:
          type: array
          items:
            type: object
            required:
              - id
              - type
              - parallelism
            properties:
              id:
                type: integer
                minimum: -2147483648
                maximum: 2147483647
              type:
                description: The operator's name.
                type: string
              pact:
                description: "Written by Flink: Data Source, Operator or Data Sink."
                type: string
              contents:
                description: "The operator's description. Default: its name."
                type: string
              parallelism:
                type: integer
                minimum: -1
                maximum: 32768
                not:
                  enum:
                    - 0
              predecessors:
                description: The incoming edges. Their order affects generated ids.
                type: array
                items:
                  type: object
                  required:
                    - id
                    - ship_strategy
                  properties:
                    id:
                      description: The producing node.
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                    ship_strategy:
                      description: FORWARD, REBALANCE, RESCALE, HASH, BROADCAST, SHUFFLE, GLOBAL, CUSTOM or HASH[fields].
                      type: string
                      pattern: ^(FORWARD|REBALANCE|RESCALE|HASH|BROADCAST|SHUFFLE|GLOBAL|CUSTOM)(\[[\s\S]*\])?$
                    side:
                      description: Written by Flink, and not read.
                      type: string
                    input:
                      description: 1, 2, ... if there are several. Equal numbers form a union.
                      type: integer
                      minimum: 0
                      maximum: 65535
                    outputTag:
                      description: The id of a side output.
                      type: string
                    exchangeMode:
                      type: string
                      enum:
                        - PIPELINED
                        - BATCH
                    ifUnchained:
                      description: What this FORWARD edge becomes unless it is chained.
                      type: string
                      pattern: ^(FORWARD|REBALANCE|RESCALE|HASH|BROADCAST|SHUFFLE|GLOBAL|CUSTOM)(\[[\s\S]*\])?$
                    explicit:
                      description: The program asks for this FORWARD or REBALANCE by name.
                      type: boolean
              uid:
                description: Fixes the operator id.
                type: string
              uidHash:
                description: A second id, tried first when state is restored.
                type: string
                pattern: ^[0-9a-fA-F]{32}$
              maxParallelism:
                type: integer
                minimum: -1
                maximum: 32768
                not:
                  enum:
                    - 0
              chainingStrategy:
                type: string
                enum:
                  - ALWAYS
                  - NEVER
                  - HEAD
                  - HEAD_WITH_SOURCES
              slotSharingGroup:
                description: 'Not inherited from inputs. Default: "default".'
                type: string
              coLocationGroup:
                description: Subtasks of equal index share a slot.
                type: string
              legacySource:
                description: A SourceFunction.
                type: boolean
              yielding:
                description: Async I/O, a Sink V2 writer or the like.
                type: boolean
              blockingOutput:
                description: Emits only at the end of its input.
                type: boolean
              autoParallelism:
                description: The parallelism is merely the BATCH job's default.
                type: boolean
              parallelismFrom:
                description: What decides the parallelism, if not the job's default.
                type: string
                enum:
                  - code
                  - input
                  - unknown
              outputOrder:
                description: "The target of each outgoing edge. Default: ascending."
                type: array
                items:
                  type: integer
                  minimum: -2147483648
                  maximum: 2147483647
              keyed:
                description: Has keyed state.
                type: boolean
              iteration:
                type: string
                enum:
                  - head
                  - tail
              stateful:
                description: "Default: true for sources and keyed nodes."
                type: boolean
              bounded:
                description: "On a source. Default: true only in BATCH."
                type: boolean
              operatorId:
                description: Fixes the operator id where only the hash of a uid is known.
                type: string
                pattern: ^[0-9a-fA-F]{32}$
              keySerializer:
                description: The Java class of the key's serializer.
                type: string
              collectAccumulator:
                description: "On a sink that a Java client reads: its accumulator's name."
                type: string
        jobId:
          description: "Default: a random id."
          type: string
          pattern: ^[0-9a-fA-F]{32}$
        savepointPath:
          description: A savepoint or checkpoint to restore from.
          type: string
        allowNonRestoredState:
          description: Skips state that no operator claims.
          type: boolean
        masterHooks:
          description: "The ids of the job's checkpoint hooks. * stands for any text. Default: not checked."
          type: array
          items:
            type: string
        load:
          description: Load for simulated tasks, by vertex name or id.
          type: object
          additionalProperties: {}
      title: Plan
    RecordedEvent:
      type: object
      required:
        - sequence
        - kind
        - message
        - time
        - count
        - times
      properties:
        sequence:
          type: integer
          description: Orders events, also within one instant.
        kind:
          type: string
          enum:
            - job-submitted
            - job-ended
            - job-expired
            - job-lost
            - waiting
            - failure
            - restore
            - rescale
            - load-changed
            - checkpoint
            - checkpoint-failed
            - savepoint
            - savepoint-failed
            - savepoint-disposed
            - fault
            - taskmanager-added
            - taskmanager-lost
            - jobmanager-down
            - jobmanager-up
        message:
          type: string
        time:
          type: integer
          description: When it first happened.
        count:
          type: integer
          description: How often it happened.
        times:
          type: array
          items:
            type: integer
            description: On the cluster's clock.
          description: The latest instants at which it happened.
        job:
          type: object
          required:
            - id
            - name
          properties:
            id:
              type: string
              pattern: ^[0-9a-fA-F]{32}$
            name:
              type: string
        task:
          type: string
          description: The first that failed of this cause.
        trace:
          type: string
        snapshot:
          type: object
          required:
            - id
            - path
            - bytes
          properties:
            id:
              type: integer
            path:
              type: string
            bytes:
              type: integer
      title: RecordedEvent
    VertexLoad:
      type: object
      properties:
        rate:
          description: "Sources: records a second that arrive for all subtasks together."
          anyOf:
            - type: number
              minimum: 0
              maximum: 1000000000000
            - type: object
              properties:
                steps:
                  type: array
                  items:
                    type: object
                    required:
                      - rate
                    properties:
                      after:
                        description: 'Since the load was set: milliseconds, or a duration such as "5 min".'
                        anyOf:
                          - type: integer
                            minimum: 0
                            maximum: 1000000000000
                          - type: string
                      rate:
                        description: Records a second.
                        type: number
                        minimum: 0
                        maximum: 1000000000000
                    additionalProperties: false
                  minItems: 1
                  maxItems: 100000
                daily:
                  type: object
                  required:
                    - min
                    - max
                  properties:
                    min:
                      description: Records a second, twelve hours from the peak.
                      type: number
                      minimum: 0
                      maximum: 1000000000000
                    max:
                      description: Records a second at the peak.
                      type: number
                      minimum: 0
                      maximum: 1000000000000
                    peakAt:
                      description: 'In UTC: "14:30", or milliseconds after midnight. Default: noon.'
                      anyOf:
                        - type: number
                          minimum: 0
                          exclusiveMaximum: 86400000
                        - type: string
                  additionalProperties: false
              additionalProperties: false
              minProperties: 1
              maxProperties: 1
        partitions:
          description: "Sources. Default: every subtask reads an equal part."
          type: integer
          minimum: 1
          maximum: 100000
        backlog:
          description: "Sources: the records that wait now."
          type: number
          minimum: 0
          maximum: 1000000000000
        watermarkDelay:
          description: "Sources: how far watermarks trail the records read."
          anyOf:
            - type: integer
              minimum: 0
              maximum: 1000000000000
            - type: string
        capacity:
          description: Records a second that one subtask can take in.
          type: number
          minimum: 0.001
          maximum: 1000000000000
        selectivity:
          description: Records out for each record in.
          type: number
          minimum: 0
          maximum: 1000000
        skew:
          description: The share of one hot subtask.
          type: number
          minimum: 0
          maximum: 1
        recordBytes:
          description: The size of a record that it emits.
          type: number
          minimum: 0
          maximum: 2147483648
        keys:
          description: How many keys its keyed state grows to.
          type: number
          minimum: 1
          maximum: 1000000000000
        bytesPerKey:
          description: The size of the state of one key.
          type: number
          minimum: 0
          maximum: 2147483648
      additionalProperties: false
      title: VertexLoad
    Load:
      anyOf:
        - type: object
          required:
            - vertices
          properties:
            vertices:
              description: By a vertex's id or name, or the name or uid of one of its operators.
              type: object
              additionalProperties:
                $ref: "#/components/schemas/VertexLoad"
          additionalProperties: false
        - description: By a vertex's id or name, or the name or uid of one of its operators.
          type: object
          additionalProperties:
            $ref: "#/components/schemas/VertexLoad"
      title: Load
    JarBindingOptions:
      type: object
      properties:
        jar:
          description: The name at upload. * stands for any text.
          type: string
          minLength: 1
          maxLength: 4096
        entryClass:
          description: As requested, else the manifest's.
          type: string
          minLength: 1
          maxLength: 4096
        args:
          description: All must be among the run's.
          type: array
          items:
            anyOf:
              - type: string
              - type: number
              - type: boolean
        plan:
          $ref: "#/components/schemas/Plan"
          description: "A StreamGraph: the output of Flink's getExecutionPlan(), plus what that leaves out."
        graph:
          description: In base64, a graph serialized by Flink's client, gzipped or not.
          type: string
        file:
          description: A plan or a graph, relative to this file. Not over HTTP.
          type: string
          minLength: 1
          maxLength: 4096
        throws:
          description: What the jar's main throws, in place of building a job.
          type: object
          required:
            - message
          properties:
            exception:
              description: "Default: java.lang.RuntimeException."
              type: string
              minLength: 1
              maxLength: 4096
            message:
              type: string
          additionalProperties: false
        load:
          $ref: "#/components/schemas/Load"
      additionalProperties: false
      title: JarBindingOptions
    JarBinding:
      type: object
      required:
        - id
      properties:
        id:
          type: integer
        jar:
          description: The name at upload. * stands for any text.
          type: string
          minLength: 1
          maxLength: 4096
        entryClass:
          description: As requested, else the manifest's.
          type: string
          minLength: 1
          maxLength: 4096
        args:
          description: All must be among the run's.
          type: array
          items:
            anyOf:
              - type: string
              - type: number
              - type: boolean
        throws:
          description: What the jar's main throws, in place of building a job.
          type: object
          required:
            - message
          properties:
            exception:
              description: "Default: java.lang.RuntimeException."
              type: string
              minLength: 1
              maxLength: 4096
            message:
              type: string
          additionalProperties: false
        load:
          type: object
          additionalProperties: {}
        jobName:
          type: string
      title: JarBinding
paths:
  /overview:
    get:
      operationId: getClusterOverview
      summary: Counts the TaskManagers, slots and jobs.
      tags:
        - Cluster
      description: "Against Flink: faithful."
      x-flink:
        support: faithful
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - taskmanagers
                  - slots-total
                  - slots-available
                  - jobs-running
                  - jobs-finished
                  - jobs-cancelled
                  - jobs-failed
                  - flink-version
                  - flink-commit
                properties:
                  taskmanagers:
                    type: integer
                  slots-total:
                    type: integer
                  slots-available:
                    type: integer
                  jobs-running:
                    type: integer
                  jobs-finished:
                    type: integer
                  jobs-cancelled:
                    type: integer
                  jobs-failed:
                    type: integer
                  flink-version:
                    type: string
                  flink-commit:
                    type: string
  /config:
    get:
      operationId: getDashboardConfiguration
      summary: Gives the version of Flink and the settings of its web UI.
      tags:
        - Cluster
      description: "Against Flink: faithful. The time zone is always UTC."
      x-flink:
        support: faithful
        note: The time zone is always UTC.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - refresh-interval
                  - timezone-name
                  - timezone-offset
                  - flink-version
                  - flink-revision
                  - features
                properties:
                  refresh-interval:
                    type: integer
                  timezone-name:
                    type: string
                  timezone-offset:
                    type: integer
                  flink-version:
                    type: string
                  flink-revision:
                    type: string
                  features:
                    type: object
                    required:
                      - web-submit
                      - web-cancel
                      - web-rescale
                      - web-history
                    properties:
                      web-submit:
                        type: boolean
                      web-cancel:
                        type: boolean
                      web-rescale:
                        type: boolean
                      web-history:
                        type: boolean
  /jobmanager/config:
    get:
      operationId: getClusterConfiguration
      summary: Gives the cluster's options.
      tags:
        - Cluster
      description: "Against Flink: faithful. The cluster's options, with secrets masked."
      x-flink:
        support: faithful
        note: The cluster's options, with secrets masked.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  required:
                    - key
                    - value
                  properties:
                    key:
                      type: string
                    value:
                      type: string
  /jobs/{jobid}/jobmanager/config:
    get:
      operationId: getJobManagerConfiguration
      summary: Gives the cluster's options too, without the job's own, as Flink does.
      tags:
        - Jobs
      description: "Against Flink: faithful. The cluster's options, with secrets masked."
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
      x-flink:
        support: faithful
        note: The cluster's options, with secrets masked.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  required:
                    - key
                    - value
                  properties:
                    key:
                      type: string
                    value:
                      type: string
  /cluster:
    delete:
      operationId: shutDownCluster
      summary: Shuts the cluster down.
      tags:
        - Cluster
      description: "Against Flink: faithful."
      x-flink:
        support: faithful
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: {}
  /jobs:
    post:
      operationId: submitJob
      summary: "Submits a job: a JSON plan, or the multipart form of Flink's own client."
      tags:
        - Jobs
      description: |-
        Answers once the job is accepted, and stored if there is a data directory. A savepoint that cannot be restored is accepted too, and the job then fails.

        Against Flink: modelled. The graph is read as data and its tasks are simulated: no Java runs.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              description: "A StreamGraph: the output of Flink's getExecutionPlan(), plus what that leaves out."
              type: object
              required:
                - nodes
              properties:
                jobName:
                  type: string
                jobType:
                  type: string
                  enum:
                    - STREAMING
                    - BATCH
                configuration:
                  description: The job's own Flink options, and sim.job.* ones.
                  type: object
                  additionalProperties:
                    anyOf:
                      - type: string
                      - type: number
                      - type: boolean
                nodes:
                  type: array
                  items:
                    type: object
                    required:
                      - id
                      - type
                      - parallelism
                    properties:
                      id:
                        type: integer
                        minimum: -2147483648
                        maximum: 2147483647
                      type:
                        description: The operator's name.
                        type: string
                      pact:
                        description: "Written by Flink: Data Source, Operator or Data Sink."
                        type: string
                      contents:
                        description: "The operator's description. Default: its name."
                        type: string
                      parallelism:
                        type: integer
                        minimum: -1
                        maximum: 32768
                        not:
                          enum:
                            - 0
                      predecessors:
                        description: The incoming edges. Their order affects generated ids.
                        type: array
                        items:
                          type: object
                          required:
                            - id
                            - ship_strategy
                          properties:
                            id:
                              description: The producing node.
                              type: integer
                              minimum: -2147483648
                              maximum: 2147483647
                            ship_strategy:
                              description: FORWARD, REBALANCE, RESCALE, HASH, BROADCAST, SHUFFLE, GLOBAL, CUSTOM or HASH[fields].
                              type: string
                              pattern: ^(FORWARD|REBALANCE|RESCALE|HASH|BROADCAST|SHUFFLE|GLOBAL|CUSTOM)(\[[\s\S]*\])?$
                            side:
                              description: Written by Flink, and not read.
                              type: string
                            input:
                              description: 1, 2, ... if there are several. Equal numbers form a union.
                              type: integer
                              minimum: 0
                              maximum: 65535
                            outputTag:
                              description: The id of a side output.
                              type: string
                            exchangeMode:
                              type: string
                              enum:
                                - PIPELINED
                                - BATCH
                            ifUnchained:
                              description: What this FORWARD edge becomes unless it is chained.
                              type: string
                              pattern: ^(FORWARD|REBALANCE|RESCALE|HASH|BROADCAST|SHUFFLE|GLOBAL|CUSTOM)(\[[\s\S]*\])?$
                            explicit:
                              description: The program asks for this FORWARD or REBALANCE by name.
                              type: boolean
                      uid:
                        description: Fixes the operator id.
                        type: string
                      uidHash:
                        description: A second id, tried first when state is restored.
                        type: string
                        pattern: ^[0-9a-fA-F]{32}$
                      maxParallelism:
                        type: integer
                        minimum: -1
                        maximum: 32768
                        not:
                          enum:
                            - 0
                      chainingStrategy:
                        type: string
                        enum:
                          - ALWAYS
                          - NEVER
                          - HEAD
                          - HEAD_WITH_SOURCES
                      slotSharingGroup:
                        description: 'Not inherited from inputs. Default: "default".'
                        type: string
                      coLocationGroup:
                        description: Subtasks of equal index share a slot.
                        type: string
                      legacySource:
                        description: A SourceFunction.
                        type: boolean
                      yielding:
                        description: Async I/O, a Sink V2 writer or the like.
                        type: boolean
                      blockingOutput:
                        description: Emits only at the end of its input.
                        type: boolean
                      autoParallelism:
                        description: The parallelism is merely the BATCH job's default.
                        type: boolean
                      parallelismFrom:
                        description: What decides the parallelism, if not the job's default.
                        type: string
                        enum:
                          - code
                          - input
                          - unknown
                      outputOrder:
                        description: "The target of each outgoing edge. Default: ascending."
                        type: array
                        items:
                          type: integer
                          minimum: -2147483648
                          maximum: 2147483647
                      keyed:
                        description: Has keyed state.
                        type: boolean
                      iteration:
                        type: string
                        enum:
                          - head
                          - tail
                      stateful:
                        description: "Default: true for sources and keyed nodes."
                        type: boolean
                      bounded:
                        description: "On a source. Default: true only in BATCH."
                        type: boolean
                      operatorId:
                        description: Fixes the operator id where only the hash of a uid is known.
                        type: string
                        pattern: ^[0-9a-fA-F]{32}$
                      keySerializer:
                        description: The Java class of the key's serializer.
                        type: string
                      collectAccumulator:
                        description: "On a sink that a Java client reads: its accumulator's name."
                        type: string
                jobId:
                  description: "Default: a random id."
                  type: string
                  pattern: ^[0-9a-fA-F]{32}$
                savepointPath:
                  description: A savepoint or checkpoint to restore from.
                  type: string
                allowNonRestoredState:
                  description: Skips state that no operator claims.
                  type: boolean
                masterHooks:
                  description: "The ids of the job's checkpoint hooks. * stands for any text. Default: not checked."
                  type: array
                  items:
                    type: string
                load:
                  description: Load for simulated tasks, by vertex name or id.
                  type: object
                  additionalProperties: {}
                code:
                  type: object
                  required:
                    - kind
                    - content
                  properties:
                    kind:
                      type: string
                    content: {}
                  description: The job's functions, as the SDK packs them. Needs the Bearer token.
        description: "A StreamGraph: the output of Flink's getExecutionPlan(), plus what that leaves out."
      x-flink:
        support: modelled
        note: "The graph is read as data and its tasks are simulated: no Java runs."
      responses:
        "202":
          description: Accepted
          content:
            application/json:
              schema:
                type: object
                required:
                  - jobUrl
                properties:
                  jobUrl:
                    type: string
        "400":
          description: Bad Request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
        "401":
          description: Unauthorized
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
        "413":
          description: Payload Too Large
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
        "500":
          description: Internal Server Error
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
    get:
      operationId: getJobs
      summary: Lists the id and status of every job.
      tags:
        - Jobs
      description: "Against Flink: faithful."
      x-flink:
        support: faithful
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - jobs
                properties:
                  jobs:
                    type: array
                    items:
                      type: object
                      required:
                        - id
                        - status
                      properties:
                        id:
                          type: string
                          pattern: ^[0-9a-fA-F]{32}$
                        status:
                          type: string
                          enum:
                            - INITIALIZING
                            - CREATED
                            - RUNNING
                            - RESTARTING
                            - FAILING
                            - CANCELLING
                            - FINISHED
                            - CANCELED
                            - FAILED
                            - SUSPENDED
                            - RECONCILING
  /jars/upload:
    post:
      operationId: uploadJar
      summary: Stores a jar. Its id is the last segment of the answer's filename.
      tags:
        - Jars
      description: "Against Flink: faithful."
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required:
                - jarfile
              properties:
                jarfile:
                  type: string
                  format: binary
      x-flink:
        support: faithful
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - filename
                  - status
                properties:
                  filename:
                    type: string
                  status:
                    type: string
                    enum:
                      - success
        "400":
          description: Bad Request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
        "413":
          description: Payload Too Large
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jars:
    get:
      operationId: listJars
      summary: Lists the uploaded jars, the latest first.
      tags:
        - Jars
      description: "Against Flink: faithful."
      x-flink:
        support: faithful
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - address
                  - files
                properties:
                  address:
                    type: string
                  files:
                    type: array
                    items:
                      type: object
                      required:
                        - id
                        - name
                        - uploaded
                        - entry
                      properties:
                        id:
                          type: string
                        name:
                          type: string
                        uploaded:
                          type: integer
                        entry:
                          type: array
                          items:
                            type: object
                            required:
                              - name
                              - description
                            properties:
                              name:
                                type: string
                              description:
                                type: "null"
  /jars/{jarid}:
    delete:
      operationId: deleteJar
      summary: Deletes an uploaded jar. Its jobs run on.
      tags:
        - Jars
      description: "Against Flink: faithful."
      parameters:
        - schema:
            type: string
          in: path
          name: jarid
          required: true
      x-flink:
        support: faithful
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: {}
        "400":
          description: Bad Request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jars/{jarid}/plan:
    get:
      operationId: getJarPlan
      summary: Gives the plan that a run of the jar with these options would have.
      tags:
        - Jars
      description: "Against Flink: modelled. The graph comes from a binding, from the jar's main with --run-jars, or from an earlier submission. Any other jar is refused."
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                entryClass:
                  type: string
                programArgsList:
                  type: array
                  items:
                    type: string
                programArgs:
                  description: Only as Flink 1.20.
                parallelism:
                  type: integer
                  minimum: -2147483648
                  maximum: 2147483647
                jobId:
                  type: string
                  pattern: ^[0-9a-fA-F]{32}$
                flinkConfiguration:
                  type: object
                  additionalProperties:
                    type: string
      parameters:
        - schema:
            type: string
          in: query
          name: entry-class
          required: false
        - schema:
            type:
              - string
              - array
            items:
              type: string
          in: query
          name: programArg
          required: false
          description: Separated by commas, or repeated.
        - schema:
            type: string
          in: query
          name: program-args
          required: false
          description: Only as Flink 1.20.
        - schema:
            type: integer
            minimum: -2147483648
            maximum: 2147483647
          in: query
          name: parallelism
          required: false
        - schema:
            type: string
          in: path
          name: jarid
          required: true
      x-flink:
        support: modelled
        note: The graph comes from a binding, from the jar's main with --run-jars, or from an earlier submission. Any other jar is refused.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - plan
                properties:
                  plan:
                    $ref: "#/components/schemas/PlanInfo"
                    description: Until the job is initialized its fields are empty, or absent as Flink 1.20.
        "400":
          description: Bad Request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
        "500":
          description: Internal Server Error
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
    post:
      operationId: planJar
      summary: Gives the plan that a run of the jar with these options would have.
      tags:
        - Jars
      description: "Against Flink: modelled. The graph comes from a binding, from the jar's main with --run-jars, or from an earlier submission. Any other jar is refused."
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                entryClass:
                  type: string
                programArgsList:
                  type: array
                  items:
                    type: string
                programArgs:
                  description: Only as Flink 1.20.
                parallelism:
                  type: integer
                  minimum: -2147483648
                  maximum: 2147483647
                jobId:
                  type: string
                  pattern: ^[0-9a-fA-F]{32}$
                flinkConfiguration:
                  type: object
                  additionalProperties:
                    type: string
      parameters:
        - schema:
            type: string
          in: query
          name: entry-class
          required: false
        - schema:
            type:
              - string
              - array
            items:
              type: string
          in: query
          name: programArg
          required: false
          description: Separated by commas, or repeated.
        - schema:
            type: string
          in: query
          name: program-args
          required: false
          description: Only as Flink 1.20.
        - schema:
            type: integer
            minimum: -2147483648
            maximum: 2147483647
          in: query
          name: parallelism
          required: false
        - schema:
            type: string
          in: path
          name: jarid
          required: true
      x-flink:
        support: modelled
        note: The graph comes from a binding, from the jar's main with --run-jars, or from an earlier submission. Any other jar is refused.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - plan
                properties:
                  plan:
                    $ref: "#/components/schemas/PlanInfo"
                    description: Until the job is initialized its fields are empty, or absent as Flink 1.20.
        "400":
          description: Bad Request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
        "500":
          description: Internal Server Error
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jars/{jarid}/run:
    post:
      operationId: runJar
      summary: Runs a jar's job, and answers once it has been initialized.
      tags:
        - Jars
      description: |-
        A savepoint that cannot be restored gives 400 and leaves a FAILED job.

        Against Flink: modelled. The graph comes from a binding, from the jar's main with --run-jars, or from an earlier submission. Any other jar is refused.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                entryClass:
                  type: string
                programArgsList:
                  type: array
                  items:
                    type: string
                programArgs:
                  description: Only as Flink 1.20.
                parallelism:
                  type: integer
                  minimum: -2147483648
                  maximum: 2147483647
                jobId:
                  type: string
                  pattern: ^[0-9a-fA-F]{32}$
                flinkConfiguration:
                  type: object
                  additionalProperties:
                    type: string
                savepointPath:
                  type: string
                allowNonRestoredState:
                  type: boolean
                claimMode:
                  type: string
                  enum:
                    - NO_CLAIM
                    - CLAIM
                    - LEGACY
                restoreMode:
                  type: string
                  enum:
                    - NO_CLAIM
                    - CLAIM
                    - LEGACY
      parameters:
        - schema:
            type: string
          in: query
          name: entry-class
          required: false
        - schema:
            type:
              - string
              - array
            items:
              type: string
          in: query
          name: programArg
          required: false
          description: Separated by commas, or repeated.
        - schema:
            type: string
          in: query
          name: program-args
          required: false
          description: Only as Flink 1.20.
        - schema:
            type: integer
            minimum: -2147483648
            maximum: 2147483647
          in: query
          name: parallelism
          required: false
        - schema:
            type: string
          in: query
          name: savepointPath
          required: false
        - schema:
            type: string
          in: query
          name: allowNonRestoredState
          required: false
          description: true or false.
        - schema:
            type: string
          in: path
          name: jarid
          required: true
      x-flink:
        support: modelled
        note: The graph comes from a binding, from the jar's main with --run-jars, or from an earlier submission. Any other jar is refused.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - jobid
                properties:
                  jobid:
                    type: string
                    pattern: ^[0-9a-fA-F]{32}$
        "400":
          description: Bad Request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
        "500":
          description: Internal Server Error
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobs/overview:
    get:
      operationId: getJobsOverview
      summary: Lists every job with its times and task counts.
      tags:
        - Jobs
      description: "Against Flink: faithful."
      x-flink:
        support: faithful
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - jobs
                properties:
                  jobs:
                    type: array
                    items:
                      type: object
                      required:
                        - jid
                        - name
                        - start-time
                        - end-time
                        - duration
                        - state
                        - last-modification
                        - tasks
                      properties:
                        jid:
                          type: string
                          pattern: ^[0-9a-fA-F]{32}$
                        name:
                          type: string
                        start-time:
                          type: integer
                        end-time:
                          type: integer
                        duration:
                          type: integer
                        state:
                          type: string
                          enum:
                            - INITIALIZING
                            - CREATED
                            - RUNNING
                            - RESTARTING
                            - FAILING
                            - CANCELLING
                            - FINISHED
                            - CANCELED
                            - FAILED
                            - SUSPENDED
                            - RECONCILING
                        last-modification:
                          type: integer
                        tasks:
                          type: object
                          required:
                            - created
                            - scheduled
                            - deploying
                            - initializing
                            - running
                            - canceling
                            - finished
                            - canceled
                            - failed
                            - reconciling
                            - total
                          properties:
                            created:
                              type: integer
                            scheduled:
                              type: integer
                            deploying:
                              type: integer
                            initializing:
                              type: integer
                            running:
                              type: integer
                            canceling:
                              type: integer
                            finished:
                              type: integer
                            canceled:
                              type: integer
                            failed:
                              type: integer
                            reconciling:
                              type: integer
                            total:
                              type: integer
                        pending-operators:
                          type: integer
                          description: Only as Flink 2.2.
  /jobs/{jobid}:
    get:
      operationId: getJobDetails
      summary: Gives a job's status, timestamps, vertices and plan.
      tags:
        - Jobs
      description: "Against Flink: modelled. Record counts and times of simulated tasks come from the load model."
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
      x-flink:
        support: modelled
        note: Record counts and times of simulated tasks come from the load model.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - jid
                  - name
                  - isStoppable
                  - state
                  - job-type
                  - start-time
                  - end-time
                  - duration
                  - maxParallelism
                  - now
                  - timestamps
                  - vertices
                  - status-counts
                  - plan
                properties:
                  jid:
                    type: string
                    pattern: ^[0-9a-fA-F]{32}$
                  name:
                    type: string
                  isStoppable:
                    type: boolean
                  state:
                    type: string
                    enum:
                      - INITIALIZING
                      - CREATED
                      - RUNNING
                      - RESTARTING
                      - FAILING
                      - CANCELLING
                      - FINISHED
                      - CANCELED
                      - FAILED
                      - SUSPENDED
                      - RECONCILING
                  job-type:
                    type: string
                    enum:
                      - STREAMING
                      - BATCH
                  start-time:
                    type: integer
                  end-time:
                    type: integer
                  duration:
                    type: integer
                  maxParallelism:
                    type: integer
                  now:
                    type: integer
                  timestamps:
                    type: object
                    required:
                      - INITIALIZING
                      - CREATED
                      - RUNNING
                      - RESTARTING
                      - FAILING
                      - CANCELLING
                      - FINISHED
                      - CANCELED
                      - FAILED
                      - SUSPENDED
                      - RECONCILING
                    properties:
                      INITIALIZING:
                        type: integer
                      CREATED:
                        type: integer
                      RUNNING:
                        type: integer
                      RESTARTING:
                        type: integer
                      FAILING:
                        type: integer
                      CANCELLING:
                        type: integer
                      FINISHED:
                        type: integer
                      CANCELED:
                        type: integer
                      FAILED:
                        type: integer
                      SUSPENDED:
                        type: integer
                      RECONCILING:
                        type: integer
                  vertices:
                    type: array
                    items:
                      type: object
                      required:
                        - id
                        - slotSharingGroupId
                        - name
                        - maxParallelism
                        - parallelism
                        - status
                        - start-time
                        - end-time
                        - duration
                        - tasks
                        - metrics
                      properties:
                        id:
                          type: string
                          pattern: ^[0-9a-fA-F]{32}$
                        slotSharingGroupId:
                          type: string
                          pattern: ^[0-9a-fA-F]{32}$
                        name:
                          type: string
                        maxParallelism:
                          type: integer
                        parallelism:
                          type: integer
                        status:
                          type: string
                          enum:
                            - CREATED
                            - SCHEDULED
                            - DEPLOYING
                            - INITIALIZING
                            - RUNNING
                            - CANCELING
                            - FINISHED
                            - CANCELED
                            - FAILED
                            - RECONCILING
                        start-time:
                          type: integer
                        end-time:
                          type: integer
                        duration:
                          type: integer
                        tasks:
                          $ref: "#/components/schemas/StateCountsInfo"
                        metrics:
                          $ref: "#/components/schemas/IoMetricsInfo"
                  status-counts:
                    $ref: "#/components/schemas/StateCountsInfo"
                  plan:
                    $ref: "#/components/schemas/PlanInfo"
                    description: Until the job is initialized its fields are empty, or absent as Flink 1.20.
                  stream-graph:
                    type: object
                    required:
                      - nodes
                    properties:
                      nodes:
                        type: array
                        items:
                          type: object
                          required:
                            - id
                            - parallelism
                            - operator
                            - description
                            - inputs
                          properties:
                            id:
                              type: string
                            parallelism:
                              type: integer
                            operator:
                              type: string
                            description:
                              type: string
                            job_vertex_id:
                              type: string
                              pattern: ^[0-9a-fA-F]{32}$
                            inputs:
                              type: array
                              items:
                                type: object
                                required:
                                  - num
                                  - id
                                  - ship_strategy
                                  - exchange
                                properties:
                                  num:
                                    type: integer
                                  id:
                                    type: string
                                  ship_strategy:
                                    type: string
                                  exchange:
                                    type: string
                    description: The operators of a dynamic BATCH job. Only as Flink 2.2.
                  pending-operators:
                    type: integer
                    description: Only as Flink 2.2.
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
    patch:
      operationId: cancelJob
      summary: Starts cancelling a job and answers before its tasks have stopped.
      tags:
        - Jobs
      description: "Against Flink: faithful."
      parameters:
        - schema:
            type: string
            pattern: ^([cC][aA][nN][cC][eE][lL]|[sS][tT][oO][pP])$
          in: query
          name: mode
          required: false
          description: "One of: cancel, stop."
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
      x-flink:
        support: faithful
      responses:
        "202":
          description: Accepted
          content:
            application/json:
              schema:
                type: object
                properties: {}
        "308":
          description: Permanent Redirect
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
        "409":
          description: Conflict
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobs/{jobid}/status:
    get:
      operationId: getJobStatus
      summary: Gives a job's status. As in Flink, an unknown job is a 500.
      tags:
        - Jobs
      description: "Against Flink: faithful."
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
      x-flink:
        support: faithful
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - status
                properties:
                  status:
                    type: string
                    enum:
                      - INITIALIZING
                      - CREATED
                      - RUNNING
                      - RESTARTING
                      - FAILING
                      - CANCELLING
                      - FINISHED
                      - CANCELED
                      - FAILED
                      - SUSPENDED
                      - RECONCILING
        "500":
          description: Internal Server Error
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobs/{jobid}/plan:
    get:
      operationId: getJobPlan
      summary: Gives a job's vertices and the edges between them.
      tags:
        - Jobs
      description: "Against Flink: faithful."
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
      x-flink:
        support: faithful
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - plan
                properties:
                  plan:
                    $ref: "#/components/schemas/PlanInfo"
                    description: Until the job is initialized its fields are empty, or absent as Flink 1.20.
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobs/{jobid}/config:
    get:
      operationId: getJobConfig
      summary: Gives a job's parallelism, restart strategy and global parameters.
      tags:
        - Jobs
      description: "Against Flink: faithful."
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
      x-flink:
        support: faithful
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - jid
                  - name
                  - execution-config
                properties:
                  jid:
                    type: string
                    pattern: ^[0-9a-fA-F]{32}$
                  name:
                    type: string
                  execution-config:
                    type: object
                    required:
                      - restart-strategy
                      - job-parallelism
                      - object-reuse-mode
                      - user-config
                    properties:
                      execution-mode:
                        type: string
                        description: Only as Flink 1.20.
                      restart-strategy:
                        type: string
                      job-parallelism:
                        type: integer
                      object-reuse-mode:
                        type: boolean
                      user-config:
                        type: object
                        additionalProperties:
                          type: string
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobs/{jobid}/execution-result:
    get:
      operationId: getJobExecutionResult
      summary: Gives a job's result once it has ended.
      tags:
        - Jobs
      description: "Against Flink: faithful."
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
      x-flink:
        support: faithful
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - status
                properties:
                  status:
                    type: object
                    required:
                      - id
                    properties:
                      id:
                        type: string
                        enum:
                          - IN_PROGRESS
                          - COMPLETED
                  job-execution-result:
                    type: object
                    required:
                      - id
                      - application-status
                      - accumulator-results
                      - net-runtime
                    properties:
                      id:
                        type: string
                        pattern: ^[0-9a-fA-F]{32}$
                      application-status:
                        type: string
                        enum:
                          - SUCCEEDED
                          - CANCELED
                          - FAILED
                      accumulator-results:
                        type: object
                        additionalProperties:
                          type: string
                          description: A Java-serialized value, in base64.
                      net-runtime:
                        type: integer
                      failure-cause:
                        $ref: "#/components/schemas/FailureInfo"
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobs/{jobid}/accumulators:
    get:
      operationId: getJobAccumulators
      summary: Gives a job's accumulators, merged over its tasks. Simulated tasks have none.
      tags:
        - Jobs
      description: "Against Flink: faithful."
      parameters:
        - schema:
            type: string
          in: query
          name: includeSerializedValue
          required: false
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
      x-flink:
        support: faithful
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - job-accumulators
                  - user-task-accumulators
                  - serialized-user-task-accumulators
                properties:
                  job-accumulators:
                    type: array
                    items:
                      type: object
                      required:
                        - name
                        - type
                        - value
                      properties:
                        name:
                          type: string
                        type:
                          type: string
                        value:
                          type: string
                  user-task-accumulators:
                    type: array
                    items:
                      type: object
                      required:
                        - name
                        - type
                        - value
                      properties:
                        name:
                          type: string
                        type:
                          type: string
                        value:
                          type: string
                  serialized-user-task-accumulators:
                    type: object
                    additionalProperties:
                      type: string
                      description: A Java-serialized value, in base64.
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobs/{jobid}/exceptions:
    get:
      operationId: getJobExceptions
      summary: Gives a job's failures, the latest first.
      tags:
        - Jobs
      description: "Against Flink: faithful. Traces have no Java frames, and failures have no labels."
      parameters:
        - schema:
            type: integer
          in: query
          name: maxExceptions
          required: false
        - schema:
            type: string
            pattern: ^[^:,]*:[^:,]+(,[^:,]*:[^:,]+)*$
          in: query
          name: failureLabelFilter
          required: false
          description: key:value,...
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
      x-flink:
        support: faithful
        note: Traces have no Java frames, and failures have no labels.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - exceptionHistory
                properties:
                  root-exception:
                    anyOf:
                      - type: string
                      - type: "null"
                    description: Only as Flink 1.20.
                  timestamp:
                    anyOf:
                      - type: integer
                      - type: "null"
                    description: Only as Flink 1.20.
                  all-exceptions:
                    type: array
                    items:
                      type: object
                      required:
                        - exception
                        - task
                        - location
                        - endpoint
                        - timestamp
                        - taskManagerId
                      properties:
                        exception:
                          type: string
                        task:
                          type: string
                        location:
                          type: string
                        endpoint:
                          type: string
                        timestamp:
                          type: integer
                        taskManagerId:
                          type: string
                    description: Only as Flink 1.20.
                  truncated:
                    type: boolean
                    description: Only as Flink 1.20.
                  exceptionHistory:
                    type: object
                    required:
                      - entries
                      - truncated
                    properties:
                      entries:
                        type: array
                        items:
                          type: object
                          required:
                            - exceptionName
                            - stacktrace
                            - timestamp
                            - failureLabels
                            - concurrentExceptions
                          properties:
                            exceptionName:
                              type: string
                            stacktrace:
                              type: string
                            timestamp:
                              type: integer
                            failureLabels:
                              type: object
                              additionalProperties:
                                type: string
                            taskName:
                              type: string
                            location:
                              type: string
                              description: Only as Flink 1.20.
                            endpoint:
                              type: string
                            taskManagerId:
                              type: string
                            concurrentExceptions:
                              type: array
                              items:
                                type: object
                                required:
                                  - exceptionName
                                  - stacktrace
                                  - timestamp
                                  - failureLabels
                                properties:
                                  exceptionName:
                                    type: string
                                  stacktrace:
                                    type: string
                                  timestamp:
                                    type: integer
                                  failureLabels:
                                    type: object
                                    additionalProperties:
                                      type: string
                                  taskName:
                                    type: string
                                  location:
                                    type: string
                                    description: Only as Flink 1.20.
                                  endpoint:
                                    type: string
                                  taskManagerId:
                                    type: string
                      truncated:
                        type: boolean
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobs/{jobid}/yarn-cancel:
    get:
      operationId: cancelJobByGet
      summary: Starts cancelling a job. Flink's web UI calls this.
      tags:
        - Jobs
      description: "Against Flink: faithful."
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
      x-flink:
        support: faithful
      responses:
        "202":
          description: Accepted
          content:
            application/json:
              schema:
                type: object
                properties: {}
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
        "409":
          description: Conflict
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobs/{jobid}/yarn-stop:
    get:
      operationId: stopJobByGet
      summary: "Refuses, as in Flink: a job is stopped with a savepoint."
      tags:
        - Jobs
      description: "Against Flink: faithful."
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
      x-flink:
        support: faithful
      responses:
        "308":
          description: Permanent Redirect
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobs/{jobid}/clientHeartbeat:
    patch:
      operationId: triggerHeartbeat
      summary: Reports that the client of an attached job is alive until the given time.
      tags:
        - Jobs
      description: "Against Flink: faithful. As 1.20 it answers 400: Flink 1.20.1 cannot read the body."
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required:
                - expiredTimestamp
              properties:
                expiredTimestamp:
                  type: integer
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
      x-flink:
        support: faithful
        note: "As 1.20 it answers 400: Flink 1.20.1 cannot read the body."
      responses:
        "202":
          description: Accepted
          content:
            application/json:
              schema:
                type: object
                properties: {}
        "400":
          description: Bad Request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobs/{jobid}/savepoints:
    post:
      operationId: triggerSavepoint
      summary: Starts a savepoint, and with `cancel-job` cancels the job after it.
      tags:
        - Checkpoints and savepoints
      description: "Against Flink: faithful."
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                target-directory:
                  type: string
                cancel-job:
                  type: boolean
                formatType:
                  type: string
                  enum:
                    - CANONICAL
                    - NATIVE
                triggerId:
                  type: string
                  pattern: ^[0-9a-fA-F]{32}$
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
      x-flink:
        support: faithful
      responses:
        "202":
          description: Accepted
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/TriggerResponse"
        "400":
          description: Bad Request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobs/{jobid}/stop:
    post:
      operationId: triggerStopWithSavepoint
      summary: Starts stopping a job with a savepoint. Poll it as a savepoint.
      tags:
        - Checkpoints and savepoints
      description: "Against Flink: faithful."
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                targetDirectory:
                  type: string
                drain:
                  type: boolean
                formatType:
                  type: string
                  enum:
                    - CANONICAL
                    - NATIVE
                triggerId:
                  type: string
                  pattern: ^[0-9a-fA-F]{32}$
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
      x-flink:
        support: faithful
      responses:
        "202":
          description: Accepted
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/TriggerResponse"
        "400":
          description: Bad Request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobs/{jobid}/savepoints/{triggerid}:
    get:
      operationId: getSavepointStatus
      summary: Gives the outcome of a savepoint or a stop.
      tags:
        - Checkpoints and savepoints
      description: "Against Flink: faithful."
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: triggerid
          required: true
      x-flink:
        support: faithful
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - status
                  - operation
                properties:
                  status:
                    type: object
                    required:
                      - id
                    properties:
                      id:
                        type: string
                        enum:
                          - IN_PROGRESS
                          - COMPLETED
                  operation:
                    anyOf:
                      - type: object
                        properties:
                          location:
                            type: string
                          failure-cause:
                            $ref: "#/components/schemas/FailureInfo"
                      - type: "null"
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /savepoint-disposal:
    post:
      operationId: triggerSavepointDisposal
      summary: Starts deleting a savepoint.
      tags:
        - Checkpoints and savepoints
      description: "Against Flink: faithful. A savepoint that Flink wrote is never deleted."
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                savepoint-path:
                  type: string
      x-flink:
        support: faithful
        note: A savepoint that Flink wrote is never deleted.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/TriggerResponse"
        "400":
          description: Bad Request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /savepoint-disposal/{triggerid}:
    get:
      operationId: getSavepointDisposalStatus
      summary: Gives the outcome of deleting a savepoint.
      tags:
        - Checkpoints and savepoints
      description: "Against Flink: faithful."
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: triggerid
          required: true
      x-flink:
        support: faithful
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - status
                  - operation
                properties:
                  status:
                    type: object
                    required:
                      - id
                    properties:
                      id:
                        type: string
                        enum:
                          - IN_PROGRESS
                          - COMPLETED
                  operation:
                    anyOf:
                      - type: object
                        properties:
                          failure-cause:
                            $ref: "#/components/schemas/FailureInfo"
                      - type: "null"
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobs/{jobid}/checkpoints:
    get:
      operationId: getCheckpointingStatistics
      summary: Gives the counts, the latest and the history of a job's checkpoints.
      tags:
        - Checkpoints and savepoints
      description: "Against Flink: modelled. Sizes of simulated tasks come from the load model, and durations are 0. In-flight data is 0."
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
      x-flink:
        support: modelled
        note: Sizes of simulated tasks come from the load model, and durations are 0. In-flight data is 0.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - counts
                  - summary
                  - latest
                  - history
                properties:
                  counts:
                    type: object
                    required:
                      - restored
                      - total
                      - in_progress
                      - completed
                      - failed
                    properties:
                      restored:
                        type: integer
                      total:
                        type: integer
                      in_progress:
                        type: integer
                      completed:
                        type: integer
                      failed:
                        type: integer
                  summary:
                    type: object
                    required:
                      - checkpointed_size
                      - state_size
                      - end_to_end_duration
                      - alignment_buffered
                      - processed_data
                      - persisted_data
                    properties:
                      checkpointed_size:
                        $ref: "#/components/schemas/SummaryInfo"
                      state_size:
                        $ref: "#/components/schemas/SummaryInfo"
                      end_to_end_duration:
                        $ref: "#/components/schemas/SummaryInfo"
                      alignment_buffered:
                        $ref: "#/components/schemas/SummaryInfo"
                      processed_data:
                        $ref: "#/components/schemas/SummaryInfo"
                      persisted_data:
                        $ref: "#/components/schemas/SummaryInfo"
                  latest:
                    type: object
                    required:
                      - completed
                      - savepoint
                      - failed
                      - restored
                    properties:
                      completed:
                        anyOf:
                          - $ref: "#/components/schemas/CheckpointInfo"
                          - type: "null"
                      savepoint:
                        anyOf:
                          - $ref: "#/components/schemas/CheckpointInfo"
                          - type: "null"
                      failed:
                        anyOf:
                          - $ref: "#/components/schemas/CheckpointInfo"
                          - type: "null"
                      restored:
                        anyOf:
                          - type: object
                            required:
                              - id
                              - restore_timestamp
                              - is_savepoint
                              - external_path
                            properties:
                              id:
                                type: integer
                              restore_timestamp:
                                type: integer
                              is_savepoint:
                                type: boolean
                              external_path:
                                type: string
                          - type: "null"
                  history:
                    type: array
                    items:
                      $ref: "#/components/schemas/CheckpointInfo"
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
    post:
      operationId: triggerCheckpoint
      summary: Starts a checkpoint.
      tags:
        - Checkpoints and savepoints
      description: "Against Flink: faithful."
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                checkpointType:
                  type: string
                  enum:
                    - CONFIGURED
                    - FULL
                    - INCREMENTAL
                triggerId:
                  type: string
                  pattern: ^[0-9a-fA-F]{32}$
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
      x-flink:
        support: faithful
      responses:
        "202":
          description: Accepted
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/TriggerResponse"
        "400":
          description: Bad Request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
        "500":
          description: Internal Server Error
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobs/{jobid}/checkpoints/config:
    get:
      operationId: getCheckpointConfig
      summary: Gives a job's checkpoint settings.
      tags:
        - Checkpoints and savepoints
      description: "Against Flink: faithful. The state backend is named as configured, and not used."
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
      x-flink:
        support: faithful
        note: The state backend is named as configured, and not used.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - mode
                  - interval
                  - timeout
                  - min_pause
                  - max_concurrent
                  - externalization
                  - state_backend
                  - checkpoint_storage
                  - unaligned_checkpoints
                  - tolerable_failed_checkpoints
                  - aligned_checkpoint_timeout
                  - checkpoints_after_tasks_finish
                  - state_changelog_enabled
                  - changelog_periodic_materialization_interval
                  - changelog_storage
                properties:
                  mode:
                    type: string
                    enum:
                      - exactly_once
                      - at_least_once
                  interval:
                    type: integer
                    format: int64
                  timeout:
                    type: integer
                  min_pause:
                    type: integer
                  max_concurrent:
                    type: integer
                  externalization:
                    type: object
                    required:
                      - enabled
                      - delete_on_cancellation
                    properties:
                      enabled:
                        type: boolean
                      delete_on_cancellation:
                        type: boolean
                  state_backend:
                    type: string
                  checkpoint_storage:
                    type: string
                  unaligned_checkpoints:
                    type: boolean
                  tolerable_failed_checkpoints:
                    type: integer
                  aligned_checkpoint_timeout:
                    type: integer
                  checkpoints_after_tasks_finish:
                    type: boolean
                  state_changelog_enabled:
                    type: boolean
                  changelog_periodic_materialization_interval:
                    type: integer
                  changelog_storage:
                    type: string
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobs/{jobid}/checkpoints/details/{checkpointid}:
    get:
      operationId: getCheckpointDetails
      summary: Gives one checkpoint, vertex by vertex.
      tags:
        - Checkpoints and savepoints
      description: "Against Flink: modelled. Sizes of simulated tasks come from the load model, and durations are 0. In-flight data is 0."
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
        - schema:
            type: integer
          in: path
          name: checkpointid
          required: true
      x-flink:
        support: modelled
        note: Sizes of simulated tasks come from the load model, and durations are 0. In-flight data is 0.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/CheckpointInfo"
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobs/{jobid}/checkpoints/details/{checkpointid}/subtasks/{vertexid}:
    get:
      operationId: getTaskCheckpointDetails
      summary: Gives one vertex's part in a checkpoint, subtask by subtask.
      tags:
        - Checkpoints and savepoints
      description: "Against Flink: modelled. Sizes of simulated tasks come from the load model, and durations are 0. In-flight data is 0."
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
        - schema:
            type: integer
          in: path
          name: checkpointid
          required: true
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: vertexid
          required: true
      x-flink:
        support: modelled
        note: Sizes of simulated tasks come from the load model, and durations are 0. In-flight data is 0.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - id
                  - status
                  - latest_ack_timestamp
                  - checkpointed_size
                  - state_size
                  - end_to_end_duration
                  - alignment_buffered
                  - processed_data
                  - persisted_data
                  - num_subtasks
                  - num_acknowledged_subtasks
                  - summary
                  - subtasks
                properties:
                  id:
                    type: integer
                  status:
                    type: string
                    enum:
                      - IN_PROGRESS
                      - COMPLETED
                      - FAILED
                  latest_ack_timestamp:
                    type: integer
                  checkpointed_size:
                    type: integer
                  state_size:
                    type: integer
                  end_to_end_duration:
                    type: integer
                  alignment_buffered:
                    type: integer
                  processed_data:
                    type: integer
                  persisted_data:
                    type: integer
                  num_subtasks:
                    type: integer
                  num_acknowledged_subtasks:
                    type: integer
                  summary:
                    type: object
                    required:
                      - checkpointed_size
                      - state_size
                      - end_to_end_duration
                      - checkpoint_duration
                      - alignment
                      - start_delay
                    properties:
                      checkpointed_size:
                        $ref: "#/components/schemas/SummaryInfo"
                      state_size:
                        $ref: "#/components/schemas/SummaryInfo"
                      end_to_end_duration:
                        $ref: "#/components/schemas/SummaryInfo"
                      checkpoint_duration:
                        type: object
                        required:
                          - sync
                          - async
                        properties:
                          sync:
                            $ref: "#/components/schemas/SummaryInfo"
                          async:
                            $ref: "#/components/schemas/SummaryInfo"
                      alignment:
                        type: object
                        required:
                          - buffered
                          - processed
                          - persisted
                          - duration
                        properties:
                          buffered:
                            $ref: "#/components/schemas/SummaryInfo"
                          processed:
                            $ref: "#/components/schemas/SummaryInfo"
                          persisted:
                            $ref: "#/components/schemas/SummaryInfo"
                          duration:
                            $ref: "#/components/schemas/SummaryInfo"
                      start_delay:
                        $ref: "#/components/schemas/SummaryInfo"
                  subtasks:
                    type: array
                    items:
                      anyOf:
                        - type: object
                          required:
                            - className
                            - index
                            - ack_timestamp
                            - end_to_end_duration
                            - checkpointed_size
                            - state_size
                            - checkpoint
                            - alignment
                            - start_delay
                            - unaligned_checkpoint
                            - aborted
                            - status
                          properties:
                            className:
                              type: string
                              enum:
                                - completed
                            index:
                              type: integer
                            ack_timestamp:
                              type: integer
                            end_to_end_duration:
                              type: integer
                            checkpointed_size:
                              type: integer
                            state_size:
                              type: integer
                            checkpoint:
                              type: object
                              required:
                                - sync
                                - async
                              properties:
                                sync:
                                  type: integer
                                async:
                                  type: integer
                            alignment:
                              type: object
                              required:
                                - buffered
                                - processed
                                - persisted
                                - duration
                              properties:
                                buffered:
                                  type: integer
                                processed:
                                  type: integer
                                persisted:
                                  type: integer
                                duration:
                                  type: integer
                            start_delay:
                              type: integer
                            unaligned_checkpoint:
                              type: boolean
                            aborted:
                              type: boolean
                            status:
                              type: string
                              enum:
                                - completed
                        - type: object
                          required:
                            - className
                            - index
                            - status
                          properties:
                            className:
                              type: string
                              enum:
                                - pending
                            index:
                              type: integer
                            status:
                              type: string
                              enum:
                                - pending_or_failed
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobs/{jobid}/checkpoints/{triggerid}:
    get:
      operationId: getCheckpointStatus
      summary: Gives the outcome of a checkpoint that was asked for.
      tags:
        - Checkpoints and savepoints
      description: "Against Flink: faithful."
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: triggerid
          required: true
      x-flink:
        support: faithful
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - status
                  - operation
                properties:
                  status:
                    type: object
                    required:
                      - id
                    properties:
                      id:
                        type: string
                        enum:
                          - IN_PROGRESS
                          - COMPLETED
                  operation:
                    anyOf:
                      - type: object
                        properties:
                          checkpointId:
                            type: integer
                          failureCause:
                            $ref: "#/components/schemas/FailureInfo"
                      - type: "null"
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobs/{jobid}/resource-requirements:
    get:
      operationId: getJobResourceRequirements
      summary: Gives the bounds on the parallelism of each vertex. Needs the adaptive scheduler.
      tags:
        - Jobs
      description: "Against Flink: faithful."
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
      x-flink:
        support: faithful
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                additionalProperties:
                  type: object
                  required:
                    - parallelism
                  properties:
                    parallelism:
                      type: object
                      required:
                        - lowerBound
                        - upperBound
                      properties:
                        lowerBound:
                          type: integer
                        upperBound:
                          type: integer
        "500":
          description: Internal Server Error
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
    put:
      operationId: updateJobResourceRequirements
      summary: Sets the bounds on the parallelism of every vertex. Needs the adaptive scheduler.
      tags:
        - Jobs
      description: "Against Flink: faithful."
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties:
                type: object
                required:
                  - parallelism
                properties:
                  parallelism:
                    type: object
                    required:
                      - lowerBound
                      - upperBound
                    properties:
                      lowerBound:
                        type: integer
                      upperBound:
                        type: integer
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
      x-flink:
        support: faithful
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: {}
        "400":
          description: Bad Request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
        "500":
          description: Internal Server Error
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobs/{jobid}/rescaling:
    patch:
      operationId: rescaleJob
      summary: Refuses, as in Flink. Set the resource requirements instead.
      tags:
        - Jobs
      description: "Against Flink: faithful. Always 503, as in Flink."
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
      x-flink:
        support: faithful
        note: Always 503, as in Flink.
      responses:
        "503":
          description: Service Unavailable
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobs/{jobid}/rescaling/{triggerid}:
    get:
      operationId: getRescalingStatus
      summary: Refuses, as in Flink. Set the resource requirements instead.
      tags:
        - Jobs
      description: "Against Flink: faithful. Always 503, as in Flink."
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: triggerid
          required: true
      x-flink:
        support: faithful
        note: Always 503, as in Flink.
      responses:
        "503":
          description: Service Unavailable
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobs/{jobid}/vertices/{vertexid}:
    get:
      operationId: getJobVertexDetails
      summary: Gives the current attempt of each subtask of a vertex.
      tags:
        - Vertices
      description: "Against Flink: modelled. Record counts and times of simulated tasks come from the load model."
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: vertexid
          required: true
      x-flink:
        support: modelled
        note: Record counts and times of simulated tasks come from the load model.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - id
                  - name
                  - now
                  - parallelism
                  - maxParallelism
                  - subtasks
                  - aggregated
                properties:
                  id:
                    type: string
                    pattern: ^[0-9a-fA-F]{32}$
                  name:
                    type: string
                  now:
                    type: integer
                  parallelism:
                    type: integer
                  maxParallelism:
                    type: integer
                  subtasks:
                    type: array
                    items:
                      $ref: "#/components/schemas/AttemptInfo"
                  aggregated:
                    $ref: "#/components/schemas/AggregatedInfo"
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobs/{jobid}/vertices/{vertexid}/subtasktimes:
    get:
      operationId: getSubtasksTimes
      summary: Gives the time at which each subtask entered each state.
      tags:
        - Vertices
      description: "Against Flink: faithful."
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: vertexid
          required: true
      x-flink:
        support: faithful
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - id
                  - name
                  - now
                  - subtasks
                properties:
                  id:
                    type: string
                    pattern: ^[0-9a-fA-F]{32}$
                  name:
                    type: string
                  now:
                    type: integer
                  subtasks:
                    type: array
                    items:
                      type: object
                      required:
                        - subtask
                        - endpoint
                        - duration
                        - timestamps
                      properties:
                        subtask:
                          type: integer
                        host:
                          type: string
                          description: Only as Flink 1.20.
                        endpoint:
                          type: string
                        duration:
                          type: integer
                        timestamps:
                          $ref: "#/components/schemas/StateCountsInfo"
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobs/{jobid}/vertices/{vertexid}/taskmanagers:
    get:
      operationId: getJobVertexTaskManagers
      summary: Gives the tasks of a vertex, summed by TaskManager.
      tags:
        - Vertices
      description: "Against Flink: modelled. Record counts and times of simulated tasks come from the load model."
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: vertexid
          required: true
      x-flink:
        support: modelled
        note: Record counts and times of simulated tasks come from the load model.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - id
                  - name
                  - now
                  - taskmanagers
                properties:
                  id:
                    type: string
                    pattern: ^[0-9a-fA-F]{32}$
                  name:
                    type: string
                  now:
                    type: integer
                  taskmanagers:
                    type: array
                    items:
                      type: object
                      required:
                        - endpoint
                        - status
                        - start-time
                        - end-time
                        - duration
                        - metrics
                        - status-counts
                        - taskmanager-id
                        - aggregated
                      properties:
                        host:
                          type: string
                          description: Only as Flink 1.20.
                        endpoint:
                          type: string
                        status:
                          type: string
                          enum:
                            - CREATED
                            - SCHEDULED
                            - DEPLOYING
                            - INITIALIZING
                            - RUNNING
                            - CANCELING
                            - FINISHED
                            - CANCELED
                            - FAILED
                            - RECONCILING
                        start-time:
                          type: integer
                        end-time:
                          type: integer
                        duration:
                          type: integer
                        metrics:
                          $ref: "#/components/schemas/IoMetricsInfo"
                        status-counts:
                          $ref: "#/components/schemas/StateCountsInfo"
                        taskmanager-id:
                          type: string
                        aggregated:
                          $ref: "#/components/schemas/AggregatedInfo"
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobs/{jobid}/vertices/{vertexid}/accumulators:
    get:
      operationId: getJobVertexAccumulators
      summary: Gives the accumulators of a vertex, merged over its subtasks.
      tags:
        - Vertices
      description: "Against Flink: faithful."
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: vertexid
          required: true
      x-flink:
        support: faithful
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - id
                  - user-accumulators
                properties:
                  id:
                    type: string
                    pattern: ^[0-9a-fA-F]{32}$
                  user-accumulators:
                    type: array
                    items:
                      type: object
                      required:
                        - name
                        - type
                        - value
                      properties:
                        name:
                          type: string
                        type:
                          type: string
                        value:
                          type: string
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobs/{jobid}/vertices/{vertexid}/subtasks/{subtaskindex}:
    get:
      operationId: getSubtaskCurrentAttempt
      summary: Gives a subtask's current attempt.
      tags:
        - Vertices
      description: "Against Flink: modelled. Record counts and times of simulated tasks come from the load model."
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: vertexid
          required: true
        - schema:
            type: integer
            minimum: 0
          in: path
          name: subtaskindex
          required: true
      x-flink:
        support: modelled
        note: Record counts and times of simulated tasks come from the load model.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/AttemptInfo"
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobs/{jobid}/vertices/{vertexid}/subtasks/{subtaskindex}/attempts/{attempt}:
    get:
      operationId: getSubtaskAttempt
      summary: Gives one attempt of a subtask.
      tags:
        - Vertices
      description: "Against Flink: modelled. Record counts and times of simulated tasks come from the load model."
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: vertexid
          required: true
        - schema:
            type: integer
            minimum: 0
          in: path
          name: subtaskindex
          required: true
        - schema:
            type: integer
          in: path
          name: attempt
          required: true
      x-flink:
        support: modelled
        note: Record counts and times of simulated tasks come from the load model.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/AttemptInfo"
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobs/{jobid}/vertices/{vertexid}/subtasks/{subtaskindex}/attempts/{attempt}/accumulators:
    get:
      operationId: getSubtaskAttemptAccumulators
      summary: Gives the accumulators of one attempt of a subtask.
      tags:
        - Vertices
      description: "Against Flink: modelled. Those of earlier attempts are not kept."
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: vertexid
          required: true
        - schema:
            type: integer
            minimum: 0
          in: path
          name: subtaskindex
          required: true
        - schema:
            type: integer
          in: path
          name: attempt
          required: true
      x-flink:
        support: modelled
        note: Those of earlier attempts are not kept.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - subtask
                  - attempt
                  - id
                  - user-accumulators
                properties:
                  subtask:
                    type: integer
                  attempt:
                    type: integer
                  id:
                    type: string
                  user-accumulators:
                    type: array
                    items:
                      type: object
                      required:
                        - name
                        - type
                        - value
                      properties:
                        name:
                          type: string
                        type:
                          type: string
                        value:
                          type: string
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobs/{jobid}/vertices/{vertexid}/subtasks/accumulators:
    get:
      operationId: getSubtasksAccumulators
      summary: Gives the accumulators of each subtask of a vertex.
      tags:
        - Vertices
      description: "Against Flink: faithful."
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: vertexid
          required: true
      x-flink:
        support: faithful
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - id
                  - parallelism
                  - subtasks
                properties:
                  id:
                    type: string
                    pattern: ^[0-9a-fA-F]{32}$
                  parallelism:
                    type: integer
                  subtasks:
                    type: array
                    items:
                      type: object
                      required:
                        - subtask
                        - attempt
                        - endpoint
                        - user-accumulators
                      properties:
                        subtask:
                          type: integer
                        attempt:
                          type: integer
                        host:
                          type: string
                          description: Only as Flink 1.20.
                        endpoint:
                          type: string
                        user-accumulators:
                          type: array
                          items:
                            type: object
                            required:
                              - name
                              - type
                              - value
                            properties:
                              name:
                                type: string
                              type:
                                type: string
                              value:
                                type: string
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /taskmanagers:
    get:
      operationId: getTaskManagers
      summary: Lists the TaskManagers with their slots.
      tags:
        - TaskManagers
      description: "Against Flink: modelled. Memory and cores follow the `taskmanager.*` options. No port is open."
      x-flink:
        support: modelled
        note: Memory and cores follow the `taskmanager.*` options. No port is open.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - taskmanagers
                properties:
                  taskmanagers:
                    type: array
                    items:
                      type: object
                      required:
                        - id
                        - path
                        - dataPort
                        - jmxPort
                        - timeSinceLastHeartbeat
                        - slotsNumber
                        - freeSlots
                        - totalResource
                        - freeResource
                        - hardware
                        - memoryConfiguration
                      properties:
                        id:
                          type: string
                        path:
                          type: string
                        dataPort:
                          type: integer
                        jmxPort:
                          type: integer
                        timeSinceLastHeartbeat:
                          type: integer
                          description: A time, despite its name.
                        slotsNumber:
                          type: integer
                        freeSlots:
                          type: integer
                        totalResource:
                          $ref: "#/components/schemas/ResourceProfile"
                        freeResource:
                          $ref: "#/components/schemas/ResourceProfile"
                        hardware:
                          type: object
                          required:
                            - cpuCores
                            - physicalMemory
                            - freeMemory
                            - managedMemory
                          properties:
                            cpuCores:
                              type: integer
                            physicalMemory:
                              type: integer
                            freeMemory:
                              type: integer
                            managedMemory:
                              type: integer
                        memoryConfiguration:
                          type: object
                          required:
                            - frameworkHeap
                            - taskHeap
                            - frameworkOffHeap
                            - taskOffHeap
                            - networkMemory
                            - managedMemory
                            - jvmMetaspace
                            - jvmOverhead
                            - totalFlinkMemory
                            - totalProcessMemory
                          properties:
                            frameworkHeap:
                              type: integer
                            taskHeap:
                              type: integer
                            frameworkOffHeap:
                              type: integer
                            taskOffHeap:
                              type: integer
                            networkMemory:
                              type: integer
                            managedMemory:
                              type: integer
                            jvmMetaspace:
                              type: integer
                            jvmOverhead:
                              type: integer
                            totalFlinkMemory:
                              type: integer
                            totalProcessMemory:
                              type: integer
  /taskmanagers/{taskmanagerid}:
    get:
      operationId: getTaskManagerDetails
      summary: Gives a TaskManager and who holds its slots. As in Flink, an unknown one is a 500.
      tags:
        - TaskManagers
      description: "Against Flink: modelled. Heap use comes from the load model. There are no garbage collectors."
      parameters:
        - schema:
            type: string
          in: path
          name: taskmanagerid
          required: true
      x-flink:
        support: modelled
        note: Heap use comes from the load model. There are no garbage collectors.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - id
                  - path
                  - dataPort
                  - jmxPort
                  - timeSinceLastHeartbeat
                  - slotsNumber
                  - freeSlots
                  - totalResource
                  - freeResource
                  - hardware
                  - memoryConfiguration
                  - allocatedSlots
                  - metrics
                properties:
                  id:
                    type: string
                  path:
                    type: string
                  dataPort:
                    type: integer
                  jmxPort:
                    type: integer
                  timeSinceLastHeartbeat:
                    type: integer
                    description: A time, despite its name.
                  slotsNumber:
                    type: integer
                  freeSlots:
                    type: integer
                  totalResource:
                    $ref: "#/components/schemas/ResourceProfile"
                  freeResource:
                    $ref: "#/components/schemas/ResourceProfile"
                  hardware:
                    type: object
                    required:
                      - cpuCores
                      - physicalMemory
                      - freeMemory
                      - managedMemory
                    properties:
                      cpuCores:
                        type: integer
                      physicalMemory:
                        type: integer
                      freeMemory:
                        type: integer
                      managedMemory:
                        type: integer
                  memoryConfiguration:
                    type: object
                    required:
                      - frameworkHeap
                      - taskHeap
                      - frameworkOffHeap
                      - taskOffHeap
                      - networkMemory
                      - managedMemory
                      - jvmMetaspace
                      - jvmOverhead
                      - totalFlinkMemory
                      - totalProcessMemory
                    properties:
                      frameworkHeap:
                        type: integer
                      taskHeap:
                        type: integer
                      frameworkOffHeap:
                        type: integer
                      taskOffHeap:
                        type: integer
                      networkMemory:
                        type: integer
                      managedMemory:
                        type: integer
                      jvmMetaspace:
                        type: integer
                      jvmOverhead:
                        type: integer
                      totalFlinkMemory:
                        type: integer
                      totalProcessMemory:
                        type: integer
                  allocatedSlots:
                    type: array
                    items:
                      type: object
                      required:
                        - jobId
                        - resource
                      properties:
                        jobId:
                          type: string
                          pattern: ^[0-9a-fA-F]{32}$
                        resource:
                          $ref: "#/components/schemas/ResourceProfile"
                  metrics:
                    type: object
                    required:
                      - directCount
                      - directUsed
                      - directMax
                      - mappedCount
                      - mappedUsed
                      - mappedMax
                      - nettyShuffleMemorySegmentsUsed
                      - nettyShuffleMemoryUsed
                      - heapUsed
                      - heapCommitted
                      - nonHeapUsed
                      - nonHeapCommitted
                      - heapMax
                      - nonHeapMax
                      - nettyShuffleMemorySegmentsAvailable
                      - nettyShuffleMemorySegmentsTotal
                      - nettyShuffleMemoryAvailable
                      - nettyShuffleMemoryTotal
                      - garbageCollectors
                    properties:
                      directCount:
                        type: integer
                      directUsed:
                        type: integer
                      directMax:
                        type: integer
                      mappedCount:
                        type: integer
                      mappedUsed:
                        type: integer
                      mappedMax:
                        type: integer
                      nettyShuffleMemorySegmentsUsed:
                        type: integer
                      nettyShuffleMemoryUsed:
                        type: integer
                      heapUsed:
                        type: integer
                      heapCommitted:
                        type: integer
                      nonHeapUsed:
                        type: integer
                      nonHeapCommitted:
                        type: integer
                      heapMax:
                        type: integer
                      nonHeapMax:
                        type: integer
                      nettyShuffleMemorySegmentsAvailable:
                        type: integer
                      nettyShuffleMemorySegmentsTotal:
                        type: integer
                      nettyShuffleMemoryAvailable:
                        type: integer
                      nettyShuffleMemoryTotal:
                        type: integer
                      memorySegmentsAvailable:
                        type: integer
                        description: Only as Flink 1.20.
                      memorySegmentsTotal:
                        type: integer
                        description: Only as Flink 1.20.
                      garbageCollectors:
                        type: array
                        items:
                          type: object
                          required:
                            - name
                            - count
                            - time
                          properties:
                            name:
                              type: string
                            count:
                              type: integer
                            time:
                              type: integer
        "500":
          description: Internal Server Error
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobmanager/logs:
    get:
      operationId: getJobManagerLogList
      summary: Lists the JobManager's logs.
      tags:
        - Cluster
      description: "Against Flink: modelled. With `web.log.path` set, the server's recent log. Otherwise none."
      x-flink:
        support: modelled
        note: With `web.log.path` set, the server's recent log. Otherwise none.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - logs
                properties:
                  logs:
                    type: array
                    items:
                      type: object
                      required:
                        - name
                        - size
                        - mtime
                      properties:
                        name:
                          type: string
                        size:
                          type: integer
                        mtime:
                          type: integer
  /jobmanager/log:
    get:
      operationId: getJobManagerLog
      summary: Gives the log of the JobManager.
      tags:
        - Cluster
      description: "Against Flink: modelled. With `web.log.path` set, the server's recent log. Otherwise none."
      x-flink:
        support: modelled
        note: With `web.log.path` set, the server's recent log. Otherwise none.
      responses:
        "200":
          description: OK
          content:
            text/plain:
              schema:
                type: string
        "404":
          description: Not Found
          content:
            text/plain:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobmanager/stdout:
    get:
      operationId: getJobManagerStdout
      summary: Gives the standard output of the JobManager.
      tags:
        - Cluster
      description: "Against Flink: modelled. With `web.log.path` set, the server's recent log. Otherwise none."
      x-flink:
        support: modelled
        note: With `web.log.path` set, the server's recent log. Otherwise none.
      responses:
        "200":
          description: OK
          content:
            text/plain:
              schema:
                type: string
        "404":
          description: Not Found
          content:
            text/plain:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobmanager/logs/{filename}:
    get:
      operationId: getJobManagerLogFile
      summary: Gives a listed log of the JobManager.
      tags:
        - Cluster
      description: "Against Flink: modelled. With `web.log.path` set, the server's recent log. Otherwise none."
      parameters:
        - schema:
            type: string
          in: path
          name: filename
          required: true
      x-flink:
        support: modelled
        note: With `web.log.path` set, the server's recent log. Otherwise none.
      responses:
        "200":
          description: OK
          content:
            text/plain:
              schema:
                type: string
        "404":
          description: Not Found
          content:
            text/plain:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /taskmanagers/{taskmanagerid}/logs:
    get:
      operationId: getTaskManagerLogList
      summary: Lists a TaskManager's logs.
      tags:
        - TaskManagers
      description: "Against Flink: modelled. With `taskmanager.log.path` set, the lines of the server's log that name it. Otherwise none."
      parameters:
        - schema:
            type: string
          in: path
          name: taskmanagerid
          required: true
      x-flink:
        support: modelled
        note: With `taskmanager.log.path` set, the lines of the server's log that name it. Otherwise none.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - logs
                properties:
                  logs:
                    type: array
                    items:
                      type: object
                      required:
                        - name
                        - size
                        - mtime
                      properties:
                        name:
                          type: string
                        size:
                          type: integer
                        mtime:
                          type: integer
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /taskmanagers/{taskmanagerid}/log:
    get:
      operationId: getTaskManagerLog
      summary: Gives the log of a TaskManager.
      tags:
        - TaskManagers
      description: "Against Flink: modelled. With `taskmanager.log.path` set, the lines of the server's log that name it. Otherwise none."
      parameters:
        - schema:
            type: string
          in: path
          name: taskmanagerid
          required: true
      x-flink:
        support: modelled
        note: With `taskmanager.log.path` set, the lines of the server's log that name it. Otherwise none.
      responses:
        "200":
          description: OK
          content:
            text/plain:
              schema:
                type: string
        "404":
          description: Not Found
          content:
            text/plain:
              schema:
                $ref: "#/components/schemas/ErrorBody"
        "500":
          description: Internal Server Error
          content:
            text/plain:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /taskmanagers/{taskmanagerid}/stdout:
    get:
      operationId: getTaskManagerStdout
      summary: Gives the standard output of a TaskManager.
      tags:
        - TaskManagers
      description: "Against Flink: modelled. With `taskmanager.log.path` set, the lines of the server's log that name it. Otherwise none."
      parameters:
        - schema:
            type: string
          in: path
          name: taskmanagerid
          required: true
      x-flink:
        support: modelled
        note: With `taskmanager.log.path` set, the lines of the server's log that name it. Otherwise none.
      responses:
        "200":
          description: OK
          content:
            text/plain:
              schema:
                type: string
        "404":
          description: Not Found
          content:
            text/plain:
              schema:
                $ref: "#/components/schemas/ErrorBody"
        "500":
          description: Internal Server Error
          content:
            text/plain:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /taskmanagers/{taskmanagerid}/logs/{filename}:
    get:
      operationId: getTaskManagerLogFile
      summary: Gives a listed log of a TaskManager.
      tags:
        - TaskManagers
      description: "Against Flink: modelled. With `taskmanager.log.path` set, the lines of the server's log that name it. Otherwise none."
      parameters:
        - schema:
            type: string
          in: path
          name: taskmanagerid
          required: true
        - schema:
            type: string
          in: path
          name: filename
          required: true
      x-flink:
        support: modelled
        note: With `taskmanager.log.path` set, the lines of the server's log that name it. Otherwise none.
      responses:
        "200":
          description: OK
          content:
            text/plain:
              schema:
                type: string
        "404":
          description: Not Found
          content:
            text/plain:
              schema:
                $ref: "#/components/schemas/ErrorBody"
        "500":
          description: Internal Server Error
          content:
            text/plain:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobs/{jobid}/jobmanager/log-url:
    get:
      operationId: getJobManagerLogUrl
      summary: Gives the address of the JobManager's logs in Flink's web UI.
      tags:
        - Jobs
      description: "Against Flink: faithful. The link is to a page of Flink's web UI, which is not served at the root."
      parameters:
        - schema:
            type: string
          in: path
          name: jobid
          required: true
      x-flink:
        support: faithful
        note: The link is to a page of Flink's web UI, which is not served at the root.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - url
                properties:
                  url:
                    type: string
  /jobs/{jobid}/taskmanagers/{taskmanagerid}/log-url:
    get:
      operationId: getTaskManagerLogUrl
      summary: Gives the address of a TaskManager's logs in Flink's web UI.
      tags:
        - Jobs
      description: "Against Flink: faithful. The link is to a page of Flink's web UI, which is not served at the root."
      parameters:
        - schema:
            type: string
          in: path
          name: jobid
          required: true
        - schema:
            type: string
          in: path
          name: taskmanagerid
          required: true
      x-flink:
        support: faithful
        note: The link is to a page of Flink's web UI, which is not served at the root.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - url
                properties:
                  url:
                    type: string
  /datasets:
    get:
      operationId: getClusterDataSets
      summary: Lists the cached results that outlive their jobs.
      tags:
        - Cluster
      description: "Against Flink: modelled. No job leaves a data set behind, so there are none."
      x-flink:
        support: modelled
        note: No job leaves a data set behind, so there are none.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - dataSets
                properties:
                  dataSets:
                    type: array
                    items:
                      type: object
                      required:
                        - id
                        - isComplete
                      properties:
                        id:
                          type: string
                          pattern: ^[0-9a-fA-F]{32}$
                        isComplete:
                          type: boolean
  /datasets/{datasetid}:
    delete:
      operationId: deleteClusterDataSet
      summary: Starts deleting a data set. As in Flink, this succeeds for an unknown one.
      tags:
        - Cluster
      description: "Against Flink: modelled. No job leaves a data set behind, so there are none."
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: datasetid
          required: true
      x-flink:
        support: modelled
        note: No job leaves a data set behind, so there are none.
      responses:
        "202":
          description: Accepted
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/TriggerResponse"
  /datasets/delete/{triggerid}:
    get:
      operationId: getClusterDataSetDeleteStatus
      summary: Gives the outcome of deleting a data set.
      tags:
        - Cluster
      description: "Against Flink: modelled. No job leaves a data set behind, so there are none."
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: triggerid
          required: true
      x-flink:
        support: modelled
        note: No job leaves a data set behind, so there are none.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - status
                  - operation
                properties:
                  status:
                    type: object
                    required:
                      - id
                    properties:
                      id:
                        type: string
                        enum:
                          - IN_PROGRESS
                          - COMPLETED
                  operation:
                    anyOf:
                      - type: object
                        properties: {}
                      - type: "null"
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobmanager/environment:
    get:
      operationId: getJobManagerEnvironment
      summary: Says that there is no JVM.
      tags:
        - Cluster
      description: "Against Flink: unsupported. There is no JVM: the options and the class path are empty."
      x-flink:
        support: unsupported
        note: "There is no JVM: the options and the class path are empty."
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - jvm
                  - classpath
                properties:
                  jvm:
                    type: object
                    required:
                      - version
                      - arch
                      - options
                    properties:
                      version:
                        type: string
                      arch:
                        type: string
                      options:
                        type: array
                        items:
                          type: string
                  classpath:
                    type: array
                    items:
                      type: string
  /jobs/{jobid}/jobmanager/environment:
    get:
      operationId: getJobEnvironment
      summary: Says that there is no JVM.
      tags:
        - Jobs
      description: "Against Flink: unsupported. There is no JVM: the options and the class path are empty."
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
      x-flink:
        support: unsupported
        note: "There is no JVM: the options and the class path are empty."
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - jvm
                  - classpath
                properties:
                  jvm:
                    type: object
                    required:
                      - version
                      - arch
                      - options
                    properties:
                      version:
                        type: string
                      arch:
                        type: string
                      options:
                        type: array
                        items:
                          type: string
                  classpath:
                    type: array
                    items:
                      type: string
  /jobmanager/thread-dump:
    get:
      operationId: getJobManagerThreadDump
      summary: Lists no threads, as there is no JVM.
      tags:
        - Cluster
      description: "Against Flink: unsupported. There is no JVM: the list of threads is empty."
      x-flink:
        support: unsupported
        note: "There is no JVM: the list of threads is empty."
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - threadInfos
                properties:
                  threadInfos:
                    type: array
                    items:
                      type: object
                      required:
                        - threadName
                        - stringifiedThreadInfo
                      properties:
                        threadName:
                          type: string
                        stringifiedThreadInfo:
                          type: string
  /taskmanagers/{taskmanagerid}/thread-dump:
    get:
      operationId: getTaskManagerThreadDump
      summary: Lists no threads, as there is no JVM.
      tags:
        - TaskManagers
      description: "Against Flink: unsupported. There is no JVM: the list of threads is empty."
      parameters:
        - schema:
            type: string
          in: path
          name: taskmanagerid
          required: true
      x-flink:
        support: unsupported
        note: "There is no JVM: the list of threads is empty."
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - threadInfos
                properties:
                  threadInfos:
                    type: array
                    items:
                      type: object
                      required:
                        - threadName
                        - stringifiedThreadInfo
                      properties:
                        threadName:
                          type: string
                        stringifiedThreadInfo:
                          type: string
  /jobs/{jobid}/vertices/{vertexid}/flamegraph:
    get:
      operationId: getJobVertexFlameGraph
      summary: Says that flame graphs are disabled.
      tags:
        - Vertices
      description: "Against Flink: unsupported. Answers as Flink does with flame graphs disabled, its default."
      parameters:
        - schema:
            type: string
            pattern: ^([fF][uU][lL][lL]|[oO][nN]_[cC][pP][uU]|[oO][fF][fF]_[cC][pP][uU])$
          in: query
          name: type
          required: false
          description: "One of: full, on_cpu, off_cpu."
        - schema:
            type: integer
            minimum: 0
          in: query
          name: subtaskindex
          required: false
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: vertexid
          required: true
      x-flink:
        support: unsupported
        note: Answers as Flink does with flame graphs disabled, its default.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - endTimestamp
                properties:
                  endTimestamp:
                    type: integer
  /jobs/{jobid}/coordinators/{operatorid}:
    post:
      operationId: sendCoordinationRequest
      summary: Answers a Java client that fetches a job's rows. A simulated job has none.
      tags:
        - Jobs
      description: |-
        The operator is named by its uid, or as Flink 1.20 by its id.

        Against Flink: modelled. Serves `executeAndCollect` and SQL results, with no rows.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                serializedCoordinationRequest:
                  type: string
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
        - schema:
            type: string
          in: path
          name: operatorid
          required: true
      x-flink:
        support: modelled
        note: Serves `executeAndCollect` and SQL results, with no rows.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - serializedCoordinationResult
                properties:
                  serializedCoordinationResult:
                    type: string
        "400":
          description: Bad Request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
        "500":
          description: Internal Server Error
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobmanager/metrics:
    get:
      operationId: getJobManagerMetrics
      summary: Gives the JobManager's metrics.
      tags:
        - Metrics
      description: "Against Flink: modelled. Slots and jobs are counted; JVM memory comes from the load model."
      parameters:
        - schema:
            type:
              - string
              - array
            items:
              type: string
          in: query
          name: get
          required: false
          description: The names of the metrics. Without it, the names are listed.
      x-flink:
        support: modelled
        note: Slots and jobs are counted; JVM memory comes from the load model.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  required:
                    - id
                  properties:
                    id:
                      type: string
                    value:
                      type: string
  /taskmanagers/{taskmanagerid}/metrics:
    get:
      operationId: getTaskManagerMetrics
      summary: Gives a TaskManager's metrics. An unknown one has none.
      tags:
        - Metrics
      description: "Against Flink: modelled. Slots and jobs are counted; JVM memory comes from the load model."
      parameters:
        - schema:
            type:
              - string
              - array
            items:
              type: string
          in: query
          name: get
          required: false
          description: The names of the metrics. Without it, the names are listed.
        - schema:
            type: string
          in: path
          name: taskmanagerid
          required: true
      x-flink:
        support: modelled
        note: Slots and jobs are counted; JVM memory comes from the load model.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  required:
                    - id
                  properties:
                    id:
                      type: string
                    value:
                      type: string
  /taskmanagers/metrics:
    get:
      operationId: getAggregatedTaskManagerMetrics
      summary: Aggregates metrics over TaskManagers.
      tags:
        - Metrics
      description: "Against Flink: modelled. Slots and jobs are counted; JVM memory comes from the load model."
      parameters:
        - schema:
            type:
              - string
              - array
            items:
              type: string
          in: query
          name: get
          required: false
          description: The names of the metrics. Without it, the names are listed.
        - schema:
            type:
              - string
              - array
            items:
              type: string
          in: query
          name: agg
          required: false
          description: "Some of min, max, avg, sum and skew. Default: all."
        - schema:
            type:
              - string
              - array
            items:
              type: string
          in: query
          name: taskmanagers
          required: false
          description: "The ids of the TaskManagers. Default: all."
      x-flink:
        support: modelled
        note: Slots and jobs are counted; JVM memory comes from the load model.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  required:
                    - id
                  properties:
                    id:
                      type: string
                    min:
                      type: number
                    max:
                      type: number
                    avg:
                      type: number
                    sum:
                      type: number
                    skew:
                      type: number
        "400":
          description: Bad Request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobs/{jobid}/metrics:
    get:
      operationId: getJobMetrics
      summary: Gives a job's metrics. One that is unknown or has ended has none.
      tags:
        - Metrics
      description: "Against Flink: modelled. Flink's job metrics, without `_metadata` sizes."
      parameters:
        - schema:
            type:
              - string
              - array
            items:
              type: string
          in: query
          name: get
          required: false
          description: The names of the metrics. Without it, the names are listed.
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
      x-flink:
        support: modelled
        note: Flink's job metrics, without `_metadata` sizes.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  required:
                    - id
                  properties:
                    id:
                      type: string
                    value:
                      type: string
  /jobs/metrics:
    get:
      operationId: getAggregatedJobMetrics
      summary: Aggregates metrics over jobs.
      tags:
        - Metrics
      description: "Against Flink: modelled. Flink's job metrics, without `_metadata` sizes."
      parameters:
        - schema:
            type:
              - string
              - array
            items:
              type: string
          in: query
          name: get
          required: false
          description: The names of the metrics. Without it, the names are listed.
        - schema:
            type:
              - string
              - array
            items:
              type: string
          in: query
          name: agg
          required: false
          description: "Some of min, max, avg, sum and skew. Default: all."
        - schema:
            type:
              - string
              - array
            items:
              type: string
          in: query
          name: jobs
          required: false
          description: "The ids of the jobs. Default: all that have not ended."
      x-flink:
        support: modelled
        note: Flink's job metrics, without `_metadata` sizes.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  required:
                    - id
                  properties:
                    id:
                      type: string
                    min:
                      type: number
                    max:
                      type: number
                    avg:
                      type: number
                    sum:
                      type: number
                    skew:
                      type: number
        "400":
          description: Bad Request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobs/{jobid}/vertices/{vertexid}/metrics:
    get:
      operationId: getJobVertexMetrics
      summary: Gives the metrics of a vertex's subtasks, under names such as `0.numRecordsIn`.
      tags:
        - Metrics
      description: "Against Flink: modelled. Records, bytes, busy times, watermarks and backlog; no buffer, mailbox or user metrics."
      parameters:
        - schema:
            type:
              - string
              - array
            items:
              type: string
          in: query
          name: get
          required: false
          description: The names of the metrics. Without it, the names are listed.
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: vertexid
          required: true
      x-flink:
        support: modelled
        note: Records, bytes, busy times, watermarks and backlog; no buffer, mailbox or user metrics.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  required:
                    - id
                  properties:
                    id:
                      type: string
                    value:
                      type: string
  /jobs/{jobid}/vertices/{vertexid}/subtasks/{subtaskindex}/metrics:
    get:
      operationId: getSubtaskMetrics
      summary: Gives one subtask's metrics.
      tags:
        - Metrics
      description: "Against Flink: modelled. Records, bytes, busy times, watermarks and backlog; no buffer, mailbox or user metrics."
      parameters:
        - schema:
            type:
              - string
              - array
            items:
              type: string
          in: query
          name: get
          required: false
          description: The names of the metrics. Without it, the names are listed.
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: vertexid
          required: true
        - schema:
            type: integer
            minimum: 0
          in: path
          name: subtaskindex
          required: true
      x-flink:
        support: modelled
        note: Records, bytes, busy times, watermarks and backlog; no buffer, mailbox or user metrics.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  required:
                    - id
                  properties:
                    id:
                      type: string
                    value:
                      type: string
  /jobs/{jobid}/vertices/{vertexid}/subtasks/metrics:
    get:
      operationId: getAggregatedSubtaskMetrics
      summary: Aggregates metrics over a vertex's subtasks.
      tags:
        - Metrics
      description: "Against Flink: modelled. Records, bytes, busy times, watermarks and backlog; no buffer, mailbox or user metrics."
      parameters:
        - schema:
            type:
              - string
              - array
            items:
              type: string
          in: query
          name: get
          required: false
          description: The names of the metrics. Without it, the names are listed.
        - schema:
            type:
              - string
              - array
            items:
              type: string
          in: query
          name: agg
          required: false
          description: "Some of min, max, avg, sum and skew. Default: all."
        - schema:
            type:
              - string
              - array
            items:
              type: string
          in: query
          name: subtasks
          required: false
          description: "Indexes and ranges, such as `0-2,5`. Default: all."
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: vertexid
          required: true
      x-flink:
        support: modelled
        note: Records, bytes, busy times, watermarks and backlog; no buffer, mailbox or user metrics.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  required:
                    - id
                  properties:
                    id:
                      type: string
                    min:
                      type: number
                    max:
                      type: number
                    avg:
                      type: number
                    sum:
                      type: number
                    skew:
                      type: number
        "400":
          description: Bad Request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /jobs/{jobid}/vertices/{vertexid}/jm-operator-metrics:
    get:
      operationId: getJobManagerOperatorMetrics
      summary: Gives the metrics of a vertex's operator coordinators.
      tags:
        - Metrics
      description: "Against Flink: unsupported. Always empty: there are no operator coordinators."
      parameters:
        - schema:
            type:
              - string
              - array
            items:
              type: string
          in: query
          name: get
          required: false
          description: The names of the metrics. Without it, the names are listed.
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: vertexid
          required: true
      x-flink:
        support: unsupported
        note: "Always empty: there are no operator coordinators."
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  required:
                    - id
                  properties:
                    id:
                      type: string
                    value:
                      type: string
  /jobs/{jobid}/vertices/{vertexid}/backpressure:
    get:
      operationId: getJobVertexBackPressure
      summary: Gives how each subtask spends its time. `deprecated` means that nothing is measured.
      tags:
        - Metrics
      description: "Against Flink: modelled. The times of simulated tasks come from the load model."
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: vertexid
          required: true
      x-flink:
        support: modelled
        note: The times of simulated tasks come from the load model.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - status
                properties:
                  status:
                    type: string
                    enum:
                      - ok
                      - deprecated
                  backpressureLevel:
                    type: string
                    enum:
                      - ok
                      - low
                      - high
                  backpressure-level:
                    type: string
                    enum:
                      - ok
                      - low
                      - high
                  end-timestamp:
                    type: integer
                  subtasks:
                    type: array
                    items:
                      type: object
                      required:
                        - subtask
                        - backpressureLevel
                        - backpressure-level
                        - ratio
                        - idleRatio
                        - busyRatio
                      properties:
                        subtask:
                          type: integer
                        backpressureLevel:
                          type: string
                          enum:
                            - ok
                            - low
                            - high
                        backpressure-level:
                          type: string
                          enum:
                            - ok
                            - low
                            - high
                        ratio:
                          type: number
                        idleRatio:
                          type: number
                        busyRatio:
                          type: number
  /jobs/{jobid}/vertices/{vertexid}/watermarks:
    get:
      operationId: getJobVertexWatermarks
      summary: Gives the watermark of each subtask's input. A source has none.
      tags:
        - Metrics
      description: "Against Flink: modelled. A simulated job has watermarks only if its load gives `watermarkDelay`."
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: vertexid
          required: true
      x-flink:
        support: modelled
        note: A simulated job has watermarks only if its load gives `watermarkDelay`.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  required:
                    - id
                  properties:
                    id:
                      type: string
                    value:
                      type: string
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /sim/taskmanagers:
    post:
      operationId: addTaskManager
      summary: Adds a TaskManager, by default with the cluster's number of slots.
      tags:
        - Simulation
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                slots:
                  type: integer
                  minimum: 1
                  maximum: 1048576
              additionalProperties: false
      responses:
        "201":
          description: Created
          content:
            application/json:
              schema:
                type: object
                required:
                  - id
                  - slots
                properties:
                  id:
                    type: string
                  slots:
                    type: integer
        "400":
          description: Bad Request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /sim/taskmanagers/{taskmanagerid}:
    delete:
      operationId: killTaskManager
      summary: Kills a TaskManager. The JobManager notices at once, unless a lag is set.
      tags:
        - Simulation
      parameters:
        - schema:
            type: string
          in: path
          name: taskmanagerid
          required: true
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: {}
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /sim/clock/advance:
    post:
      operationId: advanceClock
      summary: Moves a manual clock on, and answers when all that was due has happened.
      tags:
        - Simulation
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required:
                - millis
              properties:
                millis:
                  type: integer
                  minimum: 0
                  maximum: 31536000000
              additionalProperties: false
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - now
                properties:
                  now:
                    type: integer
        "400":
          description: Bad Request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
        "409":
          description: Conflict
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /sim/jobs/{jobid}/fail:
    post:
      operationId: failTask
      summary: Fails one of a job's tasks, by default the first. Its restart strategy applies.
      tags:
        - Simulation
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                vertexId:
                  type: string
                  pattern: ^[0-9a-fA-F]{32}$
                subtask:
                  type: integer
                  minimum: 0
                  maximum: 9007199254740991
                message:
                  type: string
                  maxLength: 65536
              additionalProperties: false
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: {}
        "400":
          description: Bad Request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
        "409":
          description: Conflict
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /sim/reset:
    post:
      operationId: resetCluster
      summary: Makes the cluster as it was at its start, its manual clock and its seed too.
      tags:
        - Simulation
      description: Forgets jobs, jars, rules and the journal. Snapshots in the machine's own folders stay.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                scenario:
                  type: boolean
                  description: False leaves out the scenario's jobs and faults.
              additionalProperties: false
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: {}
        "400":
          description: Bad Request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /sim/clock:
    get:
      operationId: readClock
      summary: Gives the cluster's time, and how it passes.
      tags:
        - Simulation
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - now
                  - kind
                  - speed
                properties:
                  now:
                    type: integer
                    description: Milliseconds since the epoch.
                  kind:
                    type: string
                    enum:
                      - real
                      - manual
                  speed:
                    type: number
                    description: How many times faster than real time it runs; 0 if manual.
  /sim/faults:
    post:
      operationId: addFault
      summary: "Adds a rule: a fault on requests or in the cluster, or a hold."
      tags:
        - Simulation
      description: A rule that can fire at once has fired when this answers.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/FaultRule"
      responses:
        "201":
          description: Created
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Fault"
        "400":
          description: Bad Request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
    get:
      operationId: listFaults
      summary: Lists the rules, oldest first. One that is used up stays until it is removed.
      tags:
        - Simulation
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - faults
                properties:
                  faults:
                    type: array
                    items:
                      $ref: "#/components/schemas/Fault"
    delete:
      operationId: removeFaults
      summary: Removes every rule, and releases all that is held.
      tags:
        - Simulation
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: {}
  /sim/faults/{id}:
    get:
      operationId: getFault
      summary: Gives one rule, with how often it has fired.
      tags:
        - Simulation
      parameters:
        - schema:
            type: integer
          in: path
          name: id
          required: true
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Fault"
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
    delete:
      operationId: removeFault
      summary: Removes a rule, and releases what it holds.
      tags:
        - Simulation
      parameters:
        - schema:
            type: integer
          in: path
          name: id
          required: true
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: {}
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /sim/journal:
    get:
      operationId: getJournal
      summary: Lists the latest requests to Flink's routes with their answers, oldest first.
      tags:
        - Simulation
      description: Secrets are hidden. Flags mark what a hand-made mock would have let pass.
      parameters:
        - schema:
            type: integer
            minimum: 0
          in: query
          name: after
          required: false
          description: Only later sequences.
        - schema:
            type: boolean
          in: query
          name: flagged
          required: false
          description: Only entries with flags.
        - schema:
            type: string
          in: query
          name: search
          required: false
          description: Only entries that show this text.
        - schema:
            type: string
            pattern: ^([1-5](\d\d|xx)|none)$
          in: query
          name: status
          required: false
          description: Such as 404 or 4xx, or none for requests without an answer.
        - schema:
            type: integer
            minimum: 1
          in: query
          name: limit
          required: false
          description: Only the latest so many.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - entries
                  - dropped
                properties:
                  entries:
                    type: array
                    items:
                      $ref: "#/components/schemas/JournalEntry"
                  dropped:
                    type: integer
                    description: How many older entries are no longer kept.
        "400":
          description: Bad Request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /sim/journal/check:
    get:
      operationId: checkJournal
      summary: Answers 409, with a line for each, if the journal has raised any flag.
      tags:
        - Simulation
      parameters:
        - schema:
            type: string
          in: query
          name: allow
          required: false
          description: Kinds to let pass, with commas.
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: {}
        "400":
          description: Bad Request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
        "409":
          description: Conflict
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /sim/jobs/{jobid}:
    get:
      operationId: getJobInsight
      summary: Gives what Flink's routes do not say of a job. Never stale.
      tags:
        - Simulation
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - jobId
                  - name
                  - status
                  - executed
                  - graphOrigin
                  - entryClass
                  - args
                  - waitingReason
                  - restoredFrom
                  - statusHistory
                  - numRestarts
                  - numRescales
                properties:
                  jobId:
                    type: string
                    pattern: ^[0-9a-fA-F]{32}$
                  name:
                    type: string
                  status:
                    type: string
                    enum:
                      - INITIALIZING
                      - CREATED
                      - RUNNING
                      - RESTARTING
                      - FAILING
                      - CANCELLING
                      - FINISHED
                      - CANCELED
                      - FAILED
                      - SUSPENDED
                      - RECONCILING
                  executed:
                    type: boolean
                    description: Whether user code runs, or the load model stands in.
                  graphOrigin:
                    anyOf:
                      - type: string
                        description: Where a jar's graph came from.
                      - type: "null"
                  entryClass:
                    anyOf:
                      - type: string
                        description: Of a job that was run from a jar.
                      - type: "null"
                  args:
                    anyOf:
                      - type: array
                        items:
                          type: string
                        description: What the jar's main gets, with secrets masked.
                      - type: "null"
                  waitingReason:
                    anyOf:
                      - type: string
                        description: Why the job is not making progress.
                      - type: "null"
                  restoredFrom:
                    anyOf:
                      - type: object
                        required:
                          - checkpointId
                          - externalPath
                          - operators
                        properties:
                          checkpointId:
                            type: integer
                          externalPath:
                            type: string
                          drained:
                            type: boolean
                            description: It is the savepoint of a stop with drain.
                          operators:
                            type: array
                            items:
                              type: object
                              required:
                                - operatorId
                                - outcome
                                - stateSize
                              properties:
                                operatorId:
                                  type: string
                                  pattern: ^[0-9a-fA-F]{32}$
                                name:
                                  type: string
                                uid:
                                  type: string
                                outcome:
                                  type: string
                                  enum:
                                    - restored
                                    - new
                                    - dropped
                                stateSize:
                                  type: integer
                      - type: "null"
                  statusHistory:
                    type: array
                    items:
                      type: object
                      required:
                        - status
                        - timestamp
                      properties:
                        status:
                          type: string
                          enum:
                            - INITIALIZING
                            - CREATED
                            - RUNNING
                            - RESTARTING
                            - FAILING
                            - CANCELLING
                            - FINISHED
                            - CANCELED
                            - FAILED
                            - SUSPENDED
                            - RECONCILING
                        timestamp:
                          type: integer
                  numRestarts:
                    type: integer
                  numRescales:
                    type: integer
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /sim/jobs/{jobid}/plan:
    get:
      operationId: exportJobPlan
      summary: Exports a job's graph as a plan that can be edited and submitted.
      tags:
        - Simulation
      description: The job id and the savepoint are left out, and secrets are masked.
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
      responses:
        "200":
          description: "A StreamGraph: the output of Flink's getExecutionPlan(), plus what that leaves out."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Plan"
                description: "A StreamGraph: the output of Flink's getExecutionPlan(), plus what that leaves out."
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
        "409":
          description: Conflict
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /sim/events:
    get:
      operationId: getEvents
      summary: Lists what has happened in the cluster, oldest first, with repeats folded.
      tags:
        - Simulation
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - events
                  - dropped
                properties:
                  events:
                    type: array
                    items:
                      $ref: "#/components/schemas/RecordedEvent"
                  dropped:
                    type: integer
                    description: How many are no longer kept.
  /sim/jobs/{jobid}/history:
    get:
      operationId: getJobHistory
      summary: Gives a job's statuses, attempts and events. It outlasts the JobManager and expiry.
      tags:
        - Simulation
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - jobId
                  - name
                  - status
                  - restarts
                  - phases
                  - attempts
                  - events
                  - dropped
                properties:
                  jobId:
                    type: string
                    pattern: ^[0-9a-fA-F]{32}$
                  name:
                    type: string
                  status:
                    type: string
                    enum:
                      - INITIALIZING
                      - CREATED
                      - RUNNING
                      - RESTARTING
                      - FAILING
                      - CANCELLING
                      - FINISHED
                      - CANCELED
                      - FAILED
                      - SUSPENDED
                      - RECONCILING
                  restarts:
                    type: integer
                    description: Under all JobManagers.
                  forgotten:
                    type: object
                    required:
                      - time
                      - reason
                    properties:
                      time:
                        type: integer
                        description: On the cluster's clock.
                      reason:
                        type: string
                        enum:
                          - expired
                          - lost
                  phases:
                    type: array
                    items:
                      type: object
                      required:
                        - status
                        - from
                      properties:
                        status:
                          type: string
                          enum:
                            - INITIALIZING
                            - CREATED
                            - RUNNING
                            - RESTARTING
                            - FAILING
                            - CANCELLING
                            - FINISHED
                            - CANCELED
                            - FAILED
                            - SUSPENDED
                            - RECONCILING
                        waiting:
                          type: string
                        from:
                          type: integer
                          description: On the cluster's clock.
                        to:
                          type: integer
                          description: Absent while it lasts.
                  attempts:
                    type: object
                    additionalProperties:
                      type: array
                      items:
                        type: object
                        required:
                          - attempt
                          - subtasks
                          - from
                          - ended
                          - failedAt
                        properties:
                          attempt:
                            type: integer
                          subtasks:
                            type: integer
                          from:
                            type: integer
                            description: On the cluster's clock.
                          running:
                            type: integer
                            description: On the cluster's clock.
                          to:
                            type: integer
                            description: Absent while it lasts.
                          ended:
                            type: object
                            additionalProperties:
                              type: integer
                              description: How many subtasks stopped in this state.
                          failedAt:
                            type: array
                            items:
                              type: integer
                              description: On the cluster's clock.
                      description: By vertex id.
                  events:
                    type: array
                    items:
                      $ref: "#/components/schemas/RecordedEvent"
                  dropped:
                    type: integer
                    description: How many are no longer kept.
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /sim/jobs/{jobid}/series:
    get:
      operationId: getJobSeries
      summary: Gives a job's throughput and backlog since its start, in stretches of steady rates.
      tags:
        - Simulation
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - stretches
                properties:
                  stretches:
                    type: array
                    items:
                      type: object
                      required:
                        - from
                        - to
                        - read
                        - written
                      properties:
                        from:
                          type: integer
                          description: On the cluster's clock.
                        to:
                          type: integer
                          description: On the cluster's clock.
                        read:
                          type: number
                          description: Records a second, by all sources.
                        written:
                          type: number
                          description: Records a second, into all sinks.
                        backlog:
                          type: array
                          items:
                            type: integer
                          description: At its start and its end.
                        merged:
                          type: boolean
                          description: Its rates are the means of several.
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /sim/jar-bindings:
    post:
      operationId: bindJar
      summary: Says which job the jars with this name or entry class hold.
      tags:
        - Simulation
      description: Replaces a binding that has the same jar, entryClass and args.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/JarBindingOptions"
      responses:
        "201":
          description: Created
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/JarBinding"
        "400":
          description: Bad Request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
    get:
      operationId: listJarBindings
      summary: Lists the jar bindings, oldest first.
      tags:
        - Simulation
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - bindings
                properties:
                  bindings:
                    type: array
                    items:
                      $ref: "#/components/schemas/JarBinding"
  /sim/jar-bindings/{id}:
    delete:
      operationId: unbindJar
      summary: Removes a jar binding. Jobs that came from it run on.
      tags:
        - Simulation
      parameters:
        - schema:
            type: integer
          in: path
          name: id
          required: true
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties: {}
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /sim/jobs/{jobid}/load:
    get:
      operationId: getJobLoad
      summary: Gives a simulated job's load by vertex id, with each source's backlog. Never stale.
      tags:
        - Simulation
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - vertices
                properties:
                  vertices:
                    description: By a vertex's id or name, or the name or uid of one of its operators.
                    type: object
                    additionalProperties:
                      $ref: "#/components/schemas/VertexLoad"
                additionalProperties: false
        "400":
          description: Bad Request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
        "409":
          description: Conflict
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
    put:
      operationId: setJobLoad
      summary: Changes a simulated job's load from now on, and answers with all of it.
      tags:
        - Simulation
      description: Fields that are left out stay as they are, and null puts back a default.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required:
                - vertices
              properties:
                vertices:
                  description: By a vertex's id or name, or the name or uid of one of its operators.
                  type: object
                  additionalProperties:
                    $ref: "#/components/schemas/VertexLoad"
              additionalProperties: false
      parameters:
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - vertices
                properties:
                  vertices:
                    description: By a vertex's id or name, or the name or uid of one of its operators.
                    type: object
                    additionalProperties:
                      $ref: "#/components/schemas/VertexLoad"
                additionalProperties: false
        "400":
          description: Bad Request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
        "409":
          description: Conflict
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /sim/jobs/{jobid}/output:
    get:
      operationId: getJobOutput
      summary: "Reads what an executed job prints: its print sinks, and its process's own output."
      tags:
        - Simulation
      description: The latest 4 MB are held. The job waits for a reader that falls further behind.
      parameters:
        - schema:
            type: string
          in: query
          name: feed
          required: false
          description: From the last answer. If the job has a new one, it is read from its start.
        - schema:
            type: integer
            minimum: 0
          in: query
          name: from
          required: false
          description: The last answer's `next`. It confirms all before it.
        - schema:
            type: integer
            minimum: 0
            maximum: 30000
          in: query
          name: wait
          required: false
          description: "How many milliseconds to wait if there is nothing to read. Default: 0."
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - feed
                  - items
                  - next
                  - dropped
                  - ended
                properties:
                  feed:
                    type: string
                    description: Changes when a restarted server takes the job up.
                  items:
                    type: array
                    items:
                      type: object
                      required:
                        - stream
                        - text
                      properties:
                        stream:
                          type: string
                          enum:
                            - stdout
                            - stderr
                        text:
                          type: string
                  next:
                    type: integer
                  dropped:
                    type: integer
                    description: How many items before these are no longer held.
                  ended:
                    type: boolean
        "400":
          description: Bad Request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
        "409":
          description: Conflict
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
        "410":
          description: Gone
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /sim/jobs/{jobid}/collected:
    get:
      operationId: getCollectedRecords
      summary: Reads the records of a job's collect sink, for the SDK's executeAndCollect.
      tags:
        - Simulation
      description: The job waits once 4 MB are unread.
      parameters:
        - schema:
            type: string
          in: query
          name: feed
          required: false
          description: From the last answer. If the job has a new one, it is read from its start.
        - schema:
            type: integer
            minimum: 0
          in: query
          name: from
          required: false
          description: The last answer's `next`. It confirms all before it.
        - schema:
            type: integer
            minimum: 0
            maximum: 30000
          in: query
          name: wait
          required: false
          description: "How many milliseconds to wait if there is nothing to read. Default: 0."
        - schema:
            type: string
            pattern: ^[0-9a-fA-F]{32}$
          in: path
          name: jobid
          required: true
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required:
                  - feed
                  - items
                  - next
                  - dropped
                  - ended
                properties:
                  feed:
                    type: string
                    description: Changes when a restarted server takes the job up.
                  items:
                    type: array
                    items:
                      type: object
                      required:
                        - epoch
                        - sequence
                        - data
                      properties:
                        epoch:
                          type: string
                        sequence:
                          type: integer
                        data:
                          type: string
                          description: Records in the SDK's own encoding, in base64.
                  next:
                    type: integer
                  dropped:
                    type: integer
                    description: How many items before these are no longer held.
                  ended:
                    type: boolean
        "400":
          description: Bad Request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
        "404":
          description: Not Found
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
        "409":
          description: Conflict
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
        "410":
          description: Gone
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ErrorBody"
  /metrics:
    get:
      operationId: getPrometheusMetrics
      summary: Gives all metrics as Prometheus text, under the names of Flink's reporter.
      tags:
        - Simulation
      responses:
        "200":
          description: OK
          content:
            text/plain:
              schema:
                type: string
security:
  - {}
  - token: []
tags:
  - name: Cluster
  - name: TaskManagers
  - name: Jars
  - name: Jobs
  - name: Vertices
  - name: Checkpoints and savepoints
  - name: Metrics
  - name: Simulation
