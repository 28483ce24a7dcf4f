package flinklet.snapshot;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;

/** Reaches what Flink keeps private. A member that is not there makes the work `Unsupported`. */
public final class Reflect {
  private Reflect() {}

  @SuppressWarnings("unchecked")
  public static <T> T get(Object owner, String name) {
    try {
      return (T) field(owner, name).get(owner);
    } catch (IllegalAccessException e) {
      throw new Unsupported(e.getMessage());
    }
  }

  public static void set(Object owner, String name, Object value) {
    try {
      field(owner, name).set(owner, value);
    } catch (IllegalAccessException e) {
      throw new Unsupported(e.getMessage());
    }
  }

  /** By the one constructor of that class which takes so many arguments. */
  @SuppressWarnings("unchecked")
  public static <T> T construct(String className, Object... args) {
    try {
      for (Constructor<?> constructor : Class.forName(className).getDeclaredConstructors()) {
        if (constructor.getParameterCount() != args.length) continue;
        constructor.setAccessible(true);
        return (T) constructor.newInstance(args);
      }
    } catch (ReflectiveOperationException | IllegalArgumentException e) {
      throw new Unsupported("this Flink's " + className + " cannot be made: " + e);
    }
    throw new Unsupported("this Flink's " + className + " has other constructors");
  }

  /** By simple name, since the releases keep the same types in different packages. */
  public static boolean isA(Class<?> type, String simpleName) {
    if (type == null) return false;
    if (type.getName().startsWith("org.apache.flink.") && type.getName().endsWith("." + simpleName)) {
      return true;
    }
    for (Class<?> implemented : type.getInterfaces()) if (isA(implemented, simpleName)) return true;
    return isA(type.getSuperclass(), simpleName);
  }

  /** Flink's own field, though a user's subclass may have another of that name. */
  private static Field field(Object owner, String name) {
    for (Class<?> type = owner.getClass(); type != null; type = type.getSuperclass()) {
      if (!type.getName().startsWith("org.apache.flink.")) continue;
      for (Field field : type.getDeclaredFields()) {
        if (!field.getName().equals(name)) continue;
        field.setAccessible(true);
        return field;
      }
    }
    throw new Unsupported("this Flink's " + owner.getClass().getName() + " has no field " + name);
  }
}
