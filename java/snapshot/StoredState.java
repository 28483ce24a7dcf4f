package flinklet.snapshot;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.runtime.state.metainfo.StateMetaInfoSnapshot;

/** One named state, as the header of a state file describes it. */
public final class StoredState {
  public static final String VALUE = "VALUE_SERIALIZER";
  public static final String NAMESPACE = "NAMESPACE_SERIALIZER";

  public final String name;
  /** VALUE, LIST, MAP, TIMERS and so on; for operator state, how it is dealt out. */
  public final String kind;
  /** Null if Flink cannot read it, even with stand-ins. */
  public final StateMetaInfoSnapshot meta;
  public final List<String> missingClasses;

  public StoredState(String name, String kind, StateMetaInfoSnapshot meta, List<String> missing) {
    this.name = name;
    this.kind = kind;
    this.meta = meta;
    this.missingClasses = missing;
  }

  public static StoredState of(StateMetaInfoSnapshot meta) {
    String kind = meta.getOptionsImmutable().values().stream().findFirst().orElse("TIMERS");
    return new StoredState(meta.getName(), kind, meta, List.of());
  }

  public String type() {
    if (meta == null) return missingClasses.isEmpty() ? null : String.join(", ", missingClasses);
    String value = TypeNames.of(meta.getTypeSerializerSnapshot(VALUE));
    for (String role : List.of("KEY_SERIALIZER", "USER_KEY_SERIALIZER")) {
      TypeSerializerSnapshot<?> key = meta.getTypeSerializerSnapshot(role);
      if (key != null) return "Map<" + TypeNames.of(key) + ", " + value + ">";
    }
    return hasElementSerializer() ? "List<" + value + ">" : value;
  }

  /** The one that is registered, else the one that wrote it. Null if the state has no such part. */
  public TypeSerializer<?> serializer(String role) {
    if (meta.getTypeSerializer(role) != null) return meta.getTypeSerializer(role);
    TypeSerializerSnapshot<?> snapshot = meta.getTypeSerializerSnapshot(role);
    return snapshot == null ? null : snapshot.restoreSerializer();
  }

  /** Whether this is a list whose serializer is that of one element. */
  public boolean hasElementSerializer() {
    String family = meta.getBackendStateType().name();
    return family.equals("OPERATOR") || (family.equals("KEY_VALUE_V2") && kind.equals("LIST"));
  }

  public Map<String, Object> toJson() {
    Map<String, Object> json = new HashMap<>();
    json.put("kind", kind);
    json.put("type", type());
    json.put("missingClasses", missingClasses);
    json.put("unreadable", meta == null);
    return json;
  }
}
