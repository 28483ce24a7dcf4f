import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.util.CloseableIterator;

/** Jobs whose pace or results matter. Arguments: JOB [KEY=VALUE...], with each job a method here. */
public class Pipelines {
  public static void main(String[] args) throws Exception {
    Configuration options = new Configuration();
    for (String arg : List.of(args).subList(1, args.length)) {
      String[] pair = arg.split("=", 2);
      options.setString(pair[0], pair[1]);
    }
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment(options);
    switch (args[0]) {
      case "collect" -> collect(env);
      case "select" -> select(options);
      case "stages" -> stages(env);
      case "pressed" -> pressed(env);
      default -> throw new IllegalArgumentException("Unknown job: " + args[0]);
    }
  }

  static void collect(StreamExecutionEnvironment env) throws Exception {
    readAll(env.fromSequence(1, 3).executeAndCollect("collect"));
  }

  static void select(Configuration options) throws Exception {
    EnvironmentSettings settings = EnvironmentSettings.newInstance().withConfiguration(options).build();
    readAll(TableEnvironment.create(settings).executeSql("SELECT * FROM (VALUES (1), (2))").collect());
  }

  static void readAll(CloseableIterator<?> rows) throws Exception {
    try (rows) {
      int count = 0;
      for (; rows.hasNext(); rows.next()) count++;
      System.out.println("The result ended after " + count + " rows.");
    }
  }

  /** A BATCH job of three stages, whose first never ends unless it is given a pace of 0. */
  static void stages(StreamExecutionEnvironment env) throws Exception {
    env.setRuntimeMode(RuntimeExecutionMode.BATCH);
    long paceMillis = Long.parseLong(env.getConfiguration().toMap().getOrDefault("pace", "3600000"));
    DataStream<Long> left = env.fromSequence(1, 2).map(new Work(paceMillis * 1000)).name("left");
    DataStream<Long> right = env.fromSequence(1, 2).map(n -> n).name("right");
    left.union(right)
        .keyBy(n -> n, Types.LONG)
        .reduce(Long::sum)
        .name("sum")
        .rebalance()
        .sinkTo(new DiscardingSink<>())
        .name("discard")
        .setParallelism(2);
    env.execute("stages");
  }

  /** A source with no limit, held back by "enrich". "store" gets half the records and is next in line. */
  static void pressed(StreamExecutionEnvironment env) throws Exception {
    String padding = "x".repeat(2000);
    env.fromSource(
            new DataGeneratorSource<>(n -> n + padding, Long.MAX_VALUE, RateLimiterStrategy.noOp(), Types.STRING),
            WatermarkStrategy.noWatermarks(),
            "orders")
        .uid("orders")
        .setParallelism(1)
        .rebalance()
        .map(new Slow(5000))
        .name("enrich")
        .uid("enrich")
        .filter(text -> text.charAt(text.length() - padding.length() - 1) < '5')
        .name("half")
        .rebalance()
        .map(new Slow(3000))
        .name("store")
        .setParallelism(1)
        .sinkTo(new DiscardingSink<>())
        .name("discard")
        .setParallelism(1);
    env.execute("pressed");
  }

  /** Waits rather than computes, so that its pace does not depend on how many cores are free. */
  static void pause(long micros) {
    long until = System.nanoTime() + micros * 1000;
    while (System.nanoTime() < until && !Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(until - System.nanoTime());
    }
  }

  record Work(long micros) implements MapFunction<Long, Long> {
    @Override
    public Long map(Long n) {
      pause(micros);
      return n;
    }
  }

  /** Makes up for waking late, so that a busy machine does not slow it down. */
  static class Slow implements MapFunction<String, String> {
    private static final long serialVersionUID = 1;
    private final long micros;
    private long owedMicros;

    Slow(long micros) {
      this.micros = micros;
    }

    @Override
    public String map(String text) {
      long start = System.nanoTime();
      owedMicros += micros;
      pause(owedMicros);
      owedMicros -= (System.nanoTime() - start) / 1000;
      return text;
    }
  }
}
