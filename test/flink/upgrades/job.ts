/** The holes of one small Java job. `pipeline` replaces all that follows the stream `numbers`. */
export interface Job {
  fields?: string
  initialize?: string
  open?: string
  element?: string
  main?: string
  source?: string
  pipeline?: string
  /** Further members of the class `Job`. */
  members?: string
  /** Further files, by class name. */
  classes?: Record<string, string>
  options?: Record<string, string | number | boolean>
}

const IMPORTS = `java.io.* java.time.Duration java.util.* java.util.concurrent.atomic.AtomicLong
  $.api.common.eventtime.WatermarkStrategy $.api.common.functions.* $.api.common.state.* $.api.common.typeinfo.*
  $.api.connector.sink2.* $.api.connector.source.util.ratelimit.RateLimiterStrategy $.api.java.tuple.*
  $.configuration.Configuration $.connector.datagen.source.DataGeneratorSource $.core.io.SimpleVersionedSerializer
  $.runtime.state.FunctionInitializationContext $.runtime.state.FunctionSnapshotContext
  $.streaming.api.checkpoint.CheckpointedFunction $.streaming.api.datastream.*
  $.streaming.api.environment.StreamExecutionEnvironment $.streaming.api.functions.KeyedProcessFunction
  $.streaming.api.functions.co.BroadcastProcessFunction $.streaming.api.functions.sink.v2.DiscardingSink
  $.streaming.api.windowing.assigners.* $.table.api.bridge.java.StreamTableEnvironment $.util.Collector`

export const OUT = 'sinkTo(new DiscardingSink<>()).uid("out");'
export const KEYED = 'numbers.keyBy(n -> n % 10, Types.LONG)'

export function sourcesOf(job: Job): Record<string, string> {
  const options = { 'parallelism.default': 2, 'restart-strategy.type': 'none', ...job.options }
  const imports = IMPORTS.split(/\s+/).map((name) => name.replace('$', 'org.apache.flink'))
  const text = `${imports.map((name) => `import ${name};`).join('\n')}
public class Job {
  static long emit(long n) {
    Object emitted = System.getProperties().get("emitted");
    if (emitted != null) ((AtomicLong) emitted).incrementAndGet();
    return n;
  }

  public static void main(String[] args) throws Exception {
    ${job.main ?? ''}
    Configuration options = new Configuration();
    ${Object.entries(options)
      .map(([key, value]) => `options.setString("${key}", "${value}");`)
      .join('\n')}
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment(options);
    DataStream<Long> numbers = ${
      job.source ??
      'env.fromSource(new DataGeneratorSource<>(n -> emit(n), Long.MAX_VALUE, RateLimiterStrategy.perSecond(2000), Types.LONG), WatermarkStrategy.noWatermarks(), "numbers").uid("numbers")'
    };
    ${job.pipeline ?? `${KEYED}.process(new Work<>(args)).uid("work").${OUT}`}
    env.execute("upgrade");
  }

  static class Work<K> extends KeyedProcessFunction<K, Long, Long> implements CheckpointedFunction {
    final String[] args;
    ${job.fields ?? ''}
    Work(String... args) { this.args = args; }
    public void initializeState(FunctionInitializationContext context) throws Exception { ${job.initialize ?? ''} }
    public void snapshotState(FunctionSnapshotContext context) {}
    public void open(OpenContext context) throws Exception { ${job.open ?? ''} }
    public void processElement(Long n, Context context, Collector<Long> out) throws Exception { ${job.element ?? ''} out.collect(n); }
  }
  ${job.members ?? ''}
}`
  return { Job: text, ...job.classes }
}

export function joined(...jobs: Job[]): Job {
  const all: Record<string, any> = {}
  for (const [hole, part] of jobs.flatMap(Object.entries))
    all[hole] = typeof part === 'string' ? `${all[hole] ?? ''} ${part}` : { ...all[hole], ...part }
  return all
}

export interface Type {
  java: string
  info: string
  /** A value, made of the record `n`. */
  make: string
  classes?: Record<string, string>
}

export const LONG: Type = { java: 'Long', info: 'Types.LONG', make: 'n' }
export const TEXT: Type = { java: 'String', info: 'Types.STRING', make: '"x" + n' }

/** Flink takes it for a POJO if it can, and else uses Kryo. */
export function own(name: string, body: string, args = ''): Type {
  const [, folder, simple] = /(.*)\.(\w+)/.exec(name)!
  return {
    java: name,
    info: `TypeInformation.of(${name}.class)`,
    make: `new ${name}(${args})`,
    classes: { [name]: `package ${folder}; public class ${simple} { ${body} }` },
  }
}

/** A keyed state that every record reads and then writes. */
export function keyed(kind: 'Value' | 'List' | 'Map', type: Type, name = 'seen', ttl = false): Job {
  const types = kind === 'Map' ? `Long, ${type.java}` : type.java
  const info = kind === 'Map' ? `Types.LONG, ${type.info}` : type.info
  const expiry = `${name}Descriptor.enableTimeToLive(StateTtlConfig.newBuilder(Duration.ofDays(99)).build());`
  return {
    fields: `transient ${kind}State<${types}> ${name};`,
    open: `var ${name}Descriptor = new ${kind}StateDescriptor<${types}>("${name}", ${info}); ${ttl ? expiry : ''}
      ${name} = getRuntimeContext().get${kind === 'Value' ? '' : kind}State(${name}Descriptor);`,
    element: {
      Value: `${name}.value(); ${name}.update(${type.make});`,
      List: `for (Object old : ${name}.get()) {} ${name}.add(${type.make});`,
      Map: `for (Object old : ${name}.values()) {} ${name}.put(n % 30, ${type.make});`,
    }[kind],
    classes: type.classes,
  }
}

