import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.util.InstantiationUtil;

/** Writes what a client would upload for each program, at the default parallelisms 1 to 3. */
public class AtParallelisms {
  public static void main(String[] args) throws Exception {
    Path folder = Path.of(args[0]);
    for (int seed = 0; seed < Integer.parseInt(args[1]); seed++) {
      int mixed = seed * 7919;
      write(folder, "seed" + seed, env -> random(env, new Random(mixed)));
    }
    write(folder, "committer", env -> sequence(env).uid("source").map(x -> x).name("writer")
        .map(x -> x).name("committer").forceNonParallel().sinkTo(new DiscardingSink<>()));
    write(folder, "sqlGlobal", env -> sql(env, "SELECT COUNT(*) + 1 FROM s", ""));
    write(folder, "sqlGrouped", env -> sql(env, "SELECT SUM(n) FROM s WHERE n > 0 GROUP BY n / 2",
        ", 'scan.parallelism' = '2'"));
  }

  static void write(Path folder, String name, Consumer<StreamExecutionEnvironment> program)
      throws Exception {
    for (int parallelism = 1; parallelism <= 3; parallelism++) {
      Configuration options = new Configuration();
      options.setString("parallelism.default", String.valueOf(parallelism));
      StreamExecutionEnvironment env = new StreamExecutionEnvironment(options);
      program.accept(env);
      StreamGraph graph = env.getStreamGraph();
      Object upload = graph;
      if (EnvironmentInformation.getVersion().startsWith("1.")) {
        upload = graph.getJobGraph();
      } else {
        StreamGraph.class.getMethod("setJobId", JobID.class).invoke(graph, new JobID());
        StreamGraph.class.getMethod("serializeUserDefinedInstances").invoke(graph);
      }
      Files.write(folder.resolve(name + "-" + parallelism), InstantiationUtil.serializeObject(upload));
    }
  }

  static SingleOutputStreamOperator<Long> sequence(StreamExecutionEnvironment env) {
    return env.fromSequence(0, 9);
  }

  static void sql(StreamExecutionEnvironment env, String query, String sourceOptions) {
    StreamTableEnvironment tables = StreamTableEnvironment.create(env);
    tables.executeSql("CREATE TABLE s (n BIGINT) WITH ('connector' = 'datagen'" + sourceOptions + ")");
    tables.executeSql("CREATE TABLE t (n BIGINT) WITH ('connector' = 'blackhole')");
    tables.createStatementSet().addInsertSql("INSERT INTO t " + query).attachAsDataStream();
  }

  static void random(StreamExecutionEnvironment env, Random random) {
    List<DataStream<Long>> streams = new ArrayList<>();
    int sources = 1 + random.nextInt(2);
    for (int count = sources + 2 + random.nextInt(4); streams.size() < count; ) {
      int index = streams.size();
      SingleOutputStreamOperator<Long> next =
          index < sources ? sequence(env) : operator(streams, random);
      next.name("step " + index);
      if (random.nextInt(3) == 0) next.uid("uid " + index);
      switch (random.nextInt(12)) {
        case 0 -> next.forceNonParallel();
        case 1, 2 -> next.setParallelism(1 + random.nextInt(3));
        case 3 -> next.startNewChain();
        default -> {}
      }
      streams.add(next);
    }
    streams.get(streams.size() - 1).sinkTo(new DiscardingSink<>());
  }

  static SingleOutputStreamOperator<Long> operator(List<DataStream<Long>> streams, Random random) {
    DataStream<Long> any = streams.get(random.nextInt(streams.size()));
    DataStream<Long> input = random.nextInt(4) == 0 ? any : streams.get(streams.size() - 1);
    return switch (random.nextInt(10)) {
      case 0 -> input.rebalance().map(x -> x);
      case 1 -> input.keyBy(x -> x).reduce(Long::sum);
      case 2 -> input.union(any).map(x -> x);
      case 3 -> input.assignTimestampsAndWatermarks(WatermarkStrategy.noWatermarks());
      default -> input.map(x -> x);
    };
  }
}
