package flinklet.snapshot;

/** A limit of Flinklet's, which says nothing about the job. */
public final class Unsupported extends RuntimeException {
  private static final long serialVersionUID = 1;

  public Unsupported(String message) {
    super(message);
  }
}
