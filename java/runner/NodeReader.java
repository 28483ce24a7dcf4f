package flinklet.runner;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.OutputTag;

/** One subtask of a TypeScript source. It heads its chain, whose worker reads the splits. */
@SuppressWarnings("try") // Flink's interface lets close throw any Exception.
final class NodeReader implements SourceReader<Object, Split>, Member {
  private final Graph.Node node;
  private final SourceReaderContext context;
  private final Chain chain;
  /** Null once the worker has them. */
  private List<Split> splits = new ArrayList<>();
  private ReaderOutput<Object> output;
  private volatile CompletableFuture<Void> woken = new CompletableFuture<>();

  NodeReader(Graph.Node node, Run run, SourceReaderContext context) {
    this.node = node;
    this.context = context;
    chain = Chain.join(this, run, context.getConfiguration());
  }

  @Override
  public void start() {}

  @Override
  public void addSplits(List<Split> more) {
    splits.addAll(more);
  }

  @Override
  public void notifyNoMoreSplits() {}

  @Override
  public void handleSourceEvents(SourceEvent event) {
    try {
      if (event instanceof Dealer.Survey) survey((Dealer.Survey) event);
      else begin(((Dealer.Begin) event).input);
    } catch (Exception e) {
      ExceptionUtils.rethrow(e);
    }
  }

  private void survey(Dealer.Survey asked) throws Exception {
    Map<String, Object> found = chain.command(Map.of("type", "survey", "before", asked.input));
    Dealer.Survey survey = new Dealer.Survey();
    survey.input = (byte[]) found.get("input");
    survey.splits = Translator.untyped(found.get("splits"));
    context.sendSourceEventToCoordinator(survey);
  }

  private void begin(byte[] input) throws Exception {
    chain.command(
        Map.of(
            "type", "begin",
            "input", input,
            "before", valuesOf(Split.Kind.BEFORE),
            "held", valuesOf(Split.Kind.HELD),
            "dealt", valuesOf(Split.Kind.DEALT)));
    splits = null;
    wake();
  }

  private List<byte[]> valuesOf(Split.Kind kind) {
    return splits.stream().filter(split -> split.kind == kind).map(split -> split.value).collect(Collectors.toList());
  }

  @Override
  public InputStatus pollNext(ReaderOutput<Object> given) throws Exception {
    output = given;
    if (woken.isDone()) woken = new CompletableFuture<>();
    String status = chain.work();
    if (status.equals("ready")) {
      // As back pressure ends, Flink may wait for `isAvailable` even after this answer.
      wake();
      return InputStatus.MORE_AVAILABLE;
    }
    if (status.equals("waiting")) return InputStatus.NOTHING_AVAILABLE;
    chain.end();
    return InputStatus.END_OF_INPUT;
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return woken;
  }

  @Override
  public void wake() {
    woken.complete(null);
  }

  @Override
  public List<Split> snapshotState(long checkpointId) {
    if (splits != null) return new ArrayList<>(splits);
    try {
      Map<String, List<byte[]>> lists = Translator.untyped(chain.snapshot(this, checkpointId).get("lists"));
      return lists.get("splits").stream().map(value -> new Split(Split.Kind.HELD, value)).collect(Collectors.toList());
    } catch (Exception e) {
      throw new IllegalStateException("Cannot get the splits of \"" + node.name + "\".", e);
    }
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) throws Exception {
    chain.checkpointComplete(checkpointId);
  }

  @Override
  public void close() throws Exception {
    chain.close();
  }

  @Override
  public Graph.Node node() {
    return node;
  }

  @Override
  public MetricGroup metrics() {
    return context.metricGroup();
  }

  @Override
  public Map<String, Object> restored() {
    return Map.of("lists", Map.of(), "broadcasts", Map.of(), "parallelism", context.currentParallelism());
  }

  @Override
  public void emit(OutputTag<Object> tag, byte[] record, long timestamp) {
    output.collect(record, timestamp);
  }

  /** A job may be drained before its source has been asked for anything. */
  @Override
  public void emitWatermark(long watermark) {
    if (output != null) output.emitWatermark(new Watermark(watermark));
  }

  @Override
  public void emitIdle(boolean idle) {
    if (idle) output.markIdle();
    else output.markActive();
  }
}
