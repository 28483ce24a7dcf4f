package flinklet.runner;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.groups.SourceReaderMetricGroup;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.function.ThrowingRunnable;

/** Plays the task of a packaged job's source, in orders that a cluster reaches only by chance. */
public final class Probe {
  private static Dealer.Survey survey;

  public static void main(String[] args) throws Exception {
    NodeReader reader = begun();
    ReaderOutput<Object> output = fake(ReaderOutput.class, (self, method, given) -> null);
    // The first call also takes the wake-up that came with the splits.
    reader.pollNext(output);
    System.out.println(reader.pollNext(output) + ", available: " + reader.isAvailable().isDone());

    ReaderOutput<Object> refusing =
        fake(
            ReaderOutput.class,
            (self, method, given) -> {
              throw new IllegalArgumentException("The sink refuses.");
            });
    printFailure(() -> reader.pollNext(refusing));
    printFailure(() -> reader.pollNext(output));
    printFailure(() -> reader.snapshotState(1));
    printFailure(() -> reader.notifyCheckpointComplete(1));
    reader.close();
  }

  private static NodeReader begun() throws Exception {
    Graph graph = Main.JSON.readValue(Packaged.text("graph.json"), Graph.class);
    Run run = new Run();
    run.args = new ArrayList<>();
    NodeReader reader = new NodeReader(graph.nodes.get(0), run, context());
    Dealer.Survey asked = new Dealer.Survey();
    asked.input = new byte[0];
    reader.handleSourceEvents(asked);
    reader.addSplits(survey.splits.stream().map(value -> new Split(Split.Kind.DEALT, value)).collect(Collectors.toList()));
    Dealer.Begin begin = new Dealer.Begin();
    begin.input = survey.input;
    reader.handleSourceEvents(begin);
    return reader;
  }

  private static SourceReaderContext context() {
    SourceReaderMetricGroup metrics = fake(SourceReaderMetricGroup.class, (self, method, given) -> Map.of("<subtask_index>", "0"));
    Map<String, Object> answers = Map.of("getConfiguration", new Configuration(), "metricGroup", metrics, "currentParallelism", 1);
    return fake(
        SourceReaderContext.class,
        (self, method, given) -> {
          if (given != null) survey = (Dealer.Survey) given[0];
          return answers.get(method.getName());
        });
  }

  private static void printFailure(ThrowingRunnable<Exception> call) {
    try {
      call.run();
      System.out.println("No failure.");
    } catch (Exception e) {
      System.out.println(ExceptionUtils.findThrowable(e, cause -> cause.getCause() == null).orElseThrow().getMessage());
    }
  }

  private static <T> T fake(Class<?> type, InvocationHandler handler) {
    return Translator.untyped(Proxy.newProxyInstance(Probe.class.getClassLoader(), new Class<?>[] {type}, handler));
  }
}
