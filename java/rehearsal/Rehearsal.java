package flinklet.rehearsal;

import flinklet.bridge.Capture;
import flinklet.bridge.Channel;
import flinklet.bridge.Failures;
import flinklet.bridge.Program;
import flinklet.snapshot.Contents;
import flinklet.snapshot.Mirror;
import flinklet.snapshot.Progress;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;

/** Answers `flinklet check` and `flinklet inspect`, one request at a time, with facts alone. */
public final class Rehearsal {
  /** Whose code a thread runs: "main", or an operator's id. Threads pass it on to those they start. */
  private static final InheritableThreadLocal<String> OWNER = new InheritableThreadLocal<>();

  private final Channel channel;
  private final Set<List<String>> told = ConcurrentHashMap.newKeySet();
  /** For the threads that inherit nothing. */
  private volatile String latestOwner;
  private ClassLoader userCode = Rehearsal.class.getClassLoader();
  private Job job;
  private CheckpointMetadata snapshot;

  private Rehearsal(Channel channel) {
    this.channel = channel;
  }

  public static void main(String[] args) throws Exception {
    Channel channel = Channel.open();
    Rehearsal rehearsal = new Rehearsal(channel);
    while (true) {
      Channel.Message request = channel.receive();
      try {
        rehearsal.answer(request.json, request.bytes);
      } catch (Throwable e) {
        channel.send(Map.of("type", "failed", "failure", Failures.toJson(e)));
      }
    }
  }

  private void answer(JsonNode request, byte[] bytes) throws Exception {
    latestOwner = request.path("operatorId").asText("main");
    OWNER.set(latestOwner);
    switch (request.get("type").asText()) {
      case "guard":
        guard(request);
        channel.send(Map.of("type", "done", "maxHeapBytes", Runtime.getRuntime().maxMemory()));
        break;
      case "main":
        Capture.answer(channel, request.get("program"));
        break;
      case "load":
        load(request, bytes);
        channel.send(Map.of("type", "done"));
        break;
      case "restore":
        int parallelism = request.get("parallelism").asInt();
        int maxParallelism = request.get("maxParallelism").asInt();
        var assignment = new Assignment(snapshot.getCheckpointId(), stateOf(request), parallelism, maxParallelism);
        Stragglers stragglers = new Stragglers();
        var facts = new OperatorRehearsal(job, latestOwner, assignment, channel).run();
        stragglers.await();
        channel.send(Map.of("type", "done", "facts", facts));
        break;
      case "start":
        // These come last. What was allowed for the sake of a proof, they do not need.
        Guard.allowNothing();
        channel.send(Map.of("type", "done", "facts", EmptyStart.run(job, request, snapshot.getCheckpointId(), channel)));
        break;
      default:
        var contents = new Contents(userCode, new Progress(channel)).of(stateOf(request));
        channel.send(Map.of("type", "done", "facts", contents));
    }
  }

  private void guard(JsonNode request) throws IOException {
    List<Path> readOnly = new ArrayList<>();
    for (String path : Program.texts(request.get("readOnly"))) readOnly.add(new File(path).getCanonicalFile().toPath());
    Guard.configure(new HashSet<>(Program.texts(request.get("allow"))), readOnly, this::denied);
  }

  /** Once for each kind, so that code which tries again for ever still runs out of time. */
  private void denied(String kind, String target) {
    String owner = OWNER.get() == null ? latestOwner : OWNER.get();
    if (!told.add(List.of(owner, kind))) return;
    channel.send(Map.of("type", "denied", "owner", owner, "kind", kind, "target", target));
  }

  private void load(JsonNode request, byte[] upload) throws Exception {
    if (request.has("program")) {
      Program program = new Program(request.get("program"));
      userCode = program.packaged.getUserCodeClassLoader();
      job = new Job(program, upload);
    } else if (request.has("jars")) {
      userCode = Contents.classesIn(Program.texts(request.get("jars")));
    }
    snapshot = Mirror.open(request.get("snapshot"), userCode);
  }

  private OperatorState stateOf(JsonNode request) {
    String id = request.get("stateId").asText();
    return snapshot.getOperatorStates().stream()
        .filter(state -> state.getOperatorID().toHexString().equals(id))
        .findFirst()
        .orElseThrow();
  }
}
