package flinklet.rehearsal;

import flinklet.snapshot.Unsupported;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** Flink's interfaces, answered by method name, so that one source serves both releases. */
final class Fakes {
  private Fakes() {}

  /** Its getters give the answers, or what a setter was given. Other calls without a result do nothing. */
  static <T> T of(Class<T> type, Map<String, ?> given) {
    Map<String, Object> answers = new HashMap<>(given);
    InvocationHandler handler =
        (proxy, method, args) -> {
          String name = method.getName();
          if (method.getDeclaringClass() == Object.class) return method.invoke(type, args);
          if (name.startsWith("set") && args.length == 1) answers.put("g" + name.substring(1), args[0]);
          if (answers.containsKey(name) || method.getReturnType() == void.class) return answers.get(name);
          throw new Unsupported("it calls " + type.getSimpleName() + "." + name + ", which needs a cluster");
        };
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }

  /** Has the public interfaces of `target`, and gives every call to `handler`. */
  static Object around(Object target, InvocationHandler handler) {
    Set<Class<?>> interfaces = new LinkedHashSet<>();
    for (Class<?> type = target.getClass(); type != null; type = type.getSuperclass()) {
      for (Class<?> one : type.getInterfaces()) {
        if (Modifier.isPublic(one.getModifiers())) interfaces.add(one);
      }
    }
    ClassLoader loader = target.getClass().getClassLoader();
    return Proxy.newProxyInstance(loader, interfaces.toArray(new Class<?>[0]), handler);
  }

  static Object call(Object target, Method method, Object[] args) throws Throwable {
    try {
      return method.invoke(target, args);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }
}