export function listed(kind: 'List' | 'UnionList', type: Type, name = 'positions'): Job {
  return {
    fields: `transient ListState<${type.java}> ${name};`,
    initialize: `${name} = context.getOperatorStateStore().get${kind}State(new ListStateDescriptor<>("${name}", ${type.info}));`,
    element: `${name}.update(List.of(${type.make}));`,
    classes: type.classes,
  }
}

export function broadcast(type: Type): Job {
  return {
    pipeline: `numbers.connect(numbers.broadcast(RULES)).process(new Rules()).uid("rules").${OUT}`,
    members: `static final MapStateDescriptor<Long, ${type.java}> RULES = new MapStateDescriptor<>("rules", Types.LONG, ${type.info});
      static class Rules extends BroadcastProcessFunction<Long, Long, Long> {
        public void processElement(Long n, ReadOnlyContext context, Collector<Long> out) {}
        public void processBroadcastElement(Long n, Context context, Collector<Long> out) throws Exception {
          context.getBroadcastState(RULES).put(n % 5, ${type.make});
        }
      }`,
  }
}

export function windowed(type: Type, assigner: string): Job {
  return {
    pipeline: `numbers.map(n -> Tuple2.of(n % 10, ${type.make}), Types.TUPLE(Types.LONG, ${type.info})).uid("pairs")
      .keyBy(pair -> pair.f0, Types.LONG).window(${assigner}).reduce((a, b) -> b).uid("windows").${OUT}`,
    classes: type.classes,
  }
}

/** Its writer and its committer call the port in the job's first argument, if there is one. */
export function twoPhaseSink(read: string): Job {
  return {
    pipeline: 'numbers.sinkTo(new Ledger(args)).uid("ledger");',
    members: `static void call(String[] args) throws IOException {
        if (args.length > 0) new java.net.Socket("127.0.0.1", Integer.parseInt(args[0])).close();
      }
      static class Bytes implements SimpleVersionedSerializer<Long> {
        public int getVersion() { return 1; }
        public byte[] serialize(Long n) { return new byte[] { 7 }; }
        public Long deserialize(int version, byte[] bytes) throws IOException { ${read} }
      }
      static class Ledger implements Sink<Long>, SupportsCommitter<Long>, SupportsWriterState<Long, Long> {
        final String[] args;
        Ledger(String[] args) { this.args = args; }
        class Pen implements StatefulSinkWriter<Long, Long>, CommittingSinkWriter<Long, Long> {
          Pen() throws IOException { call(args); }
          public void write(Long n, Context context) {}
          public void flush(boolean end) {}
          public Collection<Long> prepareCommit() { return List.of(1L); }
          public List<Long> snapshotState(long id) { return List.of(id); }
          public void close() {}
        }
        public SinkWriter<Long> createWriter(WriterInitContext context) throws IOException { return new Pen(); }
        /*1.20 public SinkWriter<Long> createWriter(Sink.InitContext context) throws IOException { return new Pen(); } */
        public StatefulSinkWriter<Long, Long> restoreWriter(WriterInitContext context, Collection<Long> state) throws IOException { return new Pen(); }
        public Committer<Long> createCommitter(CommitterInitContext context) throws IOException {
          call(args);
          return new Committer<>() {
            public void commit(Collection<CommitRequest<Long>> due) throws IOException { call(args); }
            public void close() {}
          };
        }
        public SimpleVersionedSerializer<Long> getCommittableSerializer() { return new Bytes(); }
        public SimpleVersionedSerializer<Long> getWriterStateSerializer() { return new Bytes(); }
      }`,
  }
}

/** Flink 1.20's older kind, which commits what it restores while it is initialized. */
export const TRANSACTIONAL_FUNCTION: Job = {
  pipeline: 'numbers.addSink(new Ledger(args)).uid("ledger");',
  members: `static class Ledger extends org.apache.flink.streaming.api.functions.sink.TwoPhaseCommitSinkFunction<Long, Long, Void> {
      final String[] args;
      Ledger(String[] args) {
        super(org.apache.flink.api.common.typeutils.base.LongSerializer.INSTANCE, org.apache.flink.api.common.typeutils.base.VoidSerializer.INSTANCE);
        this.args = args;
      }
      void call() {
        try { if (args.length > 0) new java.net.Socket("127.0.0.1", Integer.parseInt(args[0])).close(); }
        catch (IOException e) { throw new UncheckedIOException(e); }
      }
      protected void invoke(Long transaction, Long n, Context context) {}
      protected Long beginTransaction() { call(); return 1L; }
      protected void preCommit(Long transaction) { call(); }
      protected void commit(Long transaction) { call(); }
      protected void abort(Long transaction) { call(); }
    }`,
}
