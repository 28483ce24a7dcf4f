package flinklet.runner;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.api.common.state.BroadcastState;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.util.StateMigrationException;

/** The state of a whole subtask. The worker gets it all at its start, and gives it all for each snapshot. */
final class OperatorStates {
  /** Of all that the runner stores: keys, values, timers and splits. */
  static final int FORMAT = 1;

  /** Holds the format, the types of the keyed states, and the worker's own notes. */
  private static final String MARKS = "_flinklet";
  private static final String TYPE_OF = "type of ";

  private final StateInitializationContext context;
  private final OperatorStateStore store;
  private BroadcastState<String, String> marks;

  OperatorStates(Graph.Node node, StateInitializationContext context) throws Exception {
    this.context = context;
    store = context.getOperatorStateStore();
    for (Graph.State state : node.states) {
      if (state.kind.equals("SPLIT_DISTRIBUTE")) list(state.name);
      if (state.kind.equals("BROADCAST")) broadcast(state.name);
    }
    if (!node.marked && !store.getRegisteredBroadcastStateNames().contains(MARKS)) return;
    marks = store.getBroadcastState(new MapStateDescriptor<>(MARKS, StringSerializer.INSTANCE, StringSerializer.INSTANCE));
    mark("format", String.valueOf(FORMAT), "The state has the format %s, and this jar reads %s.");
    for (Graph.State state : node.states) {
      if (state.type == null) continue;
      mark(TYPE_OF + state.name, state.type, "The window's state is %s state, and cannot be used as %s state.");
    }
  }

  private void mark(String name, String value, String refusal) throws Exception {
    String stored = marks.get(name);
    if (stored != null && !stored.equals(value)) {
      throw new StateMigrationException(String.format(refusal, stored, value));
    }
    marks.put(name, value);
  }

  Map<String, Object> restored() throws Exception {
    Map<String, List<byte[]>> lists = new HashMap<>();
    for (String name : List.copyOf(store.getRegisteredStateNames())) {
      lists.put(name, new ArrayList<>());
      list(name).get().forEach(lists.get(name)::add);
    }
    Map<String, Object> broadcasts = new HashMap<>();
    for (String name : List.copyOf(store.getRegisteredBroadcastStateNames())) {
      if (name.equals(MARKS)) continue;
      Map<Integer, byte[]> ordered = new TreeMap<>();
      broadcast(name).entries().forEach(entry -> ordered.put(entry.getKey(), entry.getValue()));
      broadcasts.put(name, ordered.values());
    }
    Map<String, Object> restored = new HashMap<>(Map.of("lists", lists, "broadcasts", broadcasts));
    restored.put("notes", marks == null ? null : marks.get("notes"));
    context.getRestoredCheckpointId().ifPresent(id -> restored.put("checkpointId", id));
    return restored;
  }

  /** Takes a `MemberSnapshot` of protocol.ts. */
  void update(Map<String, Object> snapshot) throws Exception {
    Map<String, List<byte[]>> lists = Translator.untyped(snapshot.get("lists"));
    for (String name : List.copyOf(store.getRegisteredStateNames())) list(name).clear();
    for (Map.Entry<String, List<byte[]>> named : lists.entrySet()) list(named.getKey()).update(named.getValue());
    Map<String, List<byte[]>> broadcasts = Translator.untyped(snapshot.get("broadcasts"));
    for (Map.Entry<String, List<byte[]>> named : broadcasts.entrySet()) {
      BroadcastState<Integer, byte[]> state = broadcast(named.getKey());
      state.clear();
      for (int index = 0; index < named.getValue().size(); index++) state.put(index, named.getValue().get(index));
    }
    if (marks != null) marks.put("notes", (String) snapshot.get("notes"));
  }

  private ListState<byte[]> list(String name) throws Exception {
    return store.getListState(new ListStateDescriptor<>(name, BytePrimitiveArraySerializer.INSTANCE));
  }

  /** Its entries by their place, since they keep their order. */
  private BroadcastState<Integer, byte[]> broadcast(String name) throws Exception {
    return store.getBroadcastState(new MapStateDescriptor<>(name, IntSerializer.INSTANCE, BytePrimitiveArraySerializer.INSTANCE));
  }
}
