package flinklet.rehearsal;

import flinklet.snapshot.Reflect;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SupportsCommitter;
import org.apache.flink.api.connector.sink2.SupportsWriterState;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.core.io.SimpleVersionedSerialization;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.metrics.groups.SinkCommitterMetricGroup;
import org.apache.flink.runtime.metrics.groups.InternalSinkCommitterMetricGroup;
import org.apache.flink.runtime.metrics.groups.UnregisteredMetricGroups;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.SourceOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.runtime.operators.sink.CommitterOperatorFactory;
import org.apache.flink.streaming.runtime.operators.sink.SinkWriterOperatorFactory;
import org.apache.flink.streaming.runtime.operators.sink.committables.CommittableCollectorSerializer;
import org.apache.flink.util.function.SupplierWithException;

/**
 * Takes the place of a source or of a part of a sink, which would read, write or commit when it is
 * opened. It claims the same states, and reads them with the connector's serializers alone.
 */
@SuppressWarnings("serial") // Never serialized.
final class Connector extends AbstractStreamOperator<Object> {
  static final String ENUMERATOR = "enumerator";

  private static final String COMMITTABLES = "streaming_committer_raw_states";
  private static final String SINK_PACKAGE = SinkWriterOperatorFactory.class.getPackageName();
  private static final String COMPACTOR_PACKAGE = "org.apache.flink.connector.file.sink.compactor.operator";

  private final StateFacts.Table states;
  private final Map<String, SimpleVersionedSerializer<?>> serializers = new LinkedHashMap<>();
  /** The class that gives the serializers. */
  private String owner;
  private Source<?, ?, ?> source;

  private Connector(StateFacts.Table states) {
    this.states = states;
  }

  /** Null for any other operator. */
  static Connector inPlaceOf(StreamOperatorFactory<?> factory, StateFacts.Table states) throws Exception {
    Connector connector = new Connector(states);
    Object part = factory instanceof SimpleOperatorFactory ? ((SimpleOperatorFactory<?>) factory).getOperator() : factory;
    return connector.takeSerializersOf(part) ? connector : null;
  }

  private boolean takeSerializersOf(Object part) throws Exception {
    owner = part.getClass().getSimpleName();
    if (part instanceof SourceOperatorFactory) {
      source = Reflect.get(part, "source");
      owner = source.getClass().getName();
      serializers.put("SourceReaderState", source.getSplitSerializer());
    } else if (part instanceof SinkWriterOperatorFactory) {
      takeWriter(((SinkWriterOperatorFactory<?, ?>) part).getSink());
    } else if (part instanceof CommitterOperatorFactory) {
      SupportsCommitter<?> sink = Reflect.get(part, "sink");
      owner = sink.getClass().getName();
      serializers.put(COMMITTABLES, collectorOf(sink.getCommittableSerializer()));
    } else if (Reflect.isA(part.getClass(), "GlobalCommitterOperator")) {
      Supplier<SimpleVersionedSerializer<?>> committable = Reflect.get(part, "committableSerializerFactory");
      String wrapper = part.getClass().getPackageName() + ".GlobalCommitterSerializer";
      serializers.put(COMMITTABLES, Reflect.construct(wrapper, collectorOf(committable.get()), null, metrics()));
    } else if (part.getClass().getPackageName().equals(COMPACTOR_PACKAGE)) {
      takeCompactor(part);
    } else {
      return false;
    }
    return true;
  }

  private void takeWriter(Sink<?> sink) {
    owner = sink.getClass().getName();
    // The writer's operator of Flink 1.20.1 keeps this for itself.
    states.get(StateFacts.OPERATOR, "end_of_input_state").flinks = true;
    if (sink instanceof SupportsWriterState) {
      SimpleVersionedSerializer<?> writer = ((SupportsWriterState<?, ?>) sink).getWriterStateSerializer();
      serializers.put("writer_raw_states", writer);
      if (sink instanceof SupportsWriterState.WithCompatibleState) {
        ((SupportsWriterState.WithCompatibleState) sink)
            .getCompatibleWriterStateNames()
            .forEach(name -> serializers.put(name, writer));
      }
    }
    if (sink instanceof SupportsCommitter) {
      // Where writers kept their committables before Flink 1.15.
      Object committable = ((SupportsCommitter<?>) sink).getCommittableSerializer();
      serializers.put(COMMITTABLES, Reflect.construct(SINK_PACKAGE + ".SinkV1WriterCommittableSerializer", committable));
    }
  }

  /** A file sink has both operators with or without compaction, each under two names. */
  private void takeCompactor(Object factory) throws IOException {
    SupplierWithException<SimpleVersionedSerializer<?>, IOException> supplier =
        Reflect.get(factory, "committableSerializerSupplier");
    if (owner.startsWith("CompactCoordinator")) {
      serializers.put("remaining_compact_commit_raw_state", supplier.get());
      return;
    }
    Object request = Reflect.construct(COMPACTOR_PACKAGE + ".CompactorRequestSerializer", supplier.get());
    String requests = COMPACTOR_PACKAGE + ".CompactorOperator$RemainingRequestsSerializer";
    serializers.put("remaining_requests_raw_state", Reflect.construct(requests, request));
  }

  private static <T> SimpleVersionedSerializer<?> collectorOf(SimpleVersionedSerializer<T> committable) {
    return new CommittableCollectorSerializer<>(committable, 0, 1, metrics());
  }

  private static SinkCommitterMetricGroup metrics() {
    return InternalSinkCommitterMetricGroup.wrap(UnregisteredMetricGroups.createUnregisteredOperatorMetricGroup());
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    for (Map.Entry<String, SimpleVersionedSerializer<?>> named : serializers.entrySet()) {
      StateFacts state = states.get(StateFacts.OPERATOR, named.getKey());
      var descriptor = new ListStateDescriptor<>(named.getKey(), BytePrimitiveArraySerializer.INSTANCE);
      for (byte[] bytes : context.getOperatorStateStore().getListState(descriptor).get()) {
        try {
          SimpleVersionedSerialization.readVersionAndDeSerialize(named.getValue(), bytes);
        } catch (Throwable e) {
          state.failedToRead(e);
        }
      }
      describe(state, named.getValue());
    }
  }

  /** False unless this is a source. The bytes are two versions, and the enumerator's with a length. */
  boolean readCoordinator(byte[] bytes) {
    if (source == null) return false;
    StateFacts state = states.get(StateFacts.COORDINATOR, ENUMERATOR);
    SimpleVersionedSerializer<?> serializer = source.getEnumeratorCheckpointSerializer();
    state.entries = 1;
    state.declaredKind = "ENUMERATOR";
    describe(state, serializer);
    try {
      DataInputDeserializer in = new DataInputDeserializer(bytes, 4, bytes.length - 4);
      SimpleVersionedSerialization.readVersionAndDeSerialize(serializer, in);
    } catch (Throwable e) {
      state.failedToRead(e);
    }
    return true;
  }

  private void describe(StateFacts state, SimpleVersionedSerializer<?> serializer) {
    state.declaredType = "version " + serializer.getVersion() + " of the serializer of " + owner;
    // It learns which of its sources wrote the bytes only when it runs.
    state.opaque = source != null && Reflect.isA(source.getClass(), "HybridSource");
  }
}
