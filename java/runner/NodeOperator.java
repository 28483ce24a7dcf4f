package flinklet.runner;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.Set;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.util.OutputTag;

/** One operator of a TypeScript job. It holds the operator's state, and its chain's worker does the rest. */
class NodeOperator extends AbstractStreamOperator<Object>
    implements OneInputStreamOperator<Object, Object>, TwoInputStreamOperator<Object, Object, Object>, Member {
  private static final long serialVersionUID = 1;
  private static final Set<String> KEYED_KINDS = Set.of("VALUE", "LIST", "MAP", "TIMERS");
  /** How long input waits for more. */
  private static final long LINGER_MS = 10;

  private final Graph.Node node;
  private final Run run;
  /** Of the connector whose rows it takes or gives, or null. */
  private final Rows rows;
  private transient OperatorStates states;
  private transient Chain chain;
  private transient Output<StreamRecord<Object>> downstream;
  private transient StreamRecord<Object> emitted;
  private transient boolean lingering;

  NodeOperator(Graph.Node node, Run run, Rows rows) {
    this.node = node;
    this.run = run;
    this.rows = rows;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    states = new OperatorStates(node, context);
  }

  @Override
  public void open() {
    emitted = new StreamRecord<>(null);
    downstream = output;
    if (node.inputs.size() == 2) output = divertingStatus();
    chain = Chain.join(this, run, getContainingTask().getEnvironment().getTaskManagerInfo().getConfiguration());
    chain.accumulators = new Accumulators(getRuntimeContext());
    if (getKeyedStateBackend() != null) {
      chain.keyed = new KeyedStates(this);
      for (Graph.State state : node.states) {
        if (KEYED_KINDS.contains(state.kind)) chain.keyed.declare(state.name, state.kind, state.ttlMs);
      }
    }
    // Functions are opened, and sinks commit what they restore, even if no record comes.
    wake();
  }

  /**
   * With two inputs, Flink sends their idleness straight to the output, where it would overtake the
   * records that wait for the worker and make them late. A proxy, since each release has other methods.
   */
  private Output<StreamRecord<Object>> divertingStatus() {
    InvocationHandler divert =
        (proxy, method, args) -> {
          if (method.getName().equals("emitWatermarkStatus")) {
            processWatermarkStatus((WatermarkStatus) args[0]);
            return null;
          }
          try {
            return method.invoke(downstream, args);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    return Translator.untyped(Proxy.newProxyInstance(Output.class.getClassLoader(), new Class<?>[] {Output.class}, divert));
  }

  @Override
  public void wake() {
    workIn(0);
  }

  private void workIn(long delayMs) {
    getProcessingTimeService()
        .registerTimer(
            getProcessingTimeService().getCurrentProcessingTime() + delayMs,
            time -> {
              lingering = false;
              if (chain.isHead(this)) chain.work();
            });
  }

  private void added() throws Exception {
    if (!chain.added() || lingering) return;
    lingering = true;
    workIn(LINGER_MS);
  }

  @Override
  public void processElement(StreamRecord<Object> record) throws Exception {
    take(record, false);
  }

  @Override
  public void processElement1(StreamRecord<Object> record) throws Exception {
    take(record, false);
  }

  @Override
  public void processElement2(StreamRecord<Object> record) throws Exception {
    take(record, true);
  }

  private void take(StreamRecord<Object> record, boolean second) throws Exception {
    if (chain.busy) return;
    ValueWriter out = chain.add(Op.RECORD).count(second ? 1 : 0);
    if (record.getTimestamp() == Long.MIN_VALUE) out.tag(ValueReader.UNDEFINED);
    else out.number(record.getTimestamp());
    if (node.inputs.isEmpty()) rows.write(record.getValue(), out.count(0));
    else out.raw((byte[]) record.getValue());
    added();
  }

  // The worker sets the key for each access, so Flink need not for each record.

  @Override
  public boolean hasKeyContext1() {
    return false;
  }

  @Override
  public boolean hasKeyContext2() {
    return false;
  }

  @Override
  public void processWatermark(Watermark mark) throws Exception {
    if (chain.busy || !chain.isHead(this)) return;
    chain.add(Op.WATERMARK).number(mark.getTimestamp() == Long.MAX_VALUE ? Double.POSITIVE_INFINITY : mark.getTimestamp());
    added();
  }

  @Override
  public void processWatermarkStatus(WatermarkStatus status) throws Exception {
    if (chain.busy) return;
    chain.add(Op.IDLE).value(status.isIdle());
    chain.work();
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) throws Exception {
    chain.snapshot(this, checkpointId);
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    states.update(chain.snapshot(this, context.getCheckpointId()));
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) throws Exception {
    super.notifyCheckpointComplete(checkpointId);
    if (chain.isHead(this)) chain.checkpointComplete(checkpointId);
  }

  @Override
  public void finish() throws Exception {
    chain.end();
  }

  @Override
  public void close() throws Exception {
    try {
      if (chain != null) chain.close();
    } finally {
      super.close();
    }
  }

  @Override
  public Graph.Node node() {
    return node;
  }

  @Override
  public MetricGroup metrics() {
    return getMetricGroup();
  }

  @Override
  public Map<String, Object> restored() throws Exception {
    Map<String, Object> restored = states.restored();
    restored.put("parallelism", getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks());
    restored.put("unaligned", run.unaligned);
    return restored;
  }

  @Override
  public void emit(OutputTag<Object> tag, byte[] record, long timestamp) {
    if (rows == null || node.inputs.isEmpty()) emitted.replace(record, timestamp);
    else {
      ValueReader in = new ValueReader(record);
      Keys.skipAll(in);
      emitted.replace(rows.read(in), timestamp);
    }
    if (timestamp == Long.MIN_VALUE) emitted.eraseTimestamp();
    if (tag == null) downstream.collect(emitted);
    else downstream.collect(tag, emitted);
  }

  @Override
  public void emitWatermark(long watermark) {
    downstream.emitWatermark(new Watermark(watermark));
  }

  @Override
  public void emitIdle(boolean idle) {
    downstream.emitWatermarkStatus(idle ? WatermarkStatus.IDLE : WatermarkStatus.ACTIVE);
  }
}
