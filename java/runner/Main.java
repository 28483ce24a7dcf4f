package flinklet.runner;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * The entry of a packaged job. Its graph comes from the job's module, run with the jar's arguments.
 * Where there is no Node, the graph that was made with the jar is used.
 */
public final class Main {
  /** A file with the graph, from a caller that has run the module itself. */
  private static final ConfigOption<String> GRAPH = ConfigOptions.key("flinklet.graph").stringType().noDefaultValue();
  static final ObjectMapper JSON = new ObjectMapper();

  private Main() {}

  public static void main(String[] args) throws Exception {
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    Run run = new Run();
    run.args = new ArrayList<>(List.of(args));
    String planned = plan(run.args, env.getConfiguration());
    Graph graph = JSON.readValue(planned == null ? Packaged.text("graph.json") : planned, Graph.class);
    if (planned != null) run.code = graph.code;
    configure(env, graph, run);
    new Translator(env, run).translate(graph.nodes);
    env.execute(graph.name);
  }

  /** Null for the graph in the jar. */
  private static String plan(List<String> args, ReadableConfig flink) throws Exception {
    if (flink.get(GRAPH) != null) return Files.readString(Path.of(flink.get(GRAPH)));
    if (!Packaged.has("replan")) return null;
    Map<String, String> defaults = new HashMap<>();
    for (ConfigOption<?> option : List.of(CoreOptions.DEFAULT_PARALLELISM, ExecutionOptions.RUNTIME_MODE)) {
      flink.getOptional(option).ifPresent(value -> defaults.put(option.key(), value.toString()));
    }
    defaults.remove(CoreOptions.DEFAULT_PARALLELISM.key(), "-1");
    var command = Map.of("type", "plan", "module", Packaged.text("module.json"), "args", args, "defaults", defaults);
    Configuration options = new Configuration();
    flink.getOptional(Worker.HEAP).ifPresent(heap -> options.set(Worker.HEAP, heap));
    WorkerException noNode = null;
    // The option's path may be one that only TaskManagers have.
    for (String node : List.of(flink.get(Worker.NODE), Worker.NODE.defaultValue())) {
      try (Worker worker = new Worker(options.set(Worker.NODE, node), () -> {})) {
        return worker.call(new ValueWriter().value(command), (op, in) -> {});
      } catch (SuppressRestartsException e) {
        throw (WorkerException) e.getCause();
      } catch (WorkerException e) {
        if (!e.noNode) throw e;
        if (noNode == null) noNode = e;
      }
    }
    if (Packaged.has("graph.json")) return null;
    throw new IOException(
        "This job needs its arguments to build its graph. Package it with them, after --, or let its main run where Node is. "
            + noNode.getMessage());
  }

  private static void configure(StreamExecutionEnvironment env, Graph graph, Run run) {
    env.configure(Configuration.fromMap(graph.configuration), Main.class.getClassLoader());
    ReadableConfig flink = env.getConfiguration();
    RuntimeExecutionMode mode = flink.get(ExecutionOptions.RUNTIME_MODE);
    boolean bounded = graph.nodes.stream().allMatch(node -> node.bounded);
    run.batch = mode == RuntimeExecutionMode.BATCH || (mode == RuntimeExecutionMode.AUTOMATIC && bounded);
    run.checkpointing =
        !run.batch
            && env.getCheckpointConfig().isCheckpointingEnabled()
            && flink.get(CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH);
    run.unaligned = env.getCheckpointConfig().isUnalignedCheckpointsEnabled();
    for (ConfigOption<?> option : List.of(Worker.NODE, Worker.HEAP)) {
      flink.getOptional(option).ifPresent(value -> run.options.put(option.key(), value.toString()));
    }
    Configuration fixed = new Configuration();
    fixed.set(ExecutionOptions.RUNTIME_MODE, run.batch ? RuntimeExecutionMode.BATCH : RuntimeExecutionMode.STREAMING);
    // Flink's backend for BATCH holds one key at a time, and a worker takes many at once.
    if (run.batch) fixed.set(ExecutionOptions.SORT_INPUTS, false).set(ExecutionOptions.USE_BATCH_STATE_BACKEND, false);
    env.configure(fixed, Main.class.getClassLoader());
  }
}
