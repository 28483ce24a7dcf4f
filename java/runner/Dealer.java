package flinklet.runner;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * Deals a source's splits. A JobManager has no Node, so it asks its readers to look at the input, and
 * goes by the first answer. Its state is what that input is, and is empty until it has an answer.
 */
final class Dealer implements SplitEnumerator<Split, byte[]> {
  /** To a reader: list the input, or what it has gained on `input`. From a reader: it is `input`, with these splits. */
  static final class Survey implements SourceEvent {
    private static final long serialVersionUID = 1;

    byte[] input;
    ArrayList<byte[]> splits;
  }

  /** The reader has all its splits, which are parts of `input`. */
  static final class Begin implements SourceEvent {
    private static final long serialVersionUID = 1;

    byte[] input;
  }

  private final SplitEnumeratorContext<Split> context;
  /** By subtask. Empty at each checkpoint, since that needs every reader to be running. */
  private final Map<Integer, List<Split>> pending = new HashMap<>();
  private byte[] input;
  private boolean surveyed;

  Dealer(SplitEnumeratorContext<Split> context, byte[] input) {
    this.context = context;
    this.input = input;
  }

  @Override
  public void addReader(int subtask) {
    if (surveyed) deal(subtask);
    else {
      Survey survey = new Survey();
      survey.input = input;
      context.sendEventToSourceReader(subtask, survey);
    }
  }

  @Override
  public void handleSourceEvent(int sender, SourceEvent event) {
    if (surveyed) return;
    Survey survey = (Survey) event;
    int parallelism = context.currentParallelism();
    for (int subtask = 0; subtask < parallelism && input.length > 0; subtask++) {
      addSplitsBack(List.of(new Split(Split.Kind.BEFORE, input)), subtask);
    }
    for (int index = 0; index < survey.splits.size(); index++) {
      addSplitsBack(List.of(new Split(Split.Kind.DEALT, survey.splits.get(index))), index % parallelism);
    }
    surveyed = true;
    input = survey.input;
    context.registeredReaders().keySet().forEach(this::deal);
  }

  private void deal(int subtask) {
    List<Split> splits = pending.remove(subtask);
    if (splits != null) context.assignSplits(new SplitsAssignment<>(Map.of(subtask, splits)));
    Begin begin = new Begin();
    begin.input = input;
    context.sendEventToSourceReader(subtask, begin);
  }

  @Override
  public void addSplitsBack(List<Split> splits, int subtask) {
    if (!splits.isEmpty()) pending.computeIfAbsent(subtask, absent -> new ArrayList<>()).addAll(splits);
  }

  @Override
  public byte[] snapshotState(long checkpointId) {
    if (!pending.isEmpty()) throw new IllegalStateException("Subtasks " + pending.keySet() + " have not got their splits yet.");
    return input;
  }

  @Override
  public void start() {}

  @Override
  public void handleSplitRequest(int subtask, String host) {}

  @Override
  public void close() {}

  /** The kind of source, which a rehearsal can compare, then the input. */
  static final class Serializer implements SimpleVersionedSerializer<byte[]> {
    private final String kind;

    Serializer(String kind) {
      this.kind = kind;
    }

    @Override
    public int getVersion() {
      return OperatorStates.FORMAT;
    }

    @Override
    public byte[] serialize(byte[] input) throws IOException {
      DataOutputSerializer out = new DataOutputSerializer(input.length + 32);
      out.writeUTF(kind);
      out.write(input);
      return out.getCopyOfBuffer();
    }

    @Override
    public byte[] deserialize(int version, byte[] bytes) throws IOException {
      Split.assertKnown(version);
      DataInputDeserializer in = new DataInputDeserializer(bytes);
      String stored = in.readUTF();
      if (!stored.equals(kind)) throw new IOException("The state is that of a " + stored + " source, not of a " + kind + " source.");
      byte[] input = new byte[in.available()];
      in.readFully(input);
      return input;
    }
  }
}
