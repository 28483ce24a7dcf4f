package flinklet.rehearsal;

import flinklet.snapshot.Reflect;
import java.lang.reflect.Method;
import org.apache.flink.core.io.SimpleVersionedSerializerTypeSerializerProxy;
import org.apache.flink.streaming.api.graph.StreamConfig;
import org.apache.flink.streaming.api.operators.AbstractUdfStreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperator;

/** How far an operator is taken. */
enum Treatment {
  /** Initialized and opened. */
  OPENED,
  /** An operator of a TypeScript job. Opening it claims the states that it declares, and starts no Node. */
  DECLARED,
  /** As DECLARED, but its function may ask for others. */
  UNDECLARED,
  /** A `Connector` reads its states, and no others exist. */
  SERIALIZERS,
  /** A source function: it declares its states when it is initialized, and is not opened. */
  INITIALIZED,
  /**
   * Another kind of sink, which may commit or abort what it finds in its state. It is handed only
   * empty states, and stopped once it has named all those of the snapshot.
   */
  WITHHELD,
  /** As WITHHELD, and stopped where Flink's base class would go on to begin a transaction. */
  TWO_PHASE;

  static Treatment of(StreamOperator<?> operator, StreamConfig config, ClassLoader classes) throws ReflectiveOperationException {
    if (operator instanceof Connector) return SERIALIZERS;
    if (operator.getClass().getName().startsWith("flinklet.runner.")) return declaresAll(operator) ? DECLARED : UNDECLARED;
    if (operator instanceof AbstractUdfStreamOperator) {
      Class<?> function = ((AbstractUdfStreamOperator<?, ?>) operator).getUserFunction().getClass();
      if (Reflect.isA(function, "SourceFunction")) return INITIALIZED;
      if (Reflect.isA(function, "TwoPhaseCommitSinkFunction")) return TWO_PHASE;
      if (Reflect.isA(function, "SinkFunction")) return WITHHELD;
    }
    boolean ofSqlFileSink = operator.getClass().getName().startsWith("org.apache.flink.connector.file.table.");
    return ofSqlFileSink || takesCommittables(config, classes) ? WITHHELD : OPENED;
  }

  /** The runner's classes are in the job's jar. */
  private static boolean declaresAll(Object operator) throws ReflectiveOperationException {
    Method getter = operator.getClass().getMethod("node");
    getter.setAccessible(true);
    Object node = getter.invoke(operator);
    return node.getClass().getField("declared").getBoolean(node);
  }

  /** As the operators do that a sink puts before and after its committer. */
  private static boolean takesCommittables(StreamConfig config, ClassLoader classes) {
    for (StreamConfig.InputConfig input : config.getInputs(classes)) {
      if (input instanceof StreamConfig.NetworkInputConfig
          && ((StreamConfig.NetworkInputConfig) input).getTypeSerializer()
              instanceof SimpleVersionedSerializerTypeSerializerProxy) {
        return true;
      }
    }
    return false;
  }

  boolean opens() {
    return this == OPENED || this == DECLARED || this == UNDECLARED;
  }

  boolean withholds() {
    return this == WITHHELD || this == TWO_PHASE;
  }
}
