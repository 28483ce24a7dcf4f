package flinklet.rehearsal;

import flinklet.snapshot.Reflect;
import flinklet.snapshot.TypeNames;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.streaming.api.operators.StreamOperatorStateContext;
import org.apache.flink.streaming.api.operators.StreamTaskStateInitializer;
import org.apache.flink.util.function.ThrowingConsumer;

/**
 * Stands between an operator and its restored backends, and notes each state that it asks for. One
 * that Flink has refused before is diverted to an empty state, so that the next fault shows too.
 */
final class Claims {
  static final String DIVERTED = "flinklet-diverted:";

  private static final Map<String, String> OPERATOR_KINDS =
      Map.of("getListState", "SPLIT_DISTRIBUTE", "getUnionListState", "UNION", "getBroadcastState", "BROADCAST");

  /** Null until the backends are restored. */
  StreamOperatorStateContext context;
  /** Whether Flink refused a state that it had not refused before. */
  boolean refused;

  private final StateFacts.Table states;
  private final ThrowingConsumer<StreamOperatorStateContext, Exception> onRestored;
  private final Consumer<StateFacts> withholding;

  /** Unless `withholding` is null, it hears of each claim, and the operator gets only empty states. */
  Claims(
      StateFacts.Table states,
      ThrowingConsumer<StreamOperatorStateContext, Exception> onRestored,
      Consumer<StateFacts> withholding) {
    this.states = states;
    this.onRestored = onRestored;
    this.withholding = withholding;
  }

  StreamTaskStateInitializer watch(StreamTaskStateInitializer initializer) {
    return (StreamTaskStateInitializer)
        Fakes.around(
            initializer,
            (proxy, method, args) -> {
              context = (StreamOperatorStateContext) Fakes.call(initializer, method, args);
              onRestored.accept(context);
              return Fakes.around(context, (self, getter, none) -> part(getter));
            });
  }

  private Object part(Method getter) throws Throwable {
    Object part = Fakes.call(context, getter, null);
    String name = getter.getName();
    if (part == null || !(name.endsWith("Backend") || name.endsWith("Manager"))) return part;
    return Fakes.around(part, (proxy, method, args) -> call(part, method, args));
  }

  private Object call(Object target, Method method, Object[] args) throws Throwable {
    if (method.getName().endsWith("InternalTimerService")) return timers(target, method, args);
    for (Object argument : args == null ? new Object[0] : args) {
      if (argument != null && Reflect.isA(argument.getClass(), "StateDescriptor")) {
        return state(target, method, args, argument);
      }
    }
    return Fakes.call(target, method, args);
  }

  private Object state(Object backend, Method method, Object[] args, Object descriptor) throws Throwable {
    // The asynchronous API has descriptors of its own, with the same members but for this one.
    String nameField = descriptor instanceof StateDescriptor ? "name" : "stateId";
    String name = Reflect.get(descriptor, nameField);
    String mode = OPERATOR_KINDS.get(method.getName());
    StateFacts state = states.get(mode == null ? StateFacts.KEYED : StateFacts.OPERATOR, name);
    if (state.refusal == null) {
      Object result = claim(state, backend, method, args);
      declare(state, mode, descriptor);
      if (withholding == null) return result;
      state.opaque = state.declaredType.contains("Byte[]");
    }
    Object empty;
    Reflect.set(descriptor, nameField, DIVERTED + name);
    try {
      empty = Fakes.call(backend, method, args);
    } finally {
      Reflect.set(descriptor, nameField, name);
    }
    declare(state, mode, descriptor);
    if (withholding != null) withholding.accept(state);
    return empty;
  }

  private Object timers(Object manager, Method method, Object[] args) throws Throwable {
    StateFacts event = states.get(StateFacts.KEYED, "_timer_state/event_" + args[0]);
    StateFacts processing = states.get(StateFacts.KEYED, "_timer_state/processing_" + args[0]);
    for (StateFacts queue : List.of(event, processing)) {
      queue.declaredKind = "TIMERS";
      queue.declaredType = "Timer<" + typeOf(args[1]) + ", " + typeOf(args[2]) + ">";
    }
    if (event.refusal == null) return claim(event, manager, method, args);
    processing.refusal = event.refusal;
    args[0] = DIVERTED + args[0];
    return Fakes.call(manager, method, args);
  }

  private Object claim(StateFacts state, Object target, Method method, Object[] args) throws Throwable {
    try {
      return Fakes.call(target, method, args);
    } catch (Throwable e) {
      state.refusal = e;
      refused = true;
      throw e;
    }
  }

  private static void declare(StateFacts state, String mode, Object descriptor) throws Exception {
    if (state.declaredKind != null) return;
    String kind = mode == null ? ask(descriptor, "getType").toString() : mode;
    String type = typeOf(ask(descriptor, "getSerializer"));
    if (!(descriptor instanceof StateDescriptor)) {
      if (kind.equals("MAP") || kind.equals("BROADCAST")) {
        type = "Map<" + typeOf(ask(descriptor, "getUserKeySerializer")) + ", " + type + ">";
      } else if (mode != null || kind.equals("LIST")) {
        type = "List<" + type + ">";
      }
    }
    boolean expires = Reflect.<StateTtlConfig>get(descriptor, "ttlConfig").isEnabled();
    state.declaredKind = kind;
    state.declaredType = expires && mode == null ? type + TypeNames.TTL : type;
  }

  private static Object ask(Object descriptor, String getter) throws ReflectiveOperationException {
    Method method = descriptor.getClass().getMethod(getter);
    method.setAccessible(true);
    return method.invoke(descriptor);
  }

  private static String typeOf(Object serializer) {
    return TypeNames.of(((TypeSerializer<?>) serializer).snapshotConfiguration());
  }
}
