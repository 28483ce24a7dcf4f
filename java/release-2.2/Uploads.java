package flinklet.release;

import org.apache.flink.api.dag.Pipeline;
import org.apache.flink.client.deployment.executors.PipelineExecutorUtils;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.util.InstantiationUtil;

/** What this release's client sends to `POST /jobs`: a StreamGraph. */
public final class Uploads {
  private Uploads() {}

  public static byte[] write(Pipeline pipeline, Configuration options, ClassLoader userCode)
      throws Exception {
    StreamGraph graph = PipelineExecutorUtils.getStreamGraph(pipeline, options);
    graph.serializeUserDefinedInstances();
    return InstantiationUtil.serializeObject(graph);
  }

  /** Compiles it, as the JobManager does. */
  public static JobGraph read(byte[] upload, ClassLoader userCode) throws Exception {
    StreamGraph graph = InstantiationUtil.deserializeObject(upload, userCode);
    graph.deserializeUserDefinedInstances(userCode, Runnable::run);
    return graph.getJobGraph(userCode);
  }
}
