package flinklet.runner;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.OutputTag;
import org.apache.flink.util.Preconditions;

/**
 * The operators of one task, and the one worker that does their work. Records enter at the head and
 * pass from one to the next inside the worker. Only what leaves the chain comes back, and is emitted
 * by the operator that made it. The worker starts with the first call, so never in a rehearsal.
 */
final class Chain {
  /** A task has a thread of its own, on which its operators are opened. */
  private static final ThreadLocal<Chain> OF_TASK = new ThreadLocal<>();
  private static final int MAX_BATCH = 8192;
  private static final int MAX_BATCH_BYTES = 256 << 10;
  /** A batch should take about this long at most, since a barrier waits for it. */
  private static final long BATCH_NANOS = 50_000_000;

  /** Of the head, if it is keyed. No other can be. */
  KeyedStates keyed;
  Accumulators accumulators;
  /** Whether the worker is being answered, so that what an operator gets comes from another member. */
  boolean busy;

  private final Run run;
  private final Configuration options;
  private final TreeMap<Integer, Member> members = new TreeMap<>();
  private final Map<String, OutputTag<Object>> tags = new HashMap<>();
  private final ValueWriter input = new ValueWriter();
  private Worker worker;
  /** Whose records come, and for which of its side outputs, if any. */
  private Member emitting;
  private OutputTag<Object> side;
  private int waiting;
  private int batch = 1;
  private long snapshotId = -1;
  private List<Map<String, Object>> snapshots;
  /** A checkpoint that completed while the chain was busy. */
  private long completed = -1;
  private boolean ended;
  /** Each later call throws it again, since Flink reports whichever of a task's threads tells it first. */
  private Throwable failure;

  private Chain(Run run, Configuration taskManager) {
    this.run = run;
    options = new Configuration(taskManager);
    run.options.forEach(options::setString);
  }

  static Chain join(Member member, Run run, Configuration taskManager) {
    if (OF_TASK.get() == null) OF_TASK.set(new Chain(run, taskManager));
    OF_TASK.get().members.put(member.node().position, member);
    return OF_TASK.get();
  }

  boolean isHead(Member member) {
    return members.firstKey() == member.node().position;
  }

  /** Starts the next element of input. Follow it with `added`. */
  ValueWriter add(Op op) {
    return (input.size() == 0 ? input.value(null) : input).count(op.ordinal());
  }

  /** Returns whether input is left waiting for `work`. */
  boolean added() throws Exception {
    if (++waiting < batch && input.size() < MAX_BATCH_BYTES) return true;
    long start = System.nanoTime();
    work();
    long fitting = batch * BATCH_NANOS / Math.max(1, System.nanoTime() - start);
    batch = (int) Math.max(1, Math.min(fitting, Math.min(2 * batch, MAX_BATCH)));
    return false;
  }

  /** Has the worker take the input, fire what is due and read its source. The result is the source's status. */
  String work() throws Exception {
    if (ended) return "ended";
    waiting = 0;
    return call(input.size() == 0 ? input.value(null) : input);
  }

  <T> T command(Map<String, ?> command) throws Exception {
    if (input.size() > 0) work();
    return call(new ValueWriter().value(command));
  }

  /** The first member that asks makes the worker emit and store all that it holds, for all of them. */
  Map<String, Object> snapshot(Member member, long checkpointId) throws Exception {
    if (checkpointId != snapshotId) snapshots = command(Map.of("type", "snapshot", "checkpointId", checkpointId));
    snapshotId = checkpointId;
    return snapshots.get(members.headMap(member.node().position).size());
  }

  /** A sink down the chain may let Flink call this while it waits. */
  void checkpointComplete(long checkpointId) throws Exception {
    if (busy) completed = checkpointId;
    else command(Map.of("type", "complete", "checkpointId", checkpointId));
  }

  void end() throws Exception {
    if (!ended) command(Map.of("type", "end"));
    ended = true;
  }

  void close() throws Exception {
    OF_TASK.remove();
    try (Worker closing = worker) {
      if (closing != null && ended && failure == null) command(Map.of("type", "close"));
    } finally {
      worker = null;
      if (failure == null) failure = new IllegalStateException("The Node worker of this task has been closed.");
    }
  }

  private <T> T call(ValueWriter command) throws Exception {
    if (failure != null) ExceptionUtils.rethrowException(failure);
    Preconditions.checkState(!busy, "The Node worker of this task was called while it was being answered.");
    T result;
    busy = true;
    try {
      if (worker == null) start();
      result = worker.call(command, this::on);
    } catch (Throwable e) {
      failure = e;
      throw e;
    } finally {
      busy = false;
    }
    long checkpointId = completed;
    completed = -1;
    if (checkpointId >= 0) checkpointComplete(checkpointId);
    return result;
  }

  private void start() throws Exception {
    Member head = members.firstEntry().getValue();
    List<Object> restored = new ArrayList<>();
    for (Member member : members.values()) {
      Map<String, Object> one = new HashMap<>(member.restored());
      one.put("position", member.node().position);
      one.put("variables", member.metrics().getAllVariables());
      restored.add(one);
    }
    Map<String, Object> command = new HashMap<>();
    command.put("type", "start");
    command.put("module", Packaged.has("module.json") ? Packaged.text("module.json") : null);
    command.put("code", run.code);
    command.put("graph", run.code == null ? Packaged.text("graph.json") : null);
    command.put("args", run.args);
    command.put("runId", run.id);
    command.put("batch", run.batch);
    command.put("checkpointing", run.checkpointing);
    command.put("heapBytes", options.get(Worker.HEAP).getBytes());
    command.put("members", restored);
    worker = new Worker(options, head::wake);
    try {
      worker.call(new ValueWriter().value(command), this::on);
    } catch (WorkerException e) {
      throw e.noNode ? new SuppressRestartsException(e) : e;
    }
  }

  private void on(Op op, ValueReader in) throws Exception {
    switch (op) {
      case OUTLET:
        emitting = members.get(in.integer());
        String tag = in.value();
        side = tag == null ? null : tags.computeIfAbsent(tag, id -> new OutputTag<>(id, Translator.RECORDS));
        break;
      case RECORD:
        emit(in);
        break;
      case WATERMARK:
        members.get(in.integer()).emitWatermark((long) in.number());
        break;
      case IDLE:
        members.get(in.integer()).emitIdle(in.truth());
        break;
      case PRINT:
        System.out.print(in.text());
        break;
      case ACCUMULATE:
        accumulators.set(in.text(), in.text(), in.value());
        break;
      default:
        if (keyed == null) throw new IllegalStateException("Keyed state and timers work only directly after keyBy.");
        ValueWriter answer = keyed.on(op, in);
        if (answer != null) worker.send(answer);
    }
  }

  private void emit(ValueReader in) {
    long timestamp = Long.MIN_VALUE;
    if (in.tag() == ValueReader.UNDEFINED) in.skip();
    else timestamp = (long) in.number();
    int start = in.position;
    Keys.skipAll(in);
    in.skip();
    emitting.emit(side, in.since(start), timestamp);
  }
}
