package flinklet.runner;

import org.apache.flink.streaming.api.operators.BoundedMultiInput;
import org.apache.flink.streaming.api.operators.InputSelectable;
import org.apache.flink.streaming.api.operators.InputSelection;

/** For BATCH, where broadcast state is complete before the first other record. */
final class BroadcastFirst extends NodeOperator implements InputSelectable, BoundedMultiInput {
  private static final long serialVersionUID = 1;

  private transient boolean complete;

  BroadcastFirst(Graph.Node node, Run run) {
    super(node, run, null);
  }

  @Override
  public InputSelection nextSelection() {
    return complete ? InputSelection.ALL : InputSelection.SECOND;
  }

  @Override
  public void endInput(int input) {
    complete |= input == 2;
  }
}
