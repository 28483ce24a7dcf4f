package flinklet.snapshot;

import flinklet.bridge.Channel;
import java.util.Map;

/** Tells Flinklet, a few times a second, how much has been read. That also shows it is not stuck. */
public final class Progress {
  private static final long EVERY_NANOS = 200_000_000;

  private final Channel channel;
  private long bytes;
  private long toldAt = System.nanoTime();

  public Progress(Channel channel) {
    this.channel = channel;
  }

  public void add(long more) {
    bytes += more;
    long now = System.nanoTime();
    if (now - toldAt < EVERY_NANOS) return;
    toldAt = now;
    channel.send(Map.of("type", "progress", "bytes", bytes));
  }
}
