package flinklet.snapshot;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshotSerializationUtil;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.runtime.state.IncrementalKeyedStateHandle;
import org.apache.flink.runtime.state.KeyGroupsStateHandle;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.OperatorStateHandle;
import org.apache.flink.runtime.state.SnappyStreamCompressionDecorator;
import org.apache.flink.runtime.state.StreamCompressionDecorator;
import org.apache.flink.runtime.state.StreamStateHandle;
import org.apache.flink.runtime.state.UncompressedStreamCompressionDecorator;
import org.apache.flink.runtime.state.changelog.ChangelogStateBackendHandle;
import org.apache.flink.runtime.state.metainfo.StateMetaInfoSnapshot;
import org.apache.flink.runtime.state.metainfo.StateMetaInfoSnapshotReadersWriters;

/**
 * The states and serializers that a state file begins with. Flink stops at the first that it cannot
 * read, as none has a length. Here each is found by how it begins, and given to Flink by itself.
 */
public final class Header {
  private static final int MAX_BYTES = 16 << 20;
  /** After the version and whether the entries are compressed. */
  private static final int KEY_SERIALIZER_AT = 5;
  /** What follows a state's name: its family, then its one option or, for timers, its serializer. */
  private static final Pattern AFTER_NAME =
      Pattern.compile(
          "\\x00{3}[\\x00-\\x04](?:\\x00{3}\\x01\\x00.(?:KEYED_STATE_TYPE|OPERATOR_STATE_DISTRIBUTION_MODE)"
              + "\\x00.([A-Z_]+)|\\x00{7}\\x01\\x00.VALUE_SERIALIZER)",
          Pattern.DOTALL);

  public final List<StoredState> states = new ArrayList<>();
  final boolean compressed;
  private final byte[] bytes;
  private final ClassLoader userCode;

  private Header(StreamStateHandle stream, LongStream entryOffsets, ClassLoader userCode)
      throws IOException {
    long end = entryOffsets.filter(offset -> offset > 0).min().orElse(stream.getStateSize());
    this.userCode = userCode;
    try (InputStream in = stream.openInputStream()) {
      bytes = in.readNBytes((int) Math.min(end, MAX_BYTES));
    }
    compressed = bytes.length > 4 && bytes[4] != 0;
    Matcher found = AFTER_NAME.matcher(new String(bytes, StandardCharsets.ISO_8859_1));
    while (found.find()) {
      int start = startOfNameBefore(found.start());
      if (start >= 0) states.add(read(start, found.group(1) == null ? "TIMERS" : found.group(1)));
    }
  }

  public static Header of(OperatorStateHandle handle, ClassLoader userCode) throws IOException {
    LongStream offsets =
        handle.getStateNameToPartitionOffsets().values().stream()
            .flatMapToLong(state -> Arrays.stream(state.getOffsets()));
    return new Header(handle.getDelegateStateHandle(), offsets, userCode);
  }

  /** Null for a changelog that has not been materialized yet. */
  public static Header of(KeyedStateHandle handle, ClassLoader userCode) throws IOException {
    if (handle instanceof ChangelogStateBackendHandle) {
      List<KeyedStateHandle> base = ((ChangelogStateBackendHandle) handle).getMaterializedStateHandles();
      return base.isEmpty() ? null : of(base.get(0), userCode);
    }
    if (handle instanceof IncrementalKeyedStateHandle) {
      StreamStateHandle header = ((IncrementalKeyedStateHandle) handle).getMetaDataStateHandle();
      return new Header(header, LongStream.empty(), userCode);
    }
    KeyGroupsStateHandle groups = (KeyGroupsStateHandle) handle;
    LongStream offsets =
        StreamSupport.stream(groups.getGroupRangeOffsets().spliterator(), false)
            .mapToLong(group -> group.f1);
    return new Header(groups, offsets, userCode);
  }

  StreamCompressionDecorator compression() {
    return compressed ? SnappyStreamCompressionDecorator.INSTANCE : UncompressedStreamCompressionDecorator.INSTANCE;
  }

  /** Of keyed state. Null if Flink cannot read it, even with stand-ins. */
  public TypeSerializerSnapshot<?> key(StandIns classes) {
    try {
      return TypeSerializerSnapshotSerializationUtil.readSerializerSnapshot(
          from(KEY_SERIALIZER_AT), classes);
    } catch (Exception | LinkageError e) {
      return null;
    }
  }

  private StoredState read(int start, String kind) throws IOException {
    StandIns classes = new StandIns(userCode, any -> true);
    StateMetaInfoSnapshot meta;
    try {
      int version = StateMetaInfoSnapshotReadersWriters.CURRENT_STATE_META_INFO_SNAPSHOT_VERSION;
      meta =
          StateMetaInfoSnapshotReadersWriters.getReader(version)
              .readStateMetaInfoSnapshot(from(start), classes);
    } catch (Exception | LinkageError e) {
      // A restore fails on the same bytes, in Flink's words.
      meta = null;
    }
    return new StoredState(from(start).readUTF(), kind, meta, classes.made);
  }

  private int startOfNameBefore(int end) {
    for (int start = end - 2; start >= 0; start--) {
      if (((bytes[start] & 0xff) << 8 | bytes[start + 1] & 0xff) == end - start - 2) return start;
    }
    return -1;
  }

  private DataInputDeserializer from(int start) {
    return new DataInputDeserializer(bytes, start, bytes.length - start);
  }
}
