package flinklet.runner;

import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.PhysicalTransformation;
import org.apache.flink.streaming.api.transformations.SideOutputTransformation;
import org.apache.flink.streaming.api.transformations.StreamExchangeMode;
import org.apache.flink.streaming.api.transformations.TwoInputTransformation;
import org.apache.flink.streaming.api.transformations.UnionTransformation;
import org.apache.flink.streaming.runtime.partitioner.BroadcastPartitioner;
import org.apache.flink.streaming.runtime.partitioner.ForwardPartitioner;
import org.apache.flink.streaming.runtime.partitioner.GlobalPartitioner;
import org.apache.flink.streaming.runtime.partitioner.KeyGroupStreamPartitioner;
import org.apache.flink.streaming.runtime.partitioner.RebalancePartitioner;
import org.apache.flink.streaming.runtime.partitioner.RescalePartitioner;
import org.apache.flink.streaming.runtime.partitioner.ShufflePartitioner;
import org.apache.flink.streaming.runtime.partitioner.StreamPartitioner;
import org.apache.flink.util.OutputTag;

/** Gives Flink one operator for each node of the graph, and a connector's own beside that. */
final class Translator {
  /** Records are bytes to Flink. They are called Objects because a connector's are Rows. */
  static final TypeInformation<Object> RECORDS = untyped(PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO);

  private final StreamExecutionEnvironment env;
  private final Run run;
  private final List<Transformation<Object>> made = new ArrayList<>();
  /** Made on first use, since Flink's planner takes seconds to load. */
  private Connectors connectors;

  Translator(StreamExecutionEnvironment env, Run run) {
    this.env = env;
    this.run = run;
  }

  @SuppressWarnings("unchecked")
  static <T> T untyped(Object typed) {
    return (T) typed;
  }

  void translate(List<Graph.Node> nodes) {
    for (Graph.Node node : nodes) {
      if (node.table != null && connectors == null) connectors = new Connectors(env);
      if (node.inputs.isEmpty()) made.add(node.table == null ? source(node) : connectorSource(node));
      else if (node.table != null) made.add(connectorSink(node));
      else if (node.broadcast && run.batch) made.add(operator(node, new BroadcastFirst(node, run), RECORDS));
      else made.add(operator(node, new NodeOperator(node, run, null), RECORDS));
    }
  }

  private Transformation<Object> source(Graph.Node node) {
    Transformation<Object> source =
        env.fromSource(new NodeSource(node, run), WatermarkStrategy.noWatermarks(), node.name, RECORDS).getTransformation();
    return applySettings(node, source);
  }

  private Transformation<Object> connectorSource(Graph.Node node) {
    Connectors.End end = connectors.source(node);
    Connectors.identify(node, end.transformations, part -> applySettings(node, part));
    var operator = new NodeOperator(node, run, end.rows);
    var rows = new OneInputTransformation<>(end.stream, "Records", operator, RECORDS, 1);
    env.addOperator(rows);
    Connectors.demote(node, applySettings(node, rows), "records");
    return rows;
  }

  private Transformation<Object> connectorSink(Graph.Node node) {
    Rows rows = connectors.declareSink(node);
    Transformation<Object> adapter = operator(node, new NodeOperator(node, run, rows), connectors.typeOf(rows));
    Connectors.demote(node, adapter, "rows");
    Connectors.identify(node, connectors.sink(node, adapter), part -> applySettings(node, part));
    return adapter;
  }

  private Transformation<Object> operator(Graph.Node node, NodeOperator operator, TypeInformation<Object> type) {
    Graph.Input first = node.inputs.get(0);
    Transformation<Object> transformation;
    if (node.inputs.size() == 1) {
      var one = new OneInputTransformation<>(union(first), node.name, operator, type, 1);
      if (first.keyed) {
        one.setStateKeySelector(keysOf(first));
        one.setStateKeyType(Types.STRING);
      }
      transformation = one;
    } else {
      Graph.Input second = node.inputs.get(1);
      var two = new TwoInputTransformation<>(union(first), union(second), node.name, operator, type, 1);
      if (first.keyed) {
        two.setStateKeySelectors(keysOf(first), keysOf(second));
        two.setStateKeyType(Types.STRING);
      }
      transformation = two;
    }
    env.addOperator(transformation);
    return applySettings(node, transformation);
  }

  private static Keys keysOf(Graph.Input input) {
    return input.keyed ? new Keys(input.slot) : null;
  }

  private <T> Transformation<T> applySettings(Graph.Node node, Transformation<T> transformation) {
    transformation.setName(node.name);
    if (node.description != null) transformation.setDescription(node.description);
    if (node.uid != null) transformation.setUid(node.uid);
    if (node.uidHash != null) transformation.setUidHash(node.uidHash);
    if (node.slotSharingGroup != null) transformation.setSlotSharingGroup(node.slotSharingGroup);
    // A connector may allow no more than one subtask.
    if (transformation.getMaxParallelism() != 1) {
      transformation.setParallelism(parallelismOf(node), "code".equals(node.parallelismFrom));
      if (node.maxParallelism > 0) transformation.setMaxParallelism(node.maxParallelism);
    }
    if (transformation instanceof PhysicalTransformation && (node.chaining != null || !transformation.getInputs().isEmpty())) {
      ChainingStrategy chaining = node.chaining == null ? ChainingStrategy.ALWAYS : ChainingStrategy.valueOf(node.chaining);
      ((PhysicalTransformation<?>) transformation).setChainingStrategy(chaining);
    }
    return transformation;
  }

  private int parallelismOf(Graph.Node node) {
    if ("input".equals(node.parallelismFrom)) return made.get(node.inputs.get(0).edges.get(0).from).getParallelism();
    return node.parallelism > 0 ? node.parallelism : env.getParallelism();
  }

  private Transformation<Object> union(Graph.Input input) {
    List<Transformation<Object>> streams = new ArrayList<>();
    for (Graph.Edge edge : input.edges) {
      Transformation<Object> stream = made.get(edge.from);
      if (edge.tag != null) stream = new SideOutputTransformation<>(stream, new OutputTag<>(edge.tag, RECORDS));
      if (edge.strategy != null) {
        StreamExchangeMode mode = edge.blocking && run.batch ? StreamExchangeMode.BATCH : StreamExchangeMode.UNDEFINED;
        stream = new PartitionTransformation<>(stream, partitioner(edge.strategy, input.slot), mode);
      }
      streams.add(stream);
    }
    return streams.size() == 1 ? streams.get(0) : new UnionTransformation<>(streams);
  }

  private static StreamPartitioner<Object> partitioner(String strategy, int slot) {
    switch (strategy) {
      case "HASH":
        return new KeyGroupStreamPartitioner<>(new Keys(slot), KeyGroupRangeAssignment.DEFAULT_LOWER_BOUND_MAX_PARALLELISM);
      case "FORWARD":
        return new ForwardPartitioner<>();
      case "REBALANCE":
        return new RebalancePartitioner<>();
      case "RESCALE":
        return new RescalePartitioner<>();
      case "SHUFFLE":
        return new ShufflePartitioner<>();
      case "BROADCAST":
        return new BroadcastPartitioner<>();
      case "GLOBAL":
        return new GlobalPartitioner<>();
      default:
        throw new IllegalArgumentException("There is no ship strategy " + strategy);
    }
  }
}
