package flinklet.jars;

import flinklet.bridge.Channel;
import flinklet.bridge.Failures;
import flinklet.bridge.Program;
import java.util.Map;
import java.util.concurrent.ForkJoinPool;
import org.apache.flink.client.program.PackagedProgram;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.plugin.PluginUtils;
import org.apache.flink.core.security.FlinkSecurityManager;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.util.ExceptionUtils;

/**
 * Stands for the JobManager's JVM: runs one `main` after another. The first message holds the
 * cluster's options. Each request is answered with "unloadable", "failed" or "returned", and then
 * with "ready" or, if the program has left something behind, "spent".
 */
public final class MainHost {
  /** How long a pool that has been shut down may take to end its threads. */
  private static final long WIND_DOWN_MS = 200;

  private MainHost() {}

  public static void main(String[] args) throws Exception {
    Channel channel = Channel.open();
    Configuration cluster = Program.configurationOf(channel.receive().json);
    FileSystem.initialize(cluster, PluginUtils.createPluginManagerFromRootFolder(cluster));
    FlinkSecurityManager.setFromConfiguration(cluster);
    Calls calls = new Calls(channel);
    while (true) {
      Channel.Message message = channel.receive();
      if (message.json.has("replyTo")) calls.complete(message);
      else new Thread(() -> serve(channel, calls, message.json), "flink-jar-runner").start();
    }
  }

  private static void serve(Channel channel, Calls calls, JsonNode request) {
    String stage = "unloadable";
    ClassLoader userCode = null;
    boolean spent = false;
    try {
      Configuration options = Program.configurationOf(request);
      String plan;
      try (PackagedProgram program = Modes.load(request, options)) {
        stage = "failed";
        userCode = program.getUserCodeClassLoader();
        plan = Modes.invoke(request, program, options, calls);
      }
      channel.send(Map.of("type", "returned", "plan", plan));
    } catch (Throwable e) {
      spent = ExceptionUtils.findThrowable(e, VirtualMachineError.class).isPresent();
      channel.send(Map.of("type", stage, "failure", Failures.toJson(e)));
    }
    channel.send(Map.of("type", spent || hasThreads(userCode) || hasWork() ? "spent" : "ready"));
  }

  /** The common pool's threads have no class loader of the program's. A child ends with the JVM. */
  private static boolean hasWork() {
    return !ForkJoinPool.commonPool().isQuiescent()
        || ProcessHandle.current().children().findAny().isPresent();
  }

  /** Such a thread could exit, or take the memory, under the next program. */
  private static boolean hasThreads(ClassLoader userCode) {
    if (userCode == null) return false;
    try {
      for (Thread thread : Thread.getAllStackTraces().keySet()) {
        if (thread.getContextClassLoader() != userCode) continue;
        thread.join(WIND_DOWN_MS);
        if (thread.isAlive()) return true;
      }
      return false;
    } catch (InterruptedException e) {
      return true;
    }
  }
}
