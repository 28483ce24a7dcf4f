package flinklet.rehearsal;

import flinklet.release.Backends;
import flinklet.snapshot.Progress;
import flinklet.snapshot.Reflect;
import flinklet.snapshot.StoredState;
import flinklet.snapshot.TypeNames;
import flinklet.snapshot.Unsupported;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.ListSerializer;
import org.apache.flink.api.common.typeutils.base.MapSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.runtime.checkpoint.CheckpointType;
import org.apache.flink.runtime.state.AbstractKeyedStateBackend;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.CompositeKeySerializationUtils;
import org.apache.flink.runtime.state.FullSnapshotResources;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.KeyValueStateIterator;
import org.apache.flink.runtime.state.Keyed;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.SavepointKeyedStateHandle;
import org.apache.flink.runtime.state.StateSerializerProvider;
import org.apache.flink.runtime.state.heap.HeapKeyedStateBackend;
import org.apache.flink.runtime.state.metainfo.StateMetaInfoSnapshot;
import org.apache.flink.runtime.state.restore.FullSnapshotRestoreOperation;
import org.apache.flink.runtime.state.restore.KeyGroupEntry;
import org.apache.flink.runtime.state.restore.SavepointRestoreResult;
import org.apache.flink.streaming.api.operators.StreamOperatorStateContext;

/**
 * Reads every entry of a subtask's keyed state through the serializers that the new job registered.
 * The backend hands the entries over as it would for a savepoint, one at a time.
 */
final class KeyedEntries {
  /** Beyond these a state's entries are only counted, as exceptions are slow. */
  static final int MAX_FAILURES = 1000;

  private final StateFacts.Table states;
  private final TypeSerializer<?> keySerializer;
  private final int maxParallelism;
  private final int keyGroupBytes;
  private final Progress progress;
  private final DataInputDeserializer in = new DataInputDeserializer();
  /** The states as they are registered now. */
  final List<StoredState> registered = new ArrayList<>();

  KeyedEntries(StateFacts.Table states, TypeSerializer<?> keySerializer, int maxParallelism, Progress progress) {
    this.states = states;
    this.keySerializer = keySerializer;
    this.maxParallelism = maxParallelism;
    this.keyGroupBytes = CompositeKeySerializationUtils.computeRequiredBytesInKeyGroupPrefix(maxParallelism);
    this.progress = progress;
  }

  /** Takes the states that a backend has just restored for the snapshot's, where no header names them. */
  static void noteStored(StreamOperatorStateContext context, StateFacts.Table states) throws Exception {
    CheckpointableKeyedStateBackend<?> backend = Backends.synchronous(context);
    if (backend == null || Reflect.isA(backend.getClass(), "ForStSyncKeyedStateBackend")) return;
    boolean writesRawTimers =
        backend instanceof AbstractKeyedStateBackend
            && ((AbstractKeyedStateBackend<?>) backend).requiresLegacySynchronousTimerSnapshots(CheckpointType.CHECKPOINT);
    FullSnapshotResources<?> resources = resourcesOf(context);
    for (StateMetaInfoSnapshot meta : resources.getMetaInfoSnapshots()) {
      StateFacts state = states.get(StateFacts.KEYED, meta.getName());
      if (state.stored != null) continue;
      state.stored = StoredState.of(meta);
      state.mustBeClaimed = writesRawTimers && state.stored.kind.equals("TIMERS");
    }
    resources.release();
  }

  private static FullSnapshotResources<?> resourcesOf(StreamOperatorStateContext context) throws Exception {
    try {
      return Backends.synchronous(context).savepoint().getSnapshotResources();
    } catch (UnsupportedOperationException e) {
      throw new Unsupported("its state backend does not hand out its entries: " + e.getMessage());
    }
  }

  void read(StreamOperatorStateContext context) throws Exception {
    if (Backends.readForSt(context, this::readerOf)) return;
    FullSnapshotResources<?> resources = resourcesOf(context);
    try (KeyValueStateIterator entries = resources.createKVStateIterator()) {
      List<BiConsumer<byte[], byte[]>> readers = new ArrayList<>();
      for (StateMetaInfoSnapshot meta : resources.getMetaInfoSnapshots()) readers.add(readerOf(meta));
      for (; entries.isValid(); entries.next()) {
        readers.get(entries.kvStateId()).accept(entries.key(), entries.value());
      }
    } finally {
      resources.release();
    }
  }

  /**
   * The heap backend keeps what Kryo made of a savepoint's entries, and not the bytes that it left
   * unread. So those entries are read again from the files.
   */
  void findLeftOvers(StreamOperatorStateContext context, Collection<KeyedStateHandle> handles, ClassLoader classes)
      throws Exception {
    CheckpointableKeyedStateBackend<?> backend = Backends.synchronous(context);
    if (!(backend instanceof HeapKeyedStateBackend) || registered.stream().noneMatch(this::isReadByKryo)) return;
    if (!handles.stream().allMatch(SavepointKeyedStateHandle.class::isInstance)) return;
    var key = StateSerializerProvider.fromNewRegisteredSerializer(keySerializer);
    try (var files = new FullSnapshotRestoreOperation<>(backend.getKeyGroupRange(), classes, handles, key).restore()) {
      while (files.hasNext()) findLeftOvers(files.next());
    }
  }

