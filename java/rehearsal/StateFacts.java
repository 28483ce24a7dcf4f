package flinklet.rehearsal;

import flinklet.bridge.Failures;
import flinklet.snapshot.StoredState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What became of one named state, over all subtasks. */
final class StateFacts {
  static final String KEYED = "keyed";
  static final String OPERATOR = "operator";
  static final String COORDINATOR = "coordinator";

  final String scope;
  final String name;
  /** Null if the snapshot's headers do not list it. */
  StoredState stored;
  /** Null unless the new job asked for it. */
  String declaredKind;
  String declaredType;
  /** Why Flink refused what the new job asked for. */
  Throwable refusal;
  /** The serializers themselves say so, where the restore did not get far enough to ask them. */
  boolean incompatible;
  /** Its bytes are handed on unread. */
  boolean opaque;
  /** Flink's own bookkeeping, which the job has no part in. */
  boolean flinks;
  /** Unless the job claims it, the next checkpoint fails. */
  boolean mustBeClaimed;
  long entries;
  long unreadable;
  Throwable firstUnreadable;
  /** Entries that their serializer did not read to the end. */
  long leftOver;
  /** Entries whose key now belongs to another key group. */
  long misplaced;

  private StateFacts(String scope, String name) {
    this.scope = scope;
    this.name = name;
  }

  void failedToRead(Throwable failure) {
    if (unreadable++ == 0) firstUnreadable = failure;
  }

  private Map<String, Object> toJson() {
    Map<String, Object> json = new HashMap<>();
    json.put("scope", scope);
    json.put("name", name);
    if (stored != null) json.put("stored", stored.toJson());
    if (declaredKind != null) json.put("declared", Map.of("kind", declaredKind, "type", declaredType));
    if (refusal != null) json.put("refusal", Failures.toJson(refusal));
    if (firstUnreadable != null) json.put("firstUnreadable", Failures.toJson(firstUnreadable));
    json.put("incompatible", incompatible);
    json.put("opaque", opaque);
    json.put("mustBeClaimed", mustBeClaimed);
    json.put("entries", entries);
    json.put("unreadable", unreadable);
    json.put("leftOver", leftOver);
    json.put("misplaced", misplaced);
    return json;
  }

  /** The states of one operator. */
  static final class Table {
    private final Map<List<String>, StateFacts> states = new LinkedHashMap<>();

    StateFacts get(String scope, String name) {
      return states.computeIfAbsent(List.of(scope, name), key -> new StateFacts(scope, name));
    }

    List<StateFacts> all() {
      return new ArrayList<>(states.values());
    }

    List<Map<String, Object>> toJson() {
      List<Map<String, Object>> json = new ArrayList<>();
      for (StateFacts state : states.values()) {
        if (!state.flinks) json.add(state.toJson());
      }
      return json;
    }
  }
}
