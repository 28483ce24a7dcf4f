package flinklet.release;

import flinklet.snapshot.Reflect;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.metainfo.StateMetaInfoSnapshot;
import org.apache.flink.runtime.state.v2.adaptor.AsyncKeyedStateBackendAdaptor;
import org.apache.flink.state.forst.ForStKeyedStateBackend;
import org.apache.flink.state.forst.ForStOperationUtils.ForStKvStateInfo;
import org.apache.flink.state.forst.sync.ForStSyncKeyedStateBackend;
import org.apache.flink.streaming.api.operators.StreamOperatorStateContext;
import org.forstdb.RocksDB;
import org.forstdb.RocksDBException;
import org.forstdb.RocksIterator;

/** The ways to a subtask's keyed state in this release. */
public final class Backends {
  private Backends() {}

  /** Also for an operator with the asynchronous API, unless it is on ForSt. */
  public static CheckpointableKeyedStateBackend<?> synchronous(StreamOperatorStateContext context) {
    Object async = context.asyncKeyedStateBackend();
    return async instanceof AsyncKeyedStateBackendAdaptor
        ? ((AsyncKeyedStateBackendAdaptor<?>) async).getKeyedStateBackend()
        : context.keyedStateBackend();
  }

  /** ForSt writes no savepoints, so its database is read itself. False if the state is not there. */
  public static boolean readForSt(
      StreamOperatorStateContext context, Function<StateMetaInfoSnapshot, BiConsumer<byte[], byte[]>> readers)
      throws RocksDBException {
    Object backend = synchronous(context) == null ? context.asyncKeyedStateBackend() : synchronous(context);
    if (!(backend instanceof ForStKeyedStateBackend || backend instanceof ForStSyncKeyedStateBackend)) {
      return false;
    }
    RocksDB database = Reflect.get(backend, "db");
    for (ForStKvStateInfo state : Reflect.<Map<String, ForStKvStateInfo>>get(backend, "kvStateInformation").values()) {
      BiConsumer<byte[], byte[]> reader = readers.apply(state.metaInfo.snapshot());
      try (RocksIterator entries = database.newIterator(state.columnFamilyHandle)) {
        for (entries.seekToFirst(); entries.isValid(); entries.next()) reader.accept(entries.key(), entries.value());
        entries.status();
      }
    }
    return true;
  }
}
