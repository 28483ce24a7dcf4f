package flinklet.rehearsal;

import flinklet.snapshot.Progress;
import flinklet.snapshot.Reflect;
import flinklet.snapshot.StoredState;
import flinklet.snapshot.Unsupported;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.checkpoint.JobManagerTaskRestore;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.operators.coordination.OperatorEventDispatcher;
import org.apache.flink.runtime.operators.coordination.OperatorEventGateway;
import org.apache.flink.runtime.state.changelog.ChangelogStateBackendHandle;
import org.apache.flink.streaming.api.graph.StreamConfig;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperatorFactoryUtil;
import org.apache.flink.streaming.api.operators.StreamOperatorStateContext;
import org.apache.flink.streaming.api.operators.StreamTaskStateInitializerImpl;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.streaming.runtime.operators.windowing.WindowOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.Disposable;
import org.apache.flink.util.ExceptionUtils;

/** One attempt at one subtask of an operator. It gets no record, and is never closed. */
final class Subtask {
  /** Where it is, or where it failed: "create", "restore", "open" or "read". */
  String step = "create";
  Treatment treatment;
  Claims claims;
  /** Of an operator with time windows: "event" or "processing". */
  String windowTime;
  /** What the operator's own code threw. The states that it had asked for by then are still read. */
  Throwable openFailure;
  /** Of operator state, as restored. */
  Map<StateFacts, Long> counts = Map.of();
  List<StoredState> keyedStates = List.of();
  List<StoredState> operatorStates = List.of();

  private final Job job;
  private final StreamConfig config;
  private final StateFacts.Table states;
  private final ClassLoader classes;
  private final Consumer<String> onStep;
  private final Set<StateFacts> named = new HashSet<>();
  private OperatorEntries operatorEntries;
  private OperatorSubtaskState given = OperatorSubtaskState.builder().build();

  /** Ends a sink's initialization. An Error, which `catch (Exception e)` lets pass. */
  private static final class Enough extends Error {
    private static final long serialVersionUID = 1;
  }

  Subtask(Job job, StreamConfig config, StateFacts.Table states, ClassLoader classes, Consumer<String> onStep) {
    this.job = job;
    this.config = config;
    this.states = states;
    this.classes = classes;
    this.onStep = onStep;
  }

  void run(TaskInfo info, JobManagerTaskRestore restore, Progress progress) throws Exception {
    enter("create");
    if (restore != null) restore.getTaskStateSnapshot().getSubtaskStateMappings().forEach(one -> given = one.getValue());
    Thread.currentThread().setContextClassLoader(classes);
    Host host = new Host(job, config, info, restore, classes);
    try {
      StreamOperator<Object> operator = create(host);
      treatment = Treatment.of(operator, config, classes);
      windowTime = windowTimeOf(operator);
      if (treatment.withholds() && Guard.allowsAnything()) {
        throw new Unsupported("it is a sink that may commit while it declares its state, and nothing would stop it");
      }
      var initializer = new StreamTaskStateInitializerImpl(host.getEnvironment(), job.backend(config, classes));
      claims = new Claims(states, this::restored, treatment.withholds() ? this::stopIfKnown : null);
      enter("restore");
      try {
        initialize(operator, initializer);
        if (treatment.opens()) open(operator);
      } catch (Throwable e) {
        if (!step.equals("open")) throw e;
        openFailure = e;
      }
      if (!claims.refused) read(info, progress);
    } finally {
      if (claims != null && claims.context != null) dispose(claims.context);
      host.release();
    }
  }

  @SuppressWarnings("unchecked")
  private StreamOperator<Object> create(Host host) throws Exception {
    StreamOperatorFactory<Object> factory = config.getStreamOperatorFactory(classes);
    Connector connector = Connector.inPlaceOf(factory, states);
    Output<StreamRecord<Object>> nowhere = Fakes.of(Output.class, Map.of());
    OperatorEventGateway coordinator = Fakes.of(OperatorEventGateway.class, Map.of());
    OperatorEventDispatcher events =
        Fakes.of(OperatorEventDispatcher.class, Map.of("getOperatorEventGateway", coordinator));
    return StreamOperatorFactoryUtil.createOperator(
            connector == null ? factory : SimpleOperatorFactory.of(connector), host, config, nowhere, events)
        .f0;
  }

  private void initialize(StreamOperator<?> operator, StreamTaskStateInitializerImpl initializer) throws Exception {
    try {
      operator.initializeState(claims.watch(initializer));
    } catch (Exception | Enough e) {
      if (ExceptionUtils.findThrowable(e, Enough.class).isEmpty()) throw e;
    }
  }

  private static String windowTimeOf(StreamOperator<?> operator) {
    if (!(operator instanceof WindowOperator)) return null;
    if (!(Reflect.get(operator, "windowSerializer") instanceof TimeWindow.Serializer)) return null;
    return ((WindowOperator<?, ?, ?, ?, ?>) operator).getWindowAssigner().isEventTime() ? "event" : "processing";
  }

  private static void open(StreamOperator<?> operator) throws Exception {
    // It would send the requests in its state again.
    if (Reflect.isA(operator.getClass(), "AsyncWaitOperator")) Reflect.set(operator, "recoveredStreamElements", null);
    operator.open();
  }

  private void restored(StreamOperatorStateContext context) throws Exception {
    if (hasKeyedStateWithoutHeader()) KeyedEntries.noteStored(context, states);
    operatorEntries = new OperatorEntries(states, context.operatorStateBackend());
    counts = operatorEntries.count();
    enter("open");
    if (treatment.withholds() && counts.isEmpty()) throw new Enough();
  }

  /** A changelog, or the timers that RocksDB keeps on the heap. */
  private boolean hasKeyedStateWithoutHeader() {
    return !given.getRawKeyedState().isEmpty()
        || given.getManagedKeyedState().stream().anyMatch(ChangelogStateBackendHandle.class::isInstance);
  }

  private void stopIfKnown(StateFacts claimed) {
    named.add(claimed);
    boolean beginsTransaction =
        treatment == Treatment.TWO_PHASE
            && Arrays.stream(new Throwable().getStackTrace())
                .anyMatch(frame -> frame.getClassName().endsWith(".TwoPhaseCommitSinkFunction"));
    if (beginsTransaction || named.containsAll(counts.keySet())) throw new Enough();
  }

  private void read(TaskInfo info, Progress progress) throws Exception {
    enter("read");
    operatorStates = operatorEntries.read();
    TypeSerializer<?> key = config.getStateKeySerializer(classes);
    if (key == null) return;
    KeyedEntries entries = new KeyedEntries(states, key, info.getMaxNumberOfParallelSubtasks(), progress);
    entries.read(claims.context);
    entries.findLeftOvers(claims.context, given.getManagedKeyedState(), classes);
    keyedStates = entries.registered;
  }

  private static void dispose(StreamOperatorStateContext context) throws Exception {
    for (Disposable backend :
        Arrays.asList(context.keyedStateBackend(), context.asyncKeyedStateBackend(), context.operatorStateBackend())) {
      if (backend != null) backend.dispose();
    }
  }

  private void enter(String next) {
    step = next;
    onStep.accept(next);
  }
}
