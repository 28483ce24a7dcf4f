package flinklet.runner;

import java.util.Map;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.util.OutputTag;

/** An operator or a source whose work a chain's worker does. Times are Flink's, with MIN_VALUE for none. */
interface Member {
  Graph.Node node();

  MetricGroup metrics();

  /** What it has restored, as `RestoredMember` in protocol.ts. */
  Map<String, Object> restored() throws Exception;

  void emit(OutputTag<Object> tag, byte[] record, long timestamp);

  void emitWatermark(long watermark);

  void emitIdle(boolean idle);

  /** Called on any thread, for the chain's head: the chain has work to do. */
  void wake();
}
