package flinklet.rehearsal;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.runtime.checkpoint.JobManagerTaskRestore;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.checkpoint.RoundRobinOperatorStateRepartitioner;
import org.apache.flink.runtime.checkpoint.StateAssignmentOperation;
import org.apache.flink.runtime.checkpoint.StateObjectCollection;
import org.apache.flink.runtime.checkpoint.TaskStateSnapshot;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.jobgraph.OperatorInstanceID;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.OperatorStateHandle;

/** An operator's state, dealt out to its new subtasks by the JobManager's own code. */
final class Assignment {
  final OperatorState old;
  final int parallelism;
  final int maxParallelism;
  private final long checkpointId;
  private final List<KeyGroupRange> keyGroups;
  private final Map<OperatorInstanceID, List<OperatorStateHandle>> managed;
  private final Map<OperatorInstanceID, List<OperatorStateHandle>> raw;

  Assignment(long checkpointId, OperatorState old, int parallelism, int maxParallelism) {
    this.checkpointId = checkpointId;
    this.old = old;
    this.parallelism = parallelism;
    this.maxParallelism = maxParallelism;
    keyGroups = StateAssignmentOperation.createKeyGroupPartitions(maxParallelism, parallelism);
    managed = dealOut(OperatorSubtaskState::getManagedOperatorState);
    raw = dealOut(OperatorSubtaskState::getRawOperatorState);
  }

  JobManagerTaskRestore of(OperatorID operator, int subtask) {
    OperatorInstanceID instance = OperatorInstanceID.of(subtask, old.getOperatorID());
    KeyGroupRange range = keyGroups.get(subtask);
    OperatorSubtaskState state =
        OperatorSubtaskState.builder()
            .setManagedOperatorState(new StateObjectCollection<>(managed.get(instance)))
            .setRawOperatorState(new StateObjectCollection<>(raw.get(instance)))
            .setManagedKeyedState(
                new StateObjectCollection<>(StateAssignmentOperation.getManagedKeyedStateHandles(old, range)))
            .setRawKeyedState(
                new StateObjectCollection<>(StateAssignmentOperation.getRawKeyedStateHandles(old, range)))
            .build();
    return new JobManagerTaskRestore(checkpointId, new TaskStateSnapshot(Map.of(operator, state)));
  }

  private Map<OperatorInstanceID, List<OperatorStateHandle>> dealOut(
      Function<OperatorSubtaskState, StateObjectCollection<OperatorStateHandle>> handles) {
    Map<OperatorInstanceID, List<OperatorStateHandle>> dealt = new HashMap<>();
    StateAssignmentOperation.reDistributePartitionableStates(
        Map.of(old.getOperatorID(), old), parallelism, handles, RoundRobinOperatorStateRepartitioner.INSTANCE, dealt);
    return dealt;
  }
}
