package flinklet.rehearsal;

import flinklet.bridge.Channel;
import flinklet.bridge.Failures;
import flinklet.snapshot.Progress;
import flinklet.snapshot.Reflect;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.TaskInfoImpl;
import org.apache.flink.runtime.checkpoint.JobManagerTaskRestore;
import org.apache.flink.runtime.checkpoint.TaskStateSnapshot;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.streaming.api.graph.StreamConfig;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.operators.UdfStreamOperatorFactory;

/**
 * Starts one subtask of a function that gets no state. Flink tells it that it is restored if another
 * operator of its chain is, which code that expects an entry then fails on.
 */
final class EmptyStart {
  private EmptyStart() {}

  static Map<String, Object> run(Job job, JsonNode request, long checkpointId, Channel channel) {
    StreamConfig config = job.operator(request.get("operatorId").asText());
    Map<String, Object> facts = new HashMap<>();
    Subtask subtask =
        new Subtask(job, config, new StateFacts.Table(), job.userCode, step -> channel.send(Map.of("type", "step", "step", step)));
    try {
      Class<?> function = ownFunction(config.getStreamOperatorFactory(job.userCode));
      boolean checkpointed = Reflect.isA(function, "CheckpointedFunction") || Reflect.isA(function, "ListCheckpointed");
      if (!checkpointed && !Reflect.isA(function, "RichFunction")) return facts;
      facts.put("stateless", !checkpointed && config.getStateKeySerializer(job.userCode) == null);
      int maxParallelism = request.get("maxParallelism").asInt();
      subtask.run(
          new TaskInfoImpl(config.getOperatorName(), maxParallelism, 0, request.get("parallelism").asInt(), 0),
          request.get("restored").asBoolean() ? new JobManagerTaskRestore(checkpointId, new TaskStateSnapshot()) : null,
          new Progress(channel));
      if (subtask.openFailure != null) {
        facts.put("step", "open");
        facts.put("failure", Failures.toJson(subtask.openFailure));
      }
    } catch (Throwable e) {
      facts.put("step", subtask.step);
      facts.put("failure", Failures.toJson(e));
    }
    return facts;
  }

  /** Null unless the operator runs a function that is not Flink's. */
  private static Class<?> ownFunction(StreamOperatorFactory<?> factory) {
    if (!(factory instanceof UdfStreamOperatorFactory)) return null;
    Class<?> function = ((UdfStreamOperatorFactory<?>) factory).getUserFunction().getClass();
    return function.getName().startsWith("org.apache.flink.") ? null : function;
  }
}
