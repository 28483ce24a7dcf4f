package flinklet.release;

import org.apache.flink.api.dag.Pipeline;
import org.apache.flink.client.deployment.executors.PipelineExecutorUtils;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.util.InstantiationUtil;

/** What this release's client sends to `POST /jobs`: a JobGraph. */
public final class Uploads {
  private Uploads() {}

  public static byte[] write(Pipeline pipeline, Configuration options, ClassLoader userCode)
      throws Exception {
    return InstantiationUtil.serializeObject(
        PipelineExecutorUtils.getJobGraph(pipeline, options, userCode));
  }

  public static JobGraph read(byte[] upload, ClassLoader userCode) throws Exception {
    return InstantiationUtil.deserializeObject(upload, userCode);
  }
}
