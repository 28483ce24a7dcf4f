package flinklet.runner;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.transformations.PhysicalTransformation;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamStatementSet;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.runtime.typeutils.ExternalTypeInfo;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.utils.DataTypeUtils;
import org.apache.flink.table.types.utils.TypeConversions;

/** Flink's own sources and sinks, which its Table API finds by name. */
final class Connectors {
  /** A source's operators, from the one that reads to the one that gives `stream`. */
  static final class End {
    Transformation<Object> stream;
    List<Transformation<?>> transformations;
    Rows rows;
  }

  private final StreamExecutionEnvironment env;
  private final StreamTableEnvironment tables;

  Connectors(StreamExecutionEnvironment env) {
    this.env = env;
    tables = StreamTableEnvironment.create(env);
  }

  End source(Graph.Node node) {
    Table table = declare(node);
    End end = new End();
    end.stream = Translator.untyped(tables.toDataStream(table).getTransformation());
    end.transformations = new ArrayList<>();
    for (Transformation<?> part : operatorsBehind(end.stream, null)) end.transformations.add(0, part);
    end.rows = new Rows(node.name, table.getResolvedSchema().toSourceRowDataType().getLogicalType());
    return end;
  }

  Rows declareSink(Graph.Node node) {
    return new Rows(node.name, declare(node).getResolvedSchema().toSinkRowDataType().getLogicalType());
  }

  TypeInformation<Object> typeOf(Rows rows) {
    DataType type = DataTypeUtils.removeTimeAttribute(TypeConversions.fromLogicalToDataType(rows.type));
    return ExternalTypeInfo.of(type);
  }

  /** A sink's operators, from the last one back to the one after `rows`. */
  List<Transformation<?>> sink(Graph.Node node, Transformation<Object> rows) {
    StreamStatementSet statements = tables.createStatementSet();
    statements.addInsert(nameOf(node), tables.fromDataStream(new DataStream<>(env, rows)));
    statements.attachAsDataStream();
    List<Transformation<?>> all = env.getTransformations();
    return operatorsBehind(all.get(all.size() - 1), rows);
  }

  /** All get the node's settings. The first also gets its name and uid, and the others uids made from that. */
  static void identify(Graph.Node node, List<Transformation<?>> parts, Consumer<Transformation<?>> applySettings) {
    for (int index = 0; index < parts.size(); index++) {
      Transformation<?> part = parts.get(index);
      String name = part.getName();
      int parallelism = part.getParallelism();
      boolean fixed = part.isParallelismConfigured();
      applySettings.accept(part);
      // Such as one that commits for all the others.
      if (fixed) part.setParallelism(parallelism);
      if (index == 0) continue;
      part.setName(name);
      if (node.uid != null) part.setUid(node.uid + "/" + index);
    }
  }

  /** For the operator between the connector and the job's functions. */
  static void demote(Graph.Node node, Transformation<?> adapter, String role) {
    adapter.setName(node.name + " (" + role + ")");
    if (node.uid != null) adapter.setUid(node.uid + "/" + role);
  }

  private Table declare(Graph.Node node) {
    tables.executeSql("CREATE TEMPORARY TABLE " + nameOf(node) + " " + node.table);
    return tables.from(nameOf(node));
  }

  /** It shows in Flink's messages, so it is the operator's where that is certain to be unique. */
  private static String nameOf(Graph.Node node) {
    return "`" + (node.uid == null ? node.name + " " + node.position : node.uid).replace("`", "``") + "`";
  }

  private static List<Transformation<?>> operatorsBehind(Transformation<?> last, Transformation<?> until) {
    List<Transformation<?>> found = new ArrayList<>();
    for (Transformation<?> part = last; part != null && part != until; ) {
      if (part instanceof PhysicalTransformation) found.add(part);
      part = part.getInputs().isEmpty() ? null : part.getInputs().get(0);
    }
    return found;
  }
}
