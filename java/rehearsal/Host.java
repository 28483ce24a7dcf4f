package flinklet.rehearsal;

import flinklet.bridge.Channel;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobInfoImpl;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.accumulators.AccumulatorRegistry;
import org.apache.flink.runtime.checkpoint.JobManagerTaskRestore;
import org.apache.flink.runtime.checkpoint.channel.ChannelStateWriteRequestExecutorFactory;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.executiongraph.ExecutionAttemptID;
import org.apache.flink.runtime.executiongraph.ExecutionGraphID;
import org.apache.flink.runtime.externalresource.ExternalResourceInfoProvider;
import org.apache.flink.runtime.io.disk.iomanager.IOManager;
import org.apache.flink.runtime.io.disk.iomanager.IOManagerAsync;
import org.apache.flink.runtime.io.network.api.writer.ResultPartitionWriter;
import org.apache.flink.runtime.io.network.partition.consumer.IndexedInputGate;
import org.apache.flink.runtime.jobgraph.JobVertexID;
import org.apache.flink.runtime.jobgraph.tasks.InputSplitProvider;
import org.apache.flink.runtime.memory.MemoryManager;
import org.apache.flink.runtime.memory.SharedResources;
import org.apache.flink.runtime.metrics.groups.UnregisteredMetricGroups;
import org.apache.flink.runtime.query.KvStateRegistry;
import org.apache.flink.runtime.scheduler.strategy.ExecutionVertexID;
import org.apache.flink.runtime.state.LocalRecoveryConfig;
import org.apache.flink.runtime.state.TaskExecutorStateChangelogStoragesManager;
import org.apache.flink.runtime.state.TaskLocalStateStore;
import org.apache.flink.runtime.state.TaskStateManagerImpl;
import org.apache.flink.runtime.taskexecutor.GlobalAggregateManager;
import org.apache.flink.runtime.taskmanager.CheckpointResponder;
import org.apache.flink.runtime.taskmanager.TaskManagerRuntimeInfo;
import org.apache.flink.streaming.api.graph.StreamConfig;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.runtime.tasks.StreamTask;
import org.apache.flink.util.SimpleUserCodeClassLoader;

/** A task for one operator to live in. It has no input and no output, and is never run. */
final class Host extends StreamTask<Object, StreamOperator<Object>> {
  private static final long MANAGED_MEMORY_BYTES = 512L << 20;
  private static final IOManager IO = new IOManagerAsync(Channel.SCRATCH.getPath());
  private static final TaskExecutorStateChangelogStoragesManager CHANGELOGS =
      new TaskExecutorStateChangelogStoragesManager();

  /** `restore` is null for a start without state. */
  Host(Job job, StreamConfig operator, TaskInfo info, JobManagerTaskRestore restore, ClassLoader classes)
      throws Exception {
    super(environment(job, operator, info, restore, classes));
  }

  @Override
  protected void init() {}

  void release() throws Exception {
    cleanUpInternal();
    getCancelables().close();
    mailboxProcessor.close();
    timerService.shutdownService();
    systemTimerService.shutdownService();
    getAsyncOperationsThreadPool().shutdownNow();
    getEnvironment().getMemoryManager().shutdown();
  }

