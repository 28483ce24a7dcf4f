package flinklet.runner;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.DoubleSerializer;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.InternalTimer;
import org.apache.flink.streaming.api.operators.InternalTimerServiceImpl;
import org.apache.flink.streaming.api.operators.Triggerable;

/**
 * Reads and writes Flink's keyed state and timers for a worker, which caches them. Values stay encoded.
 *
 * <p>Timers of both domains are event-time timers to Flink, with their exact time as the namespace.
 * Flink never fires them: the worker takes out the earliest ones, and puts back what it has not fired.
 */
final class KeyedStates implements Triggerable<String, Double> {
  /** An answer takes no further key once it is this large. */
  private static final int ANSWER_BYTES = 1 << 20;

  private final AbstractStreamOperator<?> operator;
  private final Map<String, Object> byName = new HashMap<>();
  /** By the worker's numbers. */
  private final List<Object> tables = new ArrayList<>();
  private final ValueWriter answer = new ValueWriter();
  private int timersTaken;

  KeyedStates(AbstractStreamOperator<?> operator) {
    this.operator = operator;
  }

  Object declare(String name, String kind, long ttlMs) {
    return byName.computeIfAbsent(kind + " " + name, absent -> register(name, kind, ttlMs));
  }

  private Object register(String name, String kind, long ttlMs) {
    KeyedStateStore store = operator.getKeyedStateStore();
    var bytes = BytePrimitiveArraySerializer.INSTANCE;
    if (kind.equals("TIMERS")) return operator.getInternalTimerService(name, DoubleSerializer.INSTANCE, this);
    if (kind.equals("VALUE")) return store.getState(expiring(new ValueStateDescriptor<>(name, bytes), ttlMs));
    if (kind.equals("LIST")) return store.getListState(expiring(new ListStateDescriptor<>(name, bytes), ttlMs));
    return store.getMapState(expiring(new MapStateDescriptor<>(name, StringSerializer.INSTANCE, bytes), ttlMs));
  }

  private static <D extends StateDescriptor<?, ?>> D expiring(D descriptor, long ttlMs) {
    if (ttlMs > 0) descriptor.enableTimeToLive(StateTtlConfig.newBuilder(Duration.ofMillis(ttlMs)).build());
    return descriptor;
  }

  /** Returns the answer, if it is a question. */
  ValueWriter on(Op op, ValueReader in) throws Exception {
    if (op == Op.DECLARE) {
      tables.add(declare(in.text(), in.text(), (long) in.number()));
      return null;
    }
    Object table = tables.get(in.integer());
    if (op == Op.LOAD) return load(table, in);
    if (op == Op.TAKE_TIMERS) return takeTimers(Translator.untyped(table), in.integer());
    operator.setCurrentKey(Keys.read(in));
    if (op == Op.SET) Translator.<ValueState<byte[]>>untyped(table).update(in.raw());
    else if (op == Op.APPEND) Translator.<ListState<byte[]>>untyped(table).add(in.raw());
    else if (op == Op.CLEAR) ((State) table).clear();
    else if (table instanceof MapState) return onMap(op, Translator.untyped(table), in);
    else onTimer(op, Translator.untyped(table), in.number());
    return null;
  }

  private ValueWriter onMap(Op op, MapState<String, byte[]> map, ValueReader in) throws Exception {
    if (op == Op.COUNT) {
      int count = 0;
      double most = in.number();
      for (Iterator<String> fields = map.keys().iterator(); count < most && fields.hasNext(); fields.next()) count++;
      return answer.integer(count);
    }
    String field = Keys.read(in);
    if (op == Op.FIELD) return optional(map.get(field));
    if (op == Op.PUT) map.put(field, in.raw());
    else map.remove(field);
    return null;
  }

  private static void onTimer(Op op, InternalTimerServiceImpl<String, Double> timers, double time) {
    if (op == Op.ADD_TIMER) timers.registerEventTimeTimer(time, (long) Math.floor(time));
    else timers.deleteEventTimeTimer(time, (long) Math.floor(time));
  }

  private ValueWriter load(Object table, ValueReader in) throws Exception {
    boolean whole = in.truth();
    for (int left = in.integer(); left > 0; left--) {
      String key = Keys.read(in);
      if (answer.size() >= ANSWER_BYTES) continue;
      operator.setCurrentKey(key);
      if (table instanceof ValueState) optional(Translator.<ValueState<byte[]>>untyped(table).value());
      else if (table instanceof MapState) loadMap(Translator.untyped(table), whole);
      else {
        for (byte[] item : Translator.<ListState<byte[]>>untyped(table).get()) optional(item);
        optional(null);
      }
    }
    return answer;
  }

  private void loadMap(MapState<String, byte[]> map, boolean whole) throws Exception {
    int end = answer.size() + ANSWER_BYTES / 16;
    Iterator<Map.Entry<String, byte[]>> entries = map.iterator();
    while (entries.hasNext() && (whole || answer.size() < end)) {
      Map.Entry<String, byte[]> entry = entries.next();
      Keys.write(entry.getKey(), optional(entry.getValue()));
    }
    optional(null).value(!entries.hasNext());
  }

  private ValueWriter optional(byte[] value) {
    return value == null ? answer.value(false) : answer.value(true).raw(value);
  }

  private ValueWriter takeTimers(InternalTimerServiceImpl<String, Double> timers, int most) throws Exception {
    timersTaken = 0;
    timers.tryAdvanceWatermark(Long.MAX_VALUE, () -> timersTaken >= most);
    return answer.value(null);
  }

  @Override
  public void onEventTime(InternalTimer<String, Double> timer) {
    timersTaken++;
    Keys.write(timer.getKey(), answer.number(timer.getNamespace()));
  }

  @Override
  public void onProcessingTime(InternalTimer<String, Double> timer) {
    throw new IllegalStateException("No processing-time timer is ever given to Flink.");
  }
}
