package flinklet.snapshot;

import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.memory.DataInputViewStreamWrapper;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.state.CompressibleFSDataInputStream;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.OperatorBackendSerializationProxy;
import org.apache.flink.runtime.state.OperatorStateHandle;

/** An operator's named states with their entries and bytes, counted without the job. */
public final class Contents {
  private final ClassLoader userCode;
  private final Progress progress;
  private final Map<List<String>, Tally> tallies = new LinkedHashMap<>();

  /** Of one named state, over all subtasks. */
  static final class Tally {
    final StoredState state;
    long entries;
    long bytes;
    /** False if some of its entries could not be told apart. */
    boolean complete = true;

    Tally(StoredState state) {
      this.state = state;
    }
  }

  public Contents(ClassLoader userCode, Progress progress) {
    this.userCode = userCode;
    this.progress = progress;
  }

  public static ClassLoader classesIn(List<String> jars) throws IOException {
    List<URL> urls = new ArrayList<>();
    for (String jar : jars) urls.add(new File(jar).toURI().toURL());
    return new URLClassLoader(urls.toArray(new URL[0]), Contents.class.getClassLoader());
  }

  public List<Map<String, Object>> of(OperatorState operator) throws Exception {
    for (OperatorSubtaskState subtask : operator.getStates()) {
      for (KeyedStateHandle handle : subtask.getManagedKeyedState()) {
        Header header = Header.of(handle, userCode);
        if (header == null) continue;
        List<Tally> inOrder = new ArrayList<>();
        for (StoredState state : header.states) inOrder.add(tally("keyed", state));
        new KeyedContents(header, inOrder, userCode, progress).count(handle);
      }
      for (OperatorStateHandle handle : subtask.getManagedOperatorState()) count(handle);
    }
    List<Map<String, Object>> json = new ArrayList<>();
    tallies.forEach(
        (key, tally) -> {
          Map<String, Object> state = tally.state.toJson();
          state.put("scope", key.get(0));
          state.put("name", key.get(1));
          state.put("entries", tally.complete ? tally.entries : null);
          state.put("size", tally.complete ? tally.bytes : null);
          json.add(state);
        });
    return json;
  }

  private Tally tally(String scope, StoredState state) {
    return tallies.computeIfAbsent(List.of(scope, state.name), key -> new Tally(state));
  }

  /** `_metadata` has the offset of each item of a list, and of each broadcast map. */
  private void count(OperatorStateHandle handle) throws IOException {
    Header header = Header.of(handle, userCode);
    Map<String, OperatorStateHandle.StateMetaInfo> named = handle.getStateNameToPartitionOffsets();
    TreeSet<Long> bounds = new TreeSet<>(List.of(handle.getStateSize()));
    named.values().forEach(state -> Arrays.stream(state.getOffsets()).forEach(bounds::add));
    for (StoredState state : header.states) {
      Tally tally = tally("operator", state);
      long[] offsets = named.get(state.name).getOffsets();
      for (long offset : offsets) {
        Long next = bounds.higher(offset);
        if (next != null) tally.bytes += next - offset;
      }
      // Every subtask has a copy of a broadcast map.
      if (state.kind.equals("BROADCAST")) tally.entries = Math.max(tally.entries, sizeOfMap(handle, header, offsets[0]));
      else tally.entries += offsets.length;
    }
  }

  private int sizeOfMap(OperatorStateHandle handle, Header header, long offset) throws IOException {
    try (FSDataInputStream file = handle.openInputStream()) {
      if (header.compressed) {
        // The compressed stream begins where the header ends.
        new OperatorBackendSerializationProxy(new StandIns(userCode, any -> true))
            .read(new DataInputViewStreamWrapper(file));
      }
      FSDataInputStream entries = new CompressibleFSDataInputStream(file, header.compression());
      entries.seek(offset);
      return new DataInputStream(entries).readInt();
    }
  }
}
