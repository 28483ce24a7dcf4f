package flinklet.rehearsal;

import flinklet.bridge.Channel;
import flinklet.bridge.Failures;
import flinklet.snapshot.Header;
import flinklet.snapshot.Progress;
import flinklet.snapshot.StandIns;
import flinklet.snapshot.StoredState;
import flinklet.snapshot.TypeNames;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.TaskInfoImpl;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSchemaCompatibility;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.OperatorStateHandle;
import org.apache.flink.runtime.state.memory.ByteStreamStateHandle;
import org.apache.flink.streaming.api.graph.StreamConfig;
import org.apache.flink.streaming.api.operators.CoordinatedOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;

/**
 * Restores one operator, subtask by subtask. Flink stops at the first fault, so a subtask that fails
 * is tried again in a way that gets further:
 * 1. A state that Flink refused is diverted to an empty one.
 * 2. Classes that the snapshot names and the job lacks get stand-ins.
 * 3. It starts without state, which still shows what it declares.
 */
final class OperatorRehearsal {
  private final Job job;
  private final StreamConfig config;
  private final Assignment assignment;
  private final Channel channel;
  private final Progress progress;
  private final StateFacts.Table states = new StateFacts.Table();
  private final Map<String, Object> facts = new HashMap<>();
  private final List<Map<String, Object>> failures = new ArrayList<>();
  private final Set<String> missingClasses = new HashSet<>();
  private ClassLoader classes;
  private boolean withoutState;

  OperatorRehearsal(Job job, String operatorId, Assignment assignment, Channel channel) {
    this.job = job;
    this.config = job.operator(operatorId);
    this.assignment = assignment;
    this.channel = channel;
    progress = new Progress(channel);
    classes = job.userCode;
  }

  Map<String, Object> run() {
    Thread.currentThread().setContextClassLoader(classes);
    try {
      readHeaders();
    } catch (Throwable e) {
      fail("restore", e);
      withoutState = true;
    }
    int done = 0;
    while (done < assignment.parallelism && rehearse(done)) done++;
    facts.put("finished", done == assignment.parallelism);
    try {
      readCoordinator();
    } catch (Throwable e) {
      fail("create", e);
    }
    facts.put("states", states.toJson());
    facts.put("failures", failures);
    return facts;
  }

  /** Whether there is more to learn from the next subtask. */
  private boolean rehearse(int index) {
    var info = new TaskInfoImpl(config.getOperatorName(), assignment.maxParallelism, index, assignment.parallelism, 0);
    while (true) {
      Subtask subtask =
          new Subtask(job, config, states, classes, step -> channel.send(Map.of("type", "step", "step", step, "subtask", index)));
      Throwable failure = null;
      try {
        subtask.run(info, withoutState ? null : assignment.of(config.getOperatorID(), index), progress);
      } catch (Throwable e) {
        failure = e;
      }
      if (subtask.treatment != null) facts.put("treatment", subtask.treatment.name());
      if (subtask.windowTime != null) facts.put("windowTime", subtask.windowTime);
      if (subtask.claims != null && subtask.claims.refused) continue;
      subtask.counts.forEach((state, count) -> state.entries += count);
      if (subtask.openFailure != null) {
        if (failures.stream().noneMatch(told -> told.get("step").equals("open"))) fail("open", subtask.openFailure);
        if (failure == null) return !withoutState && states.all().stream().anyMatch(state -> state.declaredKind != null);
      }
      if (failure == null) {
        facts.put("declaredAll", true);
        if (withoutState) compare(subtask);
        return !withoutState;
      }
      boolean inRestore = subtask.step.equals("restore");
      // The first is the one that Flink reports; a stand-in may cause those that follow.
      if (!inRestore || failures.isEmpty()) fail(subtask.step, failure);
      if (!inRestore || withoutState) return false;
      if (classes == job.userCode && !missingClasses.isEmpty()) classes = new StandIns(classes, missingClasses::contains);
      else withoutState = true;
    }
  }

  private void fail(String step, Throwable failure) {
    failures.add(Map.of("step", step, "failure", Failures.toJson(failure)));
  }

  private void readHeaders() throws IOException {
    for (OperatorSubtaskState subtask : assignment.old.getStates()) {
      for (OperatorStateHandle handle : subtask.getManagedOperatorState()) {
        note(StateFacts.OPERATOR, Header.of(handle, classes));
      }
      for (KeyedStateHandle handle : subtask.getManagedKeyedState()) {
        Header header = Header.of(handle, classes);
        if (header == null) continue;
        note(StateFacts.KEYED, header);
        if (!facts.containsKey("key")) noteKey(header);
      }
    }
  }

  private void note(String scope, Header header) {
    for (StoredState stored : header.states) {
      states.get(scope, stored.name).stored = stored;
      missingClasses.addAll(stored.missingClasses);
    }
  }

  private void noteKey(Header header) {
    TypeSerializer<?> serializer = config.getStateKeySerializer(classes);
    if (serializer == null) return;
    TypeSerializerSnapshot<?> old = header.key(new StandIns(classes, any -> true));
    TypeSerializerSnapshot<?> now = serializer.snapshotConfiguration();
    var verdict = old == null ? null : compatibility(old, now);
    boolean compatible = verdict != null && !verdict.isIncompatible() && !verdict.isCompatibleAfterMigration();
    facts.put("key", Map.of("stored", TypeNames.of(old), "declared", TypeNames.of(now), "compatible", compatible));
  }

  /** Only the backends know whether they can switch TTL on or off. */
  private void compare(Subtask subtask) {
    Map.of(StateFacts.KEYED, subtask.keyedStates, StateFacts.OPERATOR, subtask.operatorStates)
        .forEach(
            (scope, registered) -> {
              for (StoredState now : registered) {
                StateFacts state = states.get(scope, now.name);
                StoredState old = state.stored;
                if (old == null || old.meta == null) continue;
                if (old.type().contains(TypeNames.TTL) != now.type().contains(TypeNames.TTL)) continue;
                state.incompatible = !old.kind.equals(now.kind) || anyIncompatible(old, now);
              }
            });
  }

  private static boolean anyIncompatible(StoredState old, StoredState now) {
    return now.meta.getSerializerSnapshotsImmutable().entrySet().stream()
        .anyMatch(
            role -> {
              TypeSerializerSnapshot<?> before = old.meta.getTypeSerializerSnapshot(role.getKey());
              return before != null && compatibility(before, role.getValue()).isIncompatible();
            });
  }

  @SuppressWarnings("unchecked")
  private static <T> TypeSerializerSchemaCompatibility<T> compatibility(TypeSerializerSnapshot<?> old, TypeSerializerSnapshot<T> now) {
    try {
      return now.resolveSchemaCompatibility((TypeSerializerSnapshot<T>) old);
    } catch (RuntimeException e) {
      return TypeSerializerSchemaCompatibility.incompatible();
    }
  }

  private void readCoordinator() throws Exception {
    ByteStreamStateHandle state = assignment.old.getCoordinatorState();
    if (state == null || state.getData().length == 0) return;
    StreamOperatorFactory<?> factory = config.getStreamOperatorFactory(job.userCode);
    Connector connector = Connector.inPlaceOf(factory, states);
    if (connector != null && connector.readCoordinator(state.getData())) return;
    facts.put("coordinator", factory instanceof CoordinatedOperatorFactory ? "unread" : "gone");
  }
}
