package flinklet.rehearsal;

import flinklet.snapshot.Reflect;
import flinklet.snapshot.StoredState;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.state.BackendWritableBroadcastState;
import org.apache.flink.runtime.state.OperatorStateBackend;
import org.apache.flink.runtime.state.PartitionableListState;
import org.apache.flink.util.InstantiationUtil;

/**
 * A subtask's list, union and broadcast states. The restore has read them with their old
 * serializers; the new ones write them at the next checkpoint, and must read that again.
 */
final class OperatorEntries {
  private final StateFacts.Table states;
  private final Map<String, PartitionableListState<Object>> lists;
  private final Map<String, BackendWritableBroadcastState<Object, Object>> maps;

  OperatorEntries(StateFacts.Table states, OperatorStateBackend backend) {
    this.states = states;
    lists = Reflect.get(backend, "registeredOperatorStates");
    maps = Reflect.get(backend, "registeredBroadcastStates");
  }

  /** Before the operator can change them. Returns the counts by state. */
  Map<StateFacts, Long> count() throws Exception {
    Map<StateFacts, Long> counts = new HashMap<>();
    for (String name : lists.keySet()) counts.put(facts(name), sizeOf(lists.get(name).get()));
    for (String name : maps.keySet()) counts.put(facts(name), sizeOf(maps.get(name).immutableEntries()));
    return counts;
  }

  /** Returns the states as they are registered now. */
  List<StoredState> read() throws Exception {
    List<StoredState> registered = new ArrayList<>();
    for (String name : lists.keySet()) {
      if (!isClaimed(name)) continue;
      var meta = lists.get(name).getStateMetaInfo();
      registered.add(StoredState.of(meta.snapshot()));
      for (Object item : lists.get(name).get()) copy(name, item, meta.getPartitionStateSerializer());
    }
    for (String name : maps.keySet()) {
      if (!isClaimed(name)) continue;
      var meta = maps.get(name).getStateMetaInfo();
      registered.add(StoredState.of(meta.snapshot()));
      for (Map.Entry<Object, Object> entry : maps.get(name).immutableEntries()) {
        copy(name, entry.getKey(), meta.getKeySerializer());
        copy(name, entry.getValue(), meta.getValueSerializer());
      }
    }
    return registered;
  }

  private void copy(String name, Object item, TypeSerializer<Object> serializer) {
    try {
      byte[] bytes = InstantiationUtil.serializeToByteArray(serializer, item);
      InstantiationUtil.deserializeFromByteArray(serializer, bytes);
    } catch (IOException | RuntimeException | LinkageError e) {
      facts(name).failedToRead(e);
    }
  }

  private boolean isClaimed(String name) {
    return !name.startsWith(Claims.DIVERTED) && facts(name).declaredKind != null && facts(name).refusal == null;
  }

  private StateFacts facts(String name) {
    return states.get(StateFacts.OPERATOR, name);
  }

  private static long sizeOf(Iterable<?> items) {
    return items.spliterator().getExactSizeIfKnown();
  }
}