  private void findLeftOvers(SavepointRestoreResult file) throws Exception {
    List<StateMetaInfoSnapshot> metas = file.getStateMetaInfoSnapshots();
    List<Layout> layouts = new ArrayList<>();
    for (StateMetaInfoSnapshot meta : metas) {
      StoredState stored = StoredState.of(meta);
      layouts.add(isReadByKryo(stored) ? new Layout(stored) : null);
    }
    try (var groups = file.getRestoredKeyGroups()) {
      while (groups.hasNext()) {
        try (var entries = groups.next().getKeyGroupEntries()) {
          while (entries.hasNext()) {
            KeyGroupEntry entry = entries.next();
            Layout layout = layouts.get(entry.getKvStateId());
            progress.add(0);
            if (layout == null || layout.readValue(entry.getValue())) continue;
            states.get(StateFacts.KEYED, metas.get(entry.getKvStateId()).getName()).leftOver++;
          }
        }
      }
    }
  }

  private boolean isReadByKryo(StoredState state) {
    boolean claimed = states.get(StateFacts.KEYED, state.name).declaredKind != null;
    return claimed && !state.kind.equals("TIMERS") && state.type().contains(TypeNames.KRYO);
  }

  private BiConsumer<byte[], byte[]> readerOf(StateMetaInfoSnapshot meta) {
    if (meta.getName().contains(Claims.DIVERTED)) return (key, value) -> {};
    StoredState now = StoredState.of(meta);
    registered.add(now);
    StateFacts state = states.get(StateFacts.KEYED, now.name);
    Layout layout = state.declaredKind == null || state.refusal != null ? null : new Layout(now);
    return (key, value) -> {
      state.entries++;
      progress.add(key.length + value.length);
      if (layout == null || state.unreadable >= MAX_FAILURES) return;
      try {
        layout.read(state, key, value);
      } catch (Throwable e) {
        // Also an OutOfMemoryError, which comes of reading other bytes as a length.
        state.failedToRead(e);
      }
    };
  }

  /** How Flink lays out one kind of state as keys and values. */
  private final class Layout {
    private final String kind;
    private final TypeSerializer<?> namespace;
    private final boolean ambiguousKey;
    private TypeSerializer<?> mapKey;
    private TypeSerializer<?> element;

    Layout(StoredState state) {
      kind = state.kind;
      namespace = state.serializer(StoredState.NAMESPACE);
      ambiguousKey = namespace != null && CompositeKeySerializationUtils.isAmbiguousKeyPossible(keySerializer, namespace);
      mapKey = state.serializer("USER_KEY_SERIALIZER");
      element = state.serializer(StoredState.VALUE);
      if (kind.equals("LIST") && !state.hasElementSerializer()) {
        element = ((ListSerializer<?>) element).getElementSerializer();
      } else if (kind.equals("MAP") && mapKey == null) {
        mapKey = ((MapSerializer<?, ?>) element).getKeySerializer();
        element = ((MapSerializer<?, ?>) element).getValueSerializer();
      }
    }

    void read(StateFacts state, byte[] keyBytes, byte[] value) throws IOException {
      in.setBuffer(keyBytes);
      int keyGroup = CompositeKeySerializationUtils.readKeyGroup(keyGroupBytes, in);
      Object key = kind.equals("TIMERS") ? ((Keyed<?>) element.deserialize(in)).getKey() : readKey();
      if (KeyGroupRangeAssignment.assignToKeyGroup(key, maxParallelism) != keyGroup) state.misplaced++;
      boolean leftOver = in.available() > 0;
      if (!kind.equals("TIMERS")) leftOver |= !readValue(value);
      if (leftOver) state.leftOver++;
    }

    private Object readKey() throws IOException {
      Object key = CompositeKeySerializationUtils.readKey(keySerializer, in, ambiguousKey);
      CompositeKeySerializationUtils.readNamespace(namespace, in, ambiguousKey);
      if (mapKey != null) mapKey.deserialize(in);
      return key;
    }

    /** Whether it was read exactly. A map's value may be null, and a list has commas. */
    boolean readValue(byte[] value) throws IOException {
      in.setBuffer(value);
      if (mapKey != null && in.readBoolean()) return true;
      boolean exact = true;
      if (!kind.equals("LIST") || value.length > 0) element.deserialize(in);
      while (kind.equals("LIST") && in.available() > 0) {
        exact &= in.readByte() == ',';
        if (in.available() > 0) element.deserialize(in);
      }
      return exact && in.available() == 0;
    }
  }
}
