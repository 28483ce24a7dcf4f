import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;

/** As jobs/on-flink.ts. Arguments: count or windows, and the number of records. */
public class OnFlink {
  static final long KEYS = 1000;

  public static void main(String[] args) throws Exception {
    boolean count = args[0].equals("count");
    long records = Long.parseLong(args[1]);
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    env.enableCheckpointing(1000);
    DataStream<Long> numbers = env.fromSequence(0, records - 1);
    var watermarks = WatermarkStrategy.<Long>forMonotonousTimestamps().withTimestampAssigner((n, given) -> n / 10);
    var keyed =
        (count ? numbers : numbers.assignTimestampsAndWatermarks(watermarks))
            .map(n -> Tuple2.of(n % KEYS, 1L), Types.<Tuple2<Long, Long>>TUPLE(Types.LONG, Types.LONG))
            .keyBy(row -> row.f0, Types.LONG);
    long total = count ? records / KEYS : 100;
    (count ? keyed.sum(1) : keyed.window(TumblingEventTimeWindows.of(java.time.Duration.ofSeconds(10))).sum(1))
        .filter(row -> row.f1 == total)
        .map(new Tally())
        .sinkTo(new DiscardingSink<>());
    env.execute(args[0]);
  }

  static class Tally extends RichMapFunction<Tuple2<Long, Long>, Long> {
    @Override
    public Long map(Tuple2<Long, Long> row) {
      getRuntimeContext().getLongCounter("complete").add(1);
      return row.f0;
    }
  }
}
