package flinklet.runner;

import org.apache.flink.api.common.accumulators.Accumulator;
import org.apache.flink.api.common.accumulators.DoubleCounter;
import org.apache.flink.api.common.accumulators.DoubleMaximum;
import org.apache.flink.api.common.accumulators.DoubleMinimum;
import org.apache.flink.api.common.accumulators.SimpleAccumulator;
import org.apache.flink.api.common.functions.RuntimeContext;

/** Shows Flink what a task's accumulators are in its worker. */
final class Accumulators {
  private final RuntimeContext context;

  Accumulators(RuntimeContext context) {
    this.context = context;
  }

  void set(String name, String type, Object value) {
    if (context.getAccumulator(name) == null) context.addAccumulator(name, create(type));
    Accumulator<Object, ?> accumulator = context.getAccumulator(name);
    accumulator.resetLocal();
    accumulator.add(value);
  }

  /** A counter is always a DoubleCounter, since Flink merges only accumulators of one class. */
  private static SimpleAccumulator<?> create(String type) {
    if (type.equals("Text")) return new Text();
    if (type.equals("DoubleMinimum")) return new DoubleMinimum();
    return type.equals("DoubleMaximum") ? new DoubleMaximum() : new DoubleCounter();
  }

  /** Of a single subtask. */
  private static final class Text implements SimpleAccumulator<String> {
    private static final long serialVersionUID = 1;

    private String text = "";

    @Override
    public void add(String more) {
      text += more;
    }

    @Override
    public String getLocalValue() {
      return text;
    }

    @Override
    public void resetLocal() {
      text = "";
    }

    @Override
    public void merge(Accumulator<String, String> other) {
      add(other.getLocalValue());
    }

    @Override
    public Text clone() {
      Text copy = new Text();
      copy.text = text;
      return copy;
    }
  }
}
