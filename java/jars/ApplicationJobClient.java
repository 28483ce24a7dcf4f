package flinklet.jars;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.client.deployment.application.UnsuccessfulExecutionException;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.client.JobExecutionException;
import org.apache.flink.runtime.clusterframework.ApplicationStatus;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.operators.coordination.CoordinationRequest;
import org.apache.flink.runtime.operators.coordination.CoordinationRequestGateway;
import org.apache.flink.runtime.operators.coordination.CoordinationResponse;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.streaming.api.operators.collect.CollectCoordinationRequest;
import org.apache.flink.streaming.api.operators.collect.CollectCoordinationResponse;
import org.apache.flink.util.OptionalFailure;
import org.apache.flink.util.SerializedValue;

/** The handle that `main` has on its job in application mode. */
final class ApplicationJobClient implements JobClient, CoordinationRequestGateway {
  private final JobID jobId;
  private final Calls calls;
  private final ClassLoader userCode;

  ApplicationJobClient(JobID jobId, Calls calls, ClassLoader userCode) {
    this.jobId = jobId;
    this.calls = calls;
    this.userCode = userCode;
  }

  @Override
  public JobID getJobID() {
    return jobId;
  }

  @Override
  public CompletableFuture<JobStatus> getJobStatus() {
    return ask("status", new HashMap<>()).thenApply(value -> JobStatus.valueOf(value.asText()));
  }

  @Override
  public CompletableFuture<Void> cancel() {
    return ask("cancel", new HashMap<>()).thenApply(value -> null);
  }

  @Override
  public CompletableFuture<String> stopWithSavepoint(
      boolean drain, String directory, SavepointFormatType format) {
    return savepoint("stop", drain, directory, format);
  }

  @Override
  public CompletableFuture<String> triggerSavepoint(String directory, SavepointFormatType format) {
    return savepoint("savepoint", false, directory, format);
  }

  /** Simulated tasks have none. */
  @Override
  public CompletableFuture<Map<String, Object>> getAccumulators() {
    return getJobStatus().thenApply(status -> new HashMap<>());
  }

  @Override
  public CompletableFuture<JobExecutionResult> getJobExecutionResult() {
    return ask("result", new HashMap<>()).thenApply(this::toExecutionResult);
  }

  /** As 2.2 declares it. */
  public CompletableFuture<CoordinationResponse> sendCoordinationRequest(
      String uid, CoordinationRequest request) {
    if (request instanceof CollectCoordinationRequest) {
      return CompletableFuture.completedFuture(new CollectCoordinationResponse("", -1, List.of()));
    }
    return CompletableFuture.failedFuture(
        new UnsupportedOperationException("A simulated job has no operator coordinators."));
  }

  /** As 1.20 declares it. */
  public CompletableFuture<CoordinationResponse> sendCoordinationRequest(
      OperatorID operator, CoordinationRequest request) {
    return sendCoordinationRequest(operator.toHexString(), request);
  }

  private CompletableFuture<String> savepoint(
      String method, boolean drain, String directory, SavepointFormatType format) {
    Map<String, Object> call = new HashMap<>(Map.of("drain", drain, "format", format.name()));
    call.put("directory", directory);
    return ask(method, call).thenApply(JsonNode::asText);
  }

  private CompletableFuture<JsonNode> ask(String method, Map<String, Object> call) {
    call.put("method", method);
    call.put("jobId", jobId.toHexString());
    return calls.ask(call, new byte[0]);
  }

  private JobExecutionResult toExecutionResult(JsonNode json) {
    try {
      JobResult result = toJobResult(json);
      try {
        return result.toJobExecutionResult(userCode);
      } catch (JobExecutionException e) {
        throw new CompletionException(
            UnsuccessfulExecutionException.fromJobResult(result, userCode));
      }
    } catch (IOException | ClassNotFoundException e) {
      throw new CompletionException(e);
    }
  }

  private JobResult toJobResult(JsonNode json) throws IOException, ClassNotFoundException {
    Map<String, SerializedValue<OptionalFailure<Object>>> accumulators = new HashMap<>();
    for (JsonNode item : json.get("accumulators")) {
      byte[] value = item.get("value").binaryValue();
      accumulators.put(item.get("name").asText(), SerializedValue.fromBytes(value));
    }
    return new JobResult.Builder()
        .jobId(jobId)
        .applicationStatus(ApplicationStatus.valueOf(json.get("status").asText()))
        .netRuntime(json.get("netRuntimeMs").asLong())
        .accumulatorResults(accumulators)
        .serializedThrowable(
            json.has("failure") ? Calls.failureIn(json.get("failure").binaryValue()) : null)
        .build();
  }
}
