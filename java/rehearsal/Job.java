package flinklet.rehearsal;

import flinklet.bridge.Channel;
import flinklet.bridge.Program;
import flinklet.release.Uploads;
import flinklet.snapshot.Reflect;
import flinklet.snapshot.Unsupported;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateChangelogOptions;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.JobVertex;
import org.apache.flink.runtime.state.StateBackend;
import org.apache.flink.runtime.state.StateBackendLoader;
import org.apache.flink.streaming.api.graph.StreamConfig;

/** The new job as a TaskManager gets it: in a fresh class loader, without what `main` set up. */
final class Job {
  /** Beyond this RocksDB works from disk, so memory does not grow with the state. */
  private static final String BACKEND_MEMORY = "128m";

  final ClassLoader userCode;
  final JobGraph graph;
  final Configuration jobOptions;
  final Configuration clusterOptions;
  private final Map<String, StreamConfig> operators = new HashMap<>();

  /** The JobManager or a task would not get the job out of its upload either. */
  static final class Unreadable extends Exception {
    private static final long serialVersionUID = 1;

    Unreadable(Throwable cause) {
      super(cause);
    }
  }

  Job(Program program, byte[] upload) throws Exception {
    userCode = program.packaged.getUserCodeClassLoader();
    try {
      graph = Uploads.read(upload, userCode);
    } catch (Exception | LinkageError e) {
      throw new Unreadable(e);
    }
    jobOptions = confined(graph.getJobConfiguration());
    clusterOptions = confined(program.configuration);
    for (JobVertex vertex : graph.getVertices()) {
      StreamConfig head = new StreamConfig(vertex.getConfiguration());
      for (StreamConfig one : head.getTransitiveChainedTaskConfigsWithSelf(userCode).values()) {
        operators.put(one.getOperatorID().toHexString(), one);
      }
    }
  }

  StreamConfig operator(String id) {
    StreamConfig config = operators.get(id);
    if (config == null) throw new Unsupported("Flink gives the operator another id than " + id);
    return config;
  }

  /** The one that its task would pick, with its files in the scratch folder. */
  StateBackend backend(StreamConfig operator, ClassLoader classes) throws Exception {
    StateBackend inCode = operator.getStateBackend(classes);
    if (inCode != null && Reflect.isA(inCode.getClass(), "RocksDBStateBackend")) {
      Reflect.set(Reflect.get(inCode, "rocksDBStateBackend"), "localRocksDbDirectories", null);
    } else if (inCode != null && Reflect.isA(inCode.getClass(), "EmbeddedRocksDBStateBackend")) {
      Reflect.set(inCode, "localRocksDbDirectories", null);
    }
    return StateBackendLoader.fromApplicationOrConfigOrDefault(
        inCode, jobOptions, clusterOptions, classes, null);
  }

  /** RocksDB and ForSt write from native code, which the guard does not see. */
  private static Configuration confined(Configuration given) {
    Configuration options = new Configuration(given);
    options.removeConfig(CheckpointingOptions.CHECKPOINTS_DIRECTORY);
    options.removeConfig(CheckpointingOptions.SAVEPOINT_DIRECTORY);
    options.set(CheckpointingOptions.CHECKPOINT_STORAGE, "jobmanager");
    options.set(StateChangelogOptions.ENABLE_STATE_CHANGE_LOG, false);
    // ForSt would take over the files of a snapshot that it may claim.
    options.setString("execution.state-recovery.claim-mode", "NO_CLAIM");
    String scratch = Channel.SCRATCH.getPath();
    for (String key : List.of("rocksdb.localdir", "rocksdb.log.dir", "forst.local-dir", "forst.log.dir")) {
      options.setString("state.backend." + key, scratch);
    }
    options.setString("state.backend.forst.primary-dir", "local-dir");
    options.removeKey("state.backend.forst.cache.dir");
    options.setString("state.backend.rocksdb.memory.fixed-per-slot", BACKEND_MEMORY);
    options.setString("state.backend.forst.memory.fixed-per-slot", BACKEND_MEMORY);
    return options;
  }
}