  private static Environment environment(
      Job job, StreamConfig operator, TaskInfo info, JobManagerTaskRestore restore, ClassLoader classes)
      throws Exception {
    JobID jobId = job.graph.getJobID();
    JobVertexID vertexId = new JobVertexID();
    ExecutionVertexID subtask = new ExecutionVertexID(vertexId, info.getIndexOfThisSubtask());
    ExecutionAttemptID attempt = new ExecutionAttemptID(new ExecutionGraphID(), subtask, 0);
    Map<String, Object> answers = new HashMap<>();
    answers.put("getJobID", jobId);
    answers.put("getJobInfo", new JobInfoImpl(jobId, job.graph.getName()));
    answers.put("getJobType", job.graph.getJobType());
    answers.put("getJobVertexId", vertexId);
    answers.put("getExecutionId", attempt);
    answers.put("getTaskInfo", info);
    answers.put("getJobConfiguration", job.jobOptions);
    answers.put("getTaskConfiguration", withoutOutputs(operator));
    answers.put("getExecutionConfig", job.graph.getSerializedExecutionConfig().deserializeValue(classes));
    answers.put("getUserCodeClassLoader", SimpleUserCodeClassLoader.create(classes));
    answers.put("getTaskManagerInfo", taskManager(job.clusterOptions));
    answers.put("getTaskStateManager", stateManager(jobId, attempt, restore));
    answers.put("getDistributedCacheEntries", cachedFiles(job));
    answers.put("getMetricGroup", UnregisteredMetricGroups.createUnregisteredTaskMetricGroup());
    answers.put("getIOManager", IO);
    answers.put("getMemoryManager", MemoryManager.create(MANAGED_MEMORY_BYTES, MemoryManager.DEFAULT_PAGE_SIZE));
    answers.put("getSharedResources", new SharedResources());
    answers.put("getAccumulatorRegistry", new AccumulatorRegistry(jobId, attempt));
    answers.put("getTaskKvStateRegistry", new KvStateRegistry().createTaskRegistry(jobId, vertexId));
    answers.put("getExternalResourceInfoProvider", ExternalResourceInfoProvider.NO_EXTERNAL_RESOURCES);
    answers.put("getChannelStateExecutorFactory", new ChannelStateWriteRequestExecutorFactory(jobId));
    answers.put("getGlobalAggregateManager", Fakes.of(GlobalAggregateManager.class, Map.of()));
    answers.put("getInputSplitProvider", Fakes.of(InputSplitProvider.class, Map.of()));
    answers.put("getAllWriters", new ResultPartitionWriter[0]);
    answers.put("getAllInputGates", new IndexedInputGate[0]);
    return Fakes.of(Environment.class, answers);
  }

  private static Configuration withoutOutputs(StreamConfig operator) {
    Configuration options = new Configuration(operator.getConfiguration());
    for (String key : List.of("vertexNonChainedOutputs", "checkpointstorage", "statebackend", "enablechangelog")) {
      options.removeKey(key);
    }
    return options;
  }

  private static TaskManagerRuntimeInfo taskManager(Configuration options) {
    return Fakes.of(
        TaskManagerRuntimeInfo.class,
        Map.of(
            "getConfiguration", options,
            "getTmpDirectories", new String[] {Channel.SCRATCH.getPath()},
            "getTmpWorkingDirectory", Channel.SCRATCH,
            "getTaskManagerExternalAddress", "localhost",
            "getTaskManagerBindAddress", "localhost",
            "shouldExitJvmOnOutOfMemoryError", false));
  }

  private static TaskStateManagerImpl stateManager(
      JobID jobId, ExecutionAttemptID attempt, JobManagerTaskRestore restore) {
    Map<String, Object> noLocalState = new HashMap<>();
    noLocalState.put("getLocalRecoveryConfig", LocalRecoveryConfig.BACKUP_AND_RECOVERY_DISABLED);
    noLocalState.put("retrieveLocalState", null);
    TaskLocalStateStore local = Fakes.of(TaskLocalStateStore.class, noLocalState);
    CheckpointResponder nobody = Fakes.of(CheckpointResponder.class, Map.of());
    return new TaskStateManagerImpl(jobId, attempt, local, null, null, CHANGELOGS, restore, nobody);
  }

  private static Map<String, Future<Path>> cachedFiles(Job job) {
    Map<String, Future<Path>> files = new HashMap<>();
    job.graph
        .getUserArtifacts()
        .forEach((name, file) -> files.put(name, CompletableFuture.completedFuture(new Path(file.filePath))));
    return files;
  }
}
