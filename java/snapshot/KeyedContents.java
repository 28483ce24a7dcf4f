package flinklet.snapshot;

import flinklet.bridge.Channel;
import flinklet.snapshot.Contents.Tally;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.input.CountingInputStream;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.memory.DataInputViewStreamWrapper;
import org.apache.flink.runtime.state.FullSnapshotUtil;
import org.apache.flink.runtime.state.IncrementalKeyedStateHandle.HandleAndLocalPath;
import org.apache.flink.runtime.state.IncrementalRemoteKeyedStateHandle;
import org.apache.flink.runtime.state.KeyGroupsSavepointStateHandle;
import org.apache.flink.runtime.state.KeyGroupsStateHandle;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.util.FileUtils;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksIterator;

/** Counts the entries of one keyed handle, in each of the three layouts. */
final class KeyedContents {
  private final Header header;
  /** In the order of the header, by which the entries name their state. */
  private final List<Tally> tallies;
  private final ClassLoader userCode;
  private final Progress progress;

  KeyedContents(Header header, List<Tally> tallies, ClassLoader userCode, Progress progress) {
    this.header = header;
    this.tallies = tallies;
    this.userCode = userCode;
    this.progress = progress;
  }

  void count(KeyedStateHandle handle) throws Exception {
    if (handle instanceof IncrementalRemoteKeyedStateHandle) countDatabase((IncrementalRemoteKeyedStateHandle) handle);
    else if (handle instanceof KeyGroupsStateHandle) countKeyGroups((KeyGroupsStateHandle) handle);
    // A changelog holds changes, which only the job's functions can add up.
    else tallies.forEach(tally -> tally.complete = false);
  }

  private void countKeyGroups(KeyGroupsStateHandle handle) throws IOException {
    HeapReader heap = handle instanceof KeyGroupsSavepointStateHandle ? null : new HeapReader();
    try (FSDataInputStream file = handle.openInputStream()) {
      for (Tuple2<Integer, Long> group : handle.getGroupRangeOffsets()) {
        if (group.f1 == 0) continue;
        // The heap's layout repeats the key group's number.
        file.seek(heap == null ? group.f1 : group.f1 + Integer.BYTES);
        try (InputStream entries = header.compression().decorateWithCompression(file)) {
          CountingInputStream counted = new CountingInputStream(new BufferedInputStream(entries));
          if (heap == null) countCanonical(new DataInputViewStreamWrapper(counted));
          else heap.count(counted);
        }
      }
    }
  }

  /** Keys and values have lengths, and a key's first bit says that another state follows. */
  private void countCanonical(DataInputViewStreamWrapper in) throws IOException {
    for (int state = in.readUnsignedShort(); state != FullSnapshotUtil.END_OF_KEY_GROUP_MARK; ) {
      byte[] key = in.readNBytes(in.readInt());
      int valueBytes = in.readInt();
      in.skipBytesToRead(valueBytes);
      add(tallies.get(state), 1, key.length + valueBytes);
      if (FullSnapshotUtil.hasMetaDataFollowsFlag(key)) state = in.readUnsignedShort();
    }
  }

  /** RocksDB also reads ForSt's files. */
  private void countDatabase(IncrementalRemoteKeyedStateHandle handle) throws Exception {
    Path folder = Files.createTempDirectory(Channel.SCRATCH.toPath(), "database");
    List<HandleAndLocalPath> files = new ArrayList<>(handle.getSharedState());
    files.addAll(handle.getPrivateState());
    for (HandleAndLocalPath file : files) {
      try (InputStream in = file.getHandle().openInputStream()) {
        Files.copy(in, folder.resolve(Path.of(file.getLocalPath()).getFileName()));
      }
      progress.add(0);
    }
    RocksDB.loadLibrary();
    List<ColumnFamilyHandle> families = new ArrayList<>();
    try (DBOptions options = new DBOptions();
        ColumnFamilyOptions lists = new ColumnFamilyOptions().setMergeOperatorName("stringappendtest");
        RocksDB database = RocksDB.openReadOnly(options, folder.toString(), descriptors(lists), families)) {
      for (int state = 0; state < tallies.size(); state++) {
        try (RocksIterator entries = database.newIterator(families.get(state + 1))) {
          for (entries.seekToFirst(); entries.isValid(); entries.next()) {
            add(tallies.get(state), 1, entries.key().length + entries.value().length);
          }
          entries.status();
        }
      }
      families.forEach(ColumnFamilyHandle::close);
    } finally {
      FileUtils.deleteDirectory(folder.toFile());
    }
  }

