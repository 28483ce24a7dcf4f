package flinklet.release;

import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.metainfo.StateMetaInfoSnapshot;
import org.apache.flink.streaming.api.operators.StreamOperatorStateContext;

/** The ways to a subtask's keyed state in this release, which has no ForSt. */
public final class Backends {
  private Backends() {}

  public static CheckpointableKeyedStateBackend<?> synchronous(StreamOperatorStateContext context) {
    return context.keyedStateBackend();
  }

  public static boolean readForSt(
      StreamOperatorStateContext context, Function<StateMetaInfoSnapshot, BiConsumer<byte[], byte[]>> readers) {
    return false;
  }
}
