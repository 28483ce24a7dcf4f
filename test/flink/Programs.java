import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.Expressions;
import org.apache.flink.table.api.TableEnvironment;

/** The things that a main may do. The first argument says which, and KEY=VALUE sets an option. */
public class Programs {
  static int runs;

  public static void main(String[] args) throws Exception {
    Configuration options = new Configuration();
    for (String arg : args) {
      String[] pair = arg.split("=", 2);
      if (pair.length == 2) options.setString(pair[0], pair[1]);
    }
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment(options);
    switch (args[0]) {
      case "echo" -> endless(env).execute(++runs + ":" + String.join("|", args));
      case "unnamed" -> endless(env).execute();
      case "bounded" -> bounded(env).execute("bounded");
      case "setters" -> {
        env.setParallelism(3).setMaxParallelism(30).enableCheckpointing(7000);
        endless(env).execute("set in code");
      }
      case "nested" -> endless(env).execute(Class.forName("Jobs").getName());
      case "throw" -> throw new IllegalStateException("no", new java.io.IOException("cause"));
      case "error" -> throw new NoClassDefFoundError("com/example/Gone");
      case "none" -> System.out.println("nothing to do");
      case "empty" -> env.execute("empty");
      case "same-uid" -> endless(endless(env)).execute("same uid");
      case "twice" -> {
        bounded(env).execute("first");
        bounded(env).execute("second");
      }
      case "two-environments" -> {
        bounded(env).execute("first");
        bounded(StreamExecutionEnvironment.getExecutionEnvironment()).execute("second");
      }
      case "throw-after" -> {
        bounded(env).execute("first");
        throw new IllegalStateException("after");
      }
      case "catch" -> {
        try {
          endless(env).execute("caught");
        } catch (Exception e) {
          System.out.println("main caught " + e);
        }
      }
      case "async" -> endless(env).executeAsync("async");
      case "runtime" -> bounded(env).execute("runtime").getNetRuntime();
      case "collect" -> env.fromSequence(1, 3).executeAndCollect("collect", 10);
      case "client" -> {
        JobClient job = endless(env).executeAsync("client");
        System.out.println("main saw " + job.getJobStatus().get().isTerminalState());
        while (!Files.exists(Path.of(args[1], "go"))) Thread.sleep(20);
        System.out.println("main saw " + job.getAccumulators().get());
        job.triggerSavepoint(args[1], SavepointFormatType.CANONICAL).get();
        System.out.println(
            "main saw " + job.stopWithSavepoint(false, args[1], SavepointFormatType.CANONICAL).get());
      }
      case "sql" -> tables().executeSql("INSERT INTO sink SELECT k, SUM(v) FROM source GROUP BY k");
      case "sql-await" -> tables().executeSql("INSERT INTO sink SELECT * FROM source").await();
      case "sql-select" -> tables().executeSql("SELECT * FROM source").print();
      case "sql-invalid" -> tables().executeSql("INSERT INTO sink SELECT * FROM nowhere");
      case "table" ->
          tables().from("source").filter(Expressions.$("k").isGreater(1)).executeInsert("sink");
      case "exit" -> System.exit(Integer.parseInt(args[1]));
      case "hang" -> {
        Files.writeString(Path.of(args[1]), "" + ProcessHandle.current().pid());
        while (true) Thread.sleep(1000);
      }
      case "eat" -> {
        List<long[]> eaten = new ArrayList<>();
        while (true) eaten.add(new long[1 << 20]);
      }
      case "look" -> endless(env).execute(System.getProperty(args[1], System.getenv(args[1])) + "");
      case "late-exit" -> {
        new Thread(() -> exitWhenThere(Path.of(args[1]))).start();
        endless(env).execute("late exit");
      }
      case "say" -> System.out.println(args[1]);
      case "pool" ->
          java.util.concurrent.ForkJoinPool.commonPool().execute(() -> exitWhenThere(Path.of(args[1])));
      case "child" ->
          Files.writeString(Path.of(args[1]), "" + new ProcessBuilder("sleep", "600").start().pid());
      case "pid" -> endless(env).execute("" + ProcessHandle.current().pid());
      default -> throw new IllegalArgumentException("Unknown program: " + Arrays.toString(args));
    }
  }

  static void exitWhenThere(Path file) {
    while (!Files.exists(file)) java.util.concurrent.locks.LockSupport.parkNanos(1_000_000);
    System.exit(7);
  }

  static StreamExecutionEnvironment endless(StreamExecutionEnvironment env) {
    return job(env, Long.MAX_VALUE);
  }

  static StreamExecutionEnvironment bounded(StreamExecutionEnvironment env) {
    return job(env, 5);
  }

  static StreamExecutionEnvironment job(StreamExecutionEnvironment env, long count) {
    DataStream<Long> numbers =
        env.fromSource(
                new DataGeneratorSource<>(n -> n, count, RateLimiterStrategy.perSecond(20), Types.LONG),
                WatermarkStrategy.noWatermarks(),
                "numbers")
            .uid("numbers");
    numbers.keyBy(n -> n % 10, Types.LONG).reduce(Long::sum).uid("sum").sinkTo(new DiscardingSink<>());
    return env;
  }

  static TableEnvironment tables() {
    TableEnvironment tables = TableEnvironment.create(EnvironmentSettings.inStreamingMode());
    tables.executeSql(
        "CREATE TABLE source (k INT, v INT) WITH ('connector' = 'datagen', 'number-of-rows' = '5')");
    tables.executeSql("CREATE TABLE sink (k INT, v INT) WITH ('connector' = 'blackhole')");
    return tables;
  }

  public static class Other {
    public static void main(String[] args) throws Exception {
      endless(StreamExecutionEnvironment.getExecutionEnvironment()).execute("other");
    }
  }

  public static class NoMain {}

  public static class BadInitializer {
    static final int VALUE = Integer.parseInt("none");

    public static void main(String[] args) {}
  }
}
