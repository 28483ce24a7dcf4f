package flinklet.runner;

import java.io.BufferedReader;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.channels.spi.AbstractInterruptibleChannel;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.function.ThrowingRunnable;

/** A Node process that answers one command at a time. It ends when its line does, or this JVM. */
final class Worker implements AutoCloseable {
  static final ConfigOption<String> NODE = ConfigOptions.key("flinklet.node.path").stringType().defaultValue("node");
  static final ConfigOption<MemorySize> HEAP =
      ConfigOptions.key("flinklet.worker.heap").memoryType().defaultValue(MemorySize.ofMebiBytes(512));

  /** Moves the line to descriptors 3 and 4, so that nothing which the job prints gets into it. */
  private static final String SHELL = "exec \"$@\" 3<&0 4>&1 </dev/null >&2";
  private static final int CANNOT_EXECUTE = 126;
  private static final int NOT_FOUND = 127;
  private static final byte[] END = new byte[0];
  private static final int QUEUED_FRAMES = 4;
  private static final int KEPT_LINES = 20;
  private static final long GRACE_MS = 3000;

  /** Takes the elements of an answer other than its end. */
  interface Listener {
    void on(Op op, ValueReader in) throws Exception;
  }

  /** A write to a full pipe ignores interrupts. Here one ends the process, and with it the write. */
  private final class Pipe extends AbstractInterruptibleChannel {
    void write(ValueWriter frame) throws IOException {
      begin();
      try {
        frame.sendTo(process.getOutputStream());
      } finally {
        end(true);
      }
    }

    @Override
    protected void implCloseChannel() {
      daemon("flinklet-worker-end", Worker.this::killAfterGrace);
    }
  }

  private final String node;
  private final Process process;
  private final Pipe pipe = new Pipe();
  private final BlockingQueue<byte[]> frames = new ArrayBlockingQueue<>(QUEUED_FRAMES);
  private final Deque<String> lastLines = new ArrayDeque<>();
  private final Thread reader;
  private final Thread printer;

  /** `wake` is called on another thread when the worker has something to do, or has ended. */
  Worker(ReadableConfig options, Runnable wake) throws IOException {
    node = options.get(NODE);
    String heap = "--max-old-space-size=" + options.get(HEAP).getMebiBytes();
    String boot = Packaged.text("boot.js");
    process = new ProcessBuilder("/bin/sh", "-c", SHELL, "sh", node, heap, "--expose-gc", "-e", boot).start();
    reader = daemon("flinklet-worker-frames", () -> readFrames(wake));
    printer = daemon("flinklet-worker-output", this::copyOutput);
    send(new ValueWriter().raw(Packaged.bytes("worker.js")));
  }

  void send(ValueWriter frame) {
    try {
      pipe.write(frame);
    } catch (IOException e) {
      // It has ended, or the task is cancelled. Waiting for its answer tells which.
    }
  }

  /** Sends a command, and returns its result. */
  <T> T call(ValueWriter command, Listener listener) throws Exception {
    send(command);
    while (true) {
      byte[] frame = frames.take();
      if (frame == END) throw ended();
      for (ValueReader in = new ValueReader(frame); !in.ended(); ) {
        Op op = Op.read(in);
        if (op == Op.DONE) return in.value();
        if (op != Op.FAILED) listener.on(op, in);
        else {
          WorkerException failure = new WorkerException(in.text(), false);
          throw in.truth() ? failure : new SuppressRestartsException(failure);
        }
      }
    }
  }

  private WorkerException ended() throws InterruptedException {
    String how = "closed its line";
    if (process.waitFor(GRACE_MS, TimeUnit.MILLISECONDS)) {
      int code = process.exitValue();
      if (code == NOT_FOUND || code == CANNOT_EXECUTE) {
        String advice = "Install Node.js 20.19 or later on this machine, or set " + NODE.key() + " to where it is.";
        return new WorkerException("Cannot start \"" + node + "\", which runs the job's functions. " + advice, true);
      }
      how = code > 128 ? "was ended by signal " + (code - 128) : "exited with code " + code;
    }
    printer.join(GRACE_MS);
    synchronized (lastLines) {
      String words = String.join("\n", lastLines);
      if (words.contains("heap out of memory")) how = "ran out of memory. Raise " + HEAP.key();
      return new WorkerException("The Node worker " + how + "." + (words.isEmpty() ? "" : " It printed:\n" + words), false);
    }
  }

  /** On a thread of its own, since a task that waited on the pipe could not be cancelled. */
  private void readFrames(Runnable wake) throws InterruptedException {
    try (DataInputStream in = new DataInputStream(process.getInputStream())) {
      for (byte[] head = new byte[ValueWriter.HEAD_BYTES]; ; ) {
        in.readFully(head);
        byte[] frame = new byte[new ValueReader(head).integer()];
        in.readFully(frame);
        if (frame.length == 0) wake.run();
        else frames.put(frame);
      }
    } catch (IOException e) {
      frames.put(END);
      wake.run();
    }
  }

  private void copyOutput() throws IOException {
    try (var lines = new BufferedReader(new InputStreamReader(process.getErrorStream(), StandardCharsets.UTF_8))) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        System.out.println(line);
        // Native stack frames would push out what explains them.
        if (line.isBlank() || line.matches(" ?\\d+: 0x.*")) continue;
        synchronized (lastLines) {
          lastLines.add(line);
          if (lastLines.size() > KEPT_LINES) lastLines.remove();
        }
      }
    }
  }

  private static Thread daemon(String name, ThrowingRunnable<Exception> work) {
    Runnable untilClosed =
        () -> {
          try {
            work.run();
          } catch (Exception e) {
            // The worker is being closed, or its task has ended and takes no more calls.
          }
        };
    Thread thread = new Thread(untilClosed, name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  /** Gives it a moment to close the job's functions. */
  @Override
  public void close() {
    boolean interrupted = Thread.interrupted();
    reader.interrupt();
    process.toHandle().destroy();
    try {
      process.getOutputStream().close();
    } catch (IOException e) {
      // It has ended already.
    }
    killAfterGrace();
    if (interrupted) Thread.currentThread().interrupt();
  }

  private void killAfterGrace() {
    try {
      process.waitFor(GRACE_MS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.toHandle().destroyForcibly();
  }
}
