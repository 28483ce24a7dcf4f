package flinklet.runner;

import java.io.IOException;
import java.util.Arrays;
import java.util.UUID;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** An encoded value that belongs to one subtask of a source. */
final class Split implements SourceSplit {
  /** Stored by their ordinals. */
  enum Kind {
    /** A split from a snapshot. */
    HELD,
    /** A split of today's input. */
    DEALT,
    /** What the snapshot's input was. As a split, it comes back if its subtask restarts from that snapshot. */
    BEFORE
  }

  final Kind kind;
  final byte[] value;
  private final String id = UUID.randomUUID().toString();

  Split(Kind kind, byte[] value) {
    this.kind = kind;
    this.value = value;
  }

  @Override
  public String splitId() {
    return id;
  }

  static void assertKnown(int format) throws IOException {
    if (format == OperatorStates.FORMAT) return;
    throw new IOException("The state has the format " + format + ", and this jar reads " + OperatorStates.FORMAT + ".");
  }

  /** The value, then the kind. */
  static final class Serializer implements SimpleVersionedSerializer<Split> {
    @Override
    public int getVersion() {
      return OperatorStates.FORMAT;
    }

    @Override
    public byte[] serialize(Split split) {
      byte[] bytes = Arrays.copyOf(split.value, split.value.length + 1);
      bytes[split.value.length] = (byte) split.kind.ordinal();
      return bytes;
    }

    @Override
    public Split deserialize(int version, byte[] bytes) throws IOException {
      assertKnown(version);
      return new Split(Kind.values()[bytes[bytes.length - 1]], Arrays.copyOf(bytes, bytes.length - 1));
    }
  }
}
