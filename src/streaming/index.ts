export { AsyncDataStream } from './async-data-stream.js'
export type { AsyncContext, AsyncFunction } from './async-functions.js'
export type { BroadcastConnectedStream, BroadcastStream } from './broadcast-streams.js'
export type { GeneratorLimits } from './built-in-sources.js'
export type { ConnectedStreams } from './connected-streams.js'
export type {
  DataStream,
  IterativeStream,
  KeyedStream,
  SingleOutputStreamOperator,
} from './data-stream.js'
export type { SavepointSettings, SourceOptions } from './environment.js'
export {
  type CsvOptions,
  type CsvRow,
  fileSink,
  type JsonLinesOptions,
  type TextFileOptions,
} from './file-connectors.js'
export { flinkSink, flinkSource, type RowOf, type RowSchema } from './flink-connectors.js'
export {
  type Accumulator,
  type AggregateFunction,
  type BroadcastContext,
  type BroadcastProcessFunction,
  type Collector,
  type CoProcessFunction,
  type Emitted,
  type KeyedBroadcastProcessFunction,
  type KeyedContext,
  type KeyedCoProcessFunction,
  type KeyedProcessContext,
  type KeyedProcessFunction,
  type OutputTag,
  outputTag,
  type ProcessContext,
  type ProcessFunction,
  type RuntimeContext,
  type TimerContext,
  type TimeWindow,
  type WindowContext,
} from './functions.js'
export type { CheckpointingOptions, RestartStrategy, RuntimeExecutionMode } from './job-settings.js'
export type { IntervalJoinContext } from './join-functions.js'
export type { IntervalJoined, JoinedStreams } from './joins.js'
export type { DataStreamSink } from './operator-settings.js'
export type { WatermarkStrategy, WindowAssigner } from './program.js'
export type { Sink, SinkContext, SinkWriter } from './sink.js'
export type { Source, SourceBatch, SourceContext } from './source.js'
export type {
  Key,
  ListState,
  MapState,
  ReadOnlyBroadcastState,
  StateDeclarations,
  ValueState,
} from './state.js'
export {
  ContinuousEventTimeTrigger,
  ContinuousProcessingTimeTrigger,
  CountTrigger,
  EventTimeTrigger,
  type OnMergeContext,
  ProcessingTimeTrigger,
  PurgingTrigger,
  type Trigger,
  type TriggerContext,
  type TriggerResult,
} from './triggers.js'
export type { WindowedStream } from './windowed-stream.js'
export {
  EventTimeSessionWindows,
  GlobalWindows,
  ProcessingTimeSessionWindows,
  SlidingEventTimeWindows,
  SlidingProcessingTimeWindows,
  TumblingEventTimeWindows,
  TumblingProcessingTimeWindows,
} from './windows.js'
