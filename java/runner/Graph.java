package flinklet.runner;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;

/** A job's graph, as `src/packaging/flink-graph.ts` describes it field by field. */
public final class Graph {
  public String name;
  public HashMap<String, String> configuration;
  public ArrayList<Node> nodes;
  public String code;

  /** One operator. */
  public static final class Node implements Serializable {
    private static final long serialVersionUID = 1;

    public int position;
    public String name;
    public String description;
    public String uid;
    public String uidHash;
    public int parallelism;
    public String parallelismFrom;
    public int maxParallelism;
    public String chaining;
    public String slotSharingGroup;
    public ArrayList<Input> inputs;
    public String source;
    public boolean bounded;
    public String table;
    public ArrayList<State> states;
    public boolean declared;
    public boolean marked;
    public boolean broadcast;
  }

  /** The streams of one union. */
  public static final class Input implements Serializable {
    private static final long serialVersionUID = 1;

    public int slot;
    public boolean keyed;
    public ArrayList<Edge> edges;
  }

  /** From one producer. */
  public static final class Edge implements Serializable {
    private static final long serialVersionUID = 1;

    public int from;
    public String strategy;
    public String tag;
    public boolean blocking;
  }

  /** One that is known before any code runs. */
  public static final class State implements Serializable {
    private static final long serialVersionUID = 1;

    public String name;
    public String kind;
    public String type;
    public long ttlMs;
  }
}
