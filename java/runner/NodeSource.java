package flinklet.runner;

import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** A source that is written in TypeScript. */
final class NodeSource implements Source<Object, Split, byte[]> {
  private static final long serialVersionUID = 1;

  private final Graph.Node node;
  private final Run run;

  NodeSource(Graph.Node node, Run run) {
    this.node = node;
    this.run = run;
  }

  @Override
  public Boundedness getBoundedness() {
    return node.bounded ? Boundedness.BOUNDED : Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<Object, Split> createReader(SourceReaderContext context) {
    return new NodeReader(node, run, context);
  }

  @Override
  public SplitEnumerator<Split, byte[]> createEnumerator(SplitEnumeratorContext<Split> context) {
    return new Dealer(context, new byte[0]);
  }

  @Override
  public SplitEnumerator<Split, byte[]> restoreEnumerator(SplitEnumeratorContext<Split> context, byte[] input) {
    return new Dealer(context, input);
  }

  @Override
  public SimpleVersionedSerializer<Split> getSplitSerializer() {
    return new Split.Serializer();
  }

  @Override
  public SimpleVersionedSerializer<byte[]> getEnumeratorCheckpointSerializer() {
    return new Dealer.Serializer(node.source);
  }
}
