package flinklet.jars;

import flinklet.bridge.Channel;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.util.InstantiationUtil;
import org.apache.flink.util.SerializedThrowable;

/** What a running `main` asks of Flinklet's Dispatcher, from any of its threads. */
final class Calls {
  private static final ClassLoader FLINK = Calls.class.getClassLoader();

  private final Channel channel;
  private final AtomicInteger lastId = new AtomicInteger();
  private final Map<Integer, CompletableFuture<JsonNode>> open = new ConcurrentHashMap<>();

  Calls(Channel channel) {
    this.channel = channel;
  }

  CompletableFuture<JsonNode> ask(Map<String, ?> call, byte[] bytes) {
    int id = lastId.incrementAndGet();
    CompletableFuture<JsonNode> reply = new CompletableFuture<>();
    open.put(id, reply);
    channel.send(Map.of("type", "call", "id", id, "call", call), bytes);
    return reply;
  }

  /** A reply has a value, or the bytes of a failure. */
  void complete(Channel.Message message) throws IOException, ClassNotFoundException {
    CompletableFuture<JsonNode> reply = open.remove(message.json.get("replyTo").asInt());
    Throwable failure =
        message.bytes.length == 0 ? null : failureIn(message.bytes).deserializeError(FLINK);
    // What the program has chained to the reply may wait for another one.
    Runnable settle =
        failure == null
            ? () -> reply.complete(message.json.path("value"))
            : () -> reply.completeExceptionally(failure);
    new Thread(settle, "flinklet-reply").start();
  }

  static SerializedThrowable failureIn(byte[] bytes) throws IOException, ClassNotFoundException {
    return InstantiationUtil.deserializeObject(bytes, FLINK);
  }
}
