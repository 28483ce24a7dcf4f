package flinklet.snapshot;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.flink.api.common.typeutils.CompositeTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.api.java.typeutils.runtime.PojoSerializerSnapshot;
import org.apache.flink.api.java.typeutils.runtime.kryo.KryoSerializerSnapshot;
import org.apache.flink.util.LinkedOptionalMap;

/** The type behind a serializer, as in `Map<String, shop.Order {amount: Long}>`. */
public final class TypeNames {
  public static final String TTL = " with TTL";
  public static final String KRYO = " (Kryo)";

  private TypeNames() {}

  public static String of(TypeSerializerSnapshot<?> snapshot) {
    if (snapshot == null) return "?";
    if (snapshot instanceof PojoSerializerSnapshot) return pojo(Reflect.get(snapshot, "snapshotData"));
    if (snapshot instanceof KryoSerializerSnapshot) {
      return Reflect.<Class<?>>get(Reflect.get(snapshot, "snapshotData"), "typeClass").getName() + KRYO;
    }
    String name = plainName(snapshot.getClass());
    List<String> parts = new ArrayList<>();
    if (snapshot instanceof CompositeTypeSerializerSnapshot) {
      CompositeTypeSerializerSnapshot<?, ?> composite = (CompositeTypeSerializerSnapshot<?, ?>) snapshot;
      for (TypeSerializerSnapshot<?> part : composite.getNestedSerializerSnapshots()) parts.add(of(part));
      // The first part is the time of the last access.
      if (name.equals("Ttl")) return parts.get(1) + TTL;
    } else {
      parts.addAll(typesNamedBy(snapshot));
    }
    return parts.isEmpty() ? name : name + "<" + String.join(", ", parts) + ">";
  }

  private static String pojo(Object data) {
    List<String> fields = new ArrayList<>();
    Reflect.<LinkedOptionalMap<Field, TypeSerializerSnapshot<?>>>get(data, "fieldSerializerSnapshots")
        .forEach((name, field, snapshot) -> fields.add(name + ": " + of(snapshot)));
    return Reflect.<Class<?>>get(data, "pojoClass").getName() + " {" + String.join(", ", fields) + "}";
  }

  /** The class of an enum or an Avro record, or the columns of a row. */
  private static List<String> typesNamedBy(Object snapshot) {
    List<String> names = new ArrayList<>();
    if (!snapshot.getClass().getName().startsWith("org.apache.flink.")) return names;
    for (Field field : snapshot.getClass().getDeclaredFields()) {
      if (Modifier.isStatic(field.getModifiers())) continue;
      Object value = Reflect.get(snapshot, field.getName());
      if (value instanceof Class) names.add(((Class<?>) value).getName());
      if (value != null && Reflect.isA(field.getType().getComponentType(), "LogicalType")) {
        names.addAll(Arrays.stream((Object[]) value).map(Object::toString).collect(Collectors.toList()));
      }
    }
    return names;
  }

  /** `Long`, from `LongSerializer$LongSerializerSnapshot`. A user's serializer keeps its name. */
  private static String plainName(Class<?> snapshot) {
    if (!snapshot.getName().startsWith("org.apache.flink.")) {
      return snapshot.getName().replaceFirst("\\$?Snapshot$", "");
    }
    String name = "";
    for (String part : snapshot.getName().replaceFirst(".*\\.", "").split("\\$")) {
      String bare = part.replaceFirst("(Serializer)?(Config)?(Snapshot)?$", "");
      if (!bare.isEmpty()) name = bare;
    }
    return name.replaceFirst("PrimitiveArray$", "[]");
  }
}
