package flinklet.runner;

/** A job's TypeScript has thrown, or its process has ended. The message holds the TypeScript stack. */
public final class WorkerException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Node could not be started. */
  final boolean noNode;

  WorkerException(String message, boolean noNode) {
    super(message);
    this.noNode = noNode;
  }
}
