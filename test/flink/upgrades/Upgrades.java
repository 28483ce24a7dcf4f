import java.io.File;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import javax.tools.*;
import org.apache.flink.api.common.JobID;
import org.apache.flink.client.program.*;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.jobgraph.*;
import org.apache.flink.runtime.minicluster.*;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.*;
import org.apache.flink.util.ExceptionUtils;

/**
 * Puts upgrades through real Flink. Each folder has the sources `before` and `after`, and gets their
 * jars and `outcome.json`: the snapshot of the one, and what became of the other on it.
 */
public class Upgrades {
  /** Enough for every key, and for every subtask of the source. */
  static final long RECORDS = 80;
  static final AtomicLong EMITTED = new AtomicLong();
  static final JavaCompiler JAVAC = ToolProvider.getSystemJavaCompiler();
  static final StandardJavaFileManager FILES = JAVAC.getStandardFileManager(null, null, null);
  static MiniCluster cluster;

  public static void main(String[] args) throws Exception {
    Thread.currentThread().setUncaughtExceptionHandler((thread, e) -> {
      e.printStackTrace();
      System.out.println("failed");
    });
    System.getProperties().put("emitted", EMITTED);
    Configuration options = new Configuration();
    options.setString("rest.bind-port", "0");
    options.setString("rest.bind-address", "127.0.0.1");
    options.setString("jobmanager.bind-host", "127.0.0.1");
    options.setString("classloader.check-leaked-classloader", "false");
    options.setString("taskmanager.memory.managed.size", "512m");
    cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder().setConfiguration(options).setNumSlotsPerTaskManager(6).build());
    cluster.start();
    ObjectMapper json = new ObjectMapper();
    for (JsonNode upgrade : json.readTree(new File(args[0]))) {
      Path folder = Path.of(upgrade.get("folder").asText());
      Map<String, String> outcome = new HashMap<>();
      outcome.put("snapshot", snapshot(jar(folder, "before"), folder, upgrade.get("taken").asText()));
      File after = jar(folder, "after");
      if (upgrade.get("restore").asBoolean()) outcome.put("failure", restore(after, folder, outcome.get("snapshot")));
      json.writeValue(folder.resolve("outcome.json").toFile(), outcome);
    }
    // A JVM that has run ForSt cannot exit, so the caller ends it.
    System.out.println("recorded");
  }

  static File jar(Path folder, String name) throws Exception {
    Path classes = Files.createDirectory(folder.resolve(name + "-classes"));
    List<Path> sources = Files.walk(folder.resolve(name)).filter(Files::isRegularFile).collect(Collectors.toList());
    List<String> flags = List.of("-proc:none", "-nowarn", "-Xlint:none", "-d", classes.toString());
    if (!JAVAC.getTask(null, FILES, null, flags, null, FILES.getJavaFileObjectsFromPaths(sources)).call()) {
      throw new IllegalStateException(folder + " does not compile");
    }
    Path jar = folder.resolve(name + ".jar");
    java.util.spi.ToolProvider.findFirst("jar")
        .orElseThrow()
        .run(System.out, System.err, "-c", "-f", jar.toString(), "-e", "Job", "-C", classes.toString(), ".");
    return jar.toFile();
  }

  static String snapshot(File jar, Path folder, String taken) throws Exception {
    JobID job = start(jar, folder, SavepointRestoreSettings.none());
    String failure = run(job);
    if (failure != null) throw new IllegalStateException(folder + ": " + failure);
    String path =
        taken.equals("checkpoint")
            ? cluster.triggerCheckpoint(job).get()
            : cluster.triggerSavepoint(job, folder.toUri().toString(), false, SavepointFormatType.valueOf(taken.toUpperCase())).get();
    end(job);
    return path;
  }

  /** Null if it runs: every key has had records, and a checkpoint has followed them. */
  static String restore(File jar, Path folder, String snapshot) throws Exception {
    JobID job = start(jar, folder, SavepointRestoreSettings.forPath(snapshot));
    try {
      if (run(job) == null) cluster.triggerCheckpoint(job).get();
    } catch (ExecutionException e) {
      cluster.requestJobResult(job).get();
    }
    String failure = failureOf(job);
    end(job);
    return failure;
  }

  static JobID start(File jar, Path folder, SavepointRestoreSettings restore) throws Exception {
    Configuration options = new Configuration();
    options.setString("execution.checkpointing.dir", folder.resolve("checkpoints").toUri().toString());
    options.setString("execution.checkpointing.interval", "1 d");
    options.setString("execution.checkpointing.externalized-checkpoint-retention", "RETAIN_ON_CANCELLATION");
    PackagedProgram program = PackagedProgram.newBuilder().setJarFile(jar).setConfiguration(options).build();
    JobGraph graph = PackagedProgramUtils.createJobGraph(program, options, 2, false);
    graph.setSavepointRestoreSettings(restore);
    EMITTED.set(0);
    return cluster.submitJob(graph).get().getJobID();
  }

  static String run(JobID job) throws Exception {
    for (; ; Thread.sleep(10)) {
      if (cluster.getJobStatus(job).get().isTerminalState()) return failureOf(job);
      if (EMITTED.get() < RECORDS) continue;
      boolean running = true;
      for (var task : cluster.getExecutionGraph(job).get().getAllExecutionVertices()) {
        running &= task.getExecutionState().name().equals("RUNNING");
      }
      if (running) return null;
    }
  }

  static String failureOf(JobID job) throws Exception {
    if (!cluster.getJobStatus(job).get().isTerminalState()) return null;
    return ExceptionUtils.stringifyException(cluster.requestJobResult(job).get().getSerializedThrowable().get());
  }

  static void end(JobID job) throws Exception {
    cluster.cancelJob(job).exceptionally(ended -> null).get();
    cluster.requestJobResult(job).get();
  }
}
