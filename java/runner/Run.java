package flinklet.runner;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.UUID;

/** What one run of the jar's `main` tells all its workers. */
final class Run implements Serializable {
  private static final long serialVersionUID = 1;

  final String id = UUID.randomUUID().toString();
  /** Those of the workers' options that the job sets. The others are the TaskManager's. */
  final HashMap<String, String> options = new HashMap<>();
  ArrayList<String> args;
  /** `Graph.code`, or null for the one in the jar. */
  String code;
  boolean batch;
  /** Whether a checkpoint follows the end of a task's input. */
  boolean checkpointing;
  boolean unaligned;
}
