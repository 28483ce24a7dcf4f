package flinklet.rehearsal;

import java.util.Set;
import java.util.concurrent.TimeUnit;

/** The threads that an operator starts. What they try at once is the operator's deed. */
final class Stragglers {
  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final Set<Thread> earlier = Thread.getAllStackTraces().keySet();

  /** Until each has ended or waits. */
  void await() throws InterruptedException {
    long start = System.nanoTime();
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (earlier.contains(thread)) continue;
      while (isBusy(thread) && System.nanoTime() - start < PATIENCE_NANOS) thread.join(5);
    }
  }

  private static boolean isBusy(Thread thread) {
    Thread.State state = thread.getState();
    return state == Thread.State.RUNNABLE || state == Thread.State.BLOCKED;
  }
}
