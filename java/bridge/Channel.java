package flinklet.bridge;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.util.FileUtils;

/**
 * The line to Flinklet, on descriptor 3, so that nothing which user code prints gets into it. A
 * frame is two lengths, JSON and bytes. The JVM ends when the line does.
 */
public final class Channel {
  /** Flinklet makes it for this JVM alone. */
  public static final File SCRATCH = new File(System.getProperty("java.io.tmpdir"));

  private static final ObjectMapper JSON = new ObjectMapper();

  /** One frame. */
  public static final class Message {
    public final JsonNode json;
    public final byte[] bytes;

    private Message(JsonNode json, byte[] bytes) {
      this.json = json;
      this.bytes = bytes;
    }
  }

  private final BlockingQueue<Message> received = new LinkedBlockingQueue<>();
  private final DataOutputStream out;

  private Channel(FileDescriptor line) {
    out = new DataOutputStream(new BufferedOutputStream(new FileOutputStream(line)));
    DataInputStream in = new DataInputStream(new BufferedInputStream(new FileInputStream(line)));
    Thread reader = new Thread(() -> readUntilClosed(in), "flinklet-channel");
    reader.setDaemon(true);
    reader.start();
  }

  public static Channel open() throws ReflectiveOperationException {
    Constructor<FileDescriptor> numbered = FileDescriptor.class.getDeclaredConstructor(int.class);
    numbered.setAccessible(true);
    return new Channel(numbered.newInstance(3));
  }

  public Message receive() throws InterruptedException {
    return received.take();
  }

  public void send(Map<String, ?> json) {
    send(json, new byte[0]);
  }

  public synchronized void send(Map<String, ?> json, byte[] bytes) {
    try {
      byte[] text = JSON.writeValueAsBytes(json);
      out.writeInt(text.length);
      out.writeInt(bytes.length);
      out.write(text);
      out.write(bytes);
      out.flush();
    } catch (IOException e) {
      end();
    }
  }

  private void readUntilClosed(DataInputStream in) {
    try {
      while (true) {
        byte[] text = new byte[in.readInt()];
        byte[] bytes = new byte[in.readInt()];
        in.readFully(text);
        in.readFully(bytes);
        received.add(new Message(JSON.readTree(text), bytes));
      }
    } catch (IOException e) {
      end();
    }
  }

  /** Flinklet was killed, so nobody else is left to clean up. User code's hooks do not run. */
  private static void end() {
    try {
      // Other threads may still add files.
      for (int tries = 0; tries < 5 && SCRATCH.exists(); tries++) {
        FileUtils.deleteDirectoryQuietly(SCRATCH);
      }
      killOwnGroup();
    } catch (ReflectiveOperationException e) {
      // Then `halt` has to do.
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }

  /** It ends the JVM's children too. And once ForSt has run, `halt` waits for its threads for ever. */
  private static void killOwnGroup() throws ReflectiveOperationException {
    Method kill =
        Class.forName("java.lang.ProcessHandleImpl").getDeclaredMethod("destroy0", long.class, long.class, boolean.class);
    kill.setAccessible(true);
    kill.invoke(null, -ProcessHandle.current().pid(), 0L, true);
  }
}