  private List<ColumnFamilyDescriptor> descriptors(ColumnFamilyOptions options) {
    List<ColumnFamilyDescriptor> descriptors = new ArrayList<>();
    descriptors.add(new ColumnFamilyDescriptor(RocksDB.DEFAULT_COLUMN_FAMILY, options));
    for (Tally tally : tallies) {
      descriptors.add(new ColumnFamilyDescriptor(tally.state.name.getBytes(StandardCharsets.UTF_8), options));
    }
    return descriptors;
  }

  private void add(Tally tally, long entries, long bytes) {
    tally.entries += entries;
    tally.bytes += bytes;
    progress.add(bytes);
  }

  /** The heap's layout has no lengths, so an entry is passed only by its serializers. */
  private final class HeapReader {
    /** For each state, the serializers of an entry's parts. Null where one is missing. */
    private final List<List<TypeSerializer<?>>> parts = new ArrayList<>();

    HeapReader() {
      StandIns keyClasses = new StandIns(userCode, any -> true);
      TypeSerializerSnapshot<?> key = header.key(keyClasses);
      for (StoredState state : header.states) {
        try {
          TypeSerializer<?> value = serializer(state.meta.getTypeSerializerSnapshot(StoredState.VALUE), state.missingClasses);
          TypeSerializerSnapshot<?> namespace = state.meta.getTypeSerializerSnapshot(StoredState.NAMESPACE);
          parts.add(
              namespace == null
                  ? List.of(value)
                  : List.of(serializer(namespace, state.missingClasses), serializer(key, keyClasses.made), value));
        } catch (RuntimeException e) {
          parts.add(null);
        }
      }
    }

    /** A POJO's serializer skips the fields that its stand-in lacks. Kryo would misread. */
    private TypeSerializer<?> serializer(TypeSerializerSnapshot<?> snapshot, List<String> missingClasses) {
      if (!missingClasses.isEmpty() && TypeNames.of(snapshot).contains(TypeNames.KRYO)) {
        throw new Unsupported("Kryo needs " + missingClasses);
      }
      return snapshot.restoreSerializer();
    }

    void count(CountingInputStream counted) throws IOException {
      DataInputViewStreamWrapper in = new DataInputViewStreamWrapper(counted);
      List<Tally> unread = new ArrayList<>(tallies);
      while (!unread.isEmpty()) {
        int state = in.readShort();
        if (!countEntries(tallies.get(state), parts.get(state), in, counted)) break;
        unread.remove(tallies.get(state));
      }
      unread.forEach(tally -> tally.complete = false);
    }

    private boolean countEntries(
        Tally tally, List<TypeSerializer<?>> serializers, DataInputViewStreamWrapper in, CountingInputStream counted)
        throws IOException {
      for (int left = in.readInt(); left > 0; left--) {
        if (serializers == null) return false;
        counted.resetByteCount();
        Object value = null;
        try {
          for (TypeSerializer<?> part : serializers) value = part.deserialize(in);
        } catch (RuntimeException e) {
          // Such as Kryo's, for an object of a class that only the job has.
          return false;
        }
        add(tally, tally.state.kind.equals("MAP") ? ((Map<?, ?>) value).size() : 1, counted.getByteCount());
      }
      return true;
    }
  }
}
