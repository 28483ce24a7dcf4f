package flinklet.bridge;

import flinklet.release.Uploads;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import org.apache.flink.api.dag.Pipeline;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;

/** Runs a jar's `main` up to its first `execute()`, and answers with the graph. */
public final class Capture {
  private Capture() {}

  public static void main(String[] args) throws Exception {
    Channel channel = Channel.open();
    answer(channel, channel.receive().json);
    channel.receive();
  }

  /**
   * Sends "graph" with the upload, "returned" if there was no job, or "failed". The graph comes with
   * its uids, of which 1.20 uploads only the hashes.
   */
  public static void answer(Channel channel, JsonNode request) throws InterruptedException {
    Properties properties = (Properties) System.getProperties().clone();
    CompletableFuture<byte[]> upload = new CompletableFuture<>();
    List<String> uids = new ArrayList<>();
    new Thread(() -> run(request, upload, uids), "main").start();
    try {
      byte[] bytes = upload.get();
      if (bytes == null) channel.send(Map.of("type", "returned"));
      else channel.send(Map.of("type", "graph", "uids", uids), bytes);
    } catch (ExecutionException e) {
      channel.send(Map.of("type", "failed", "failure", Failures.toJson(e.getCause())));
    }
    // A TaskManager would not see what `main` has set.
    System.setProperties(properties);
  }

  private static void run(JsonNode request, CompletableFuture<byte[]> upload, List<String> uids) {
    try {
      new Program(request)
          .run(
              (pipeline, options, userCode) -> {
                uids.addAll(uidsOf(pipeline));
                upload.complete(Uploads.write(pipeline, options, userCode));
                // Never returns: what follows `execute()` is written for a job that has run.
                return new CompletableFuture<CompletableFuture<JobClient>>().join();
              });
      upload.complete(null);
    } catch (Throwable e) {
      upload.completeExceptionally(e);
    }
  }

  private static List<String> uidsOf(Pipeline pipeline) {
    if (!(pipeline instanceof StreamGraph)) return List.of();
    return ((StreamGraph) pipeline)
        .getStreamNodes().stream().map(StreamNode::getTransformationUID).filter(Objects::nonNull).collect(Collectors.toList());
  }
}
