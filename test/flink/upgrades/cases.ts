import type { FlinkVersion } from '../../../src/core/flink-version.js'
import {
  broadcast,
  type Job,
  joined,
  KEYED,
  keyed,
  LONG,
  listed,
  OUT,
  own,
  TEXT,
  TRANSACTIONAL_FUNCTION,
  twoPhaseSink,
  windowed,
} from './job.js'

export interface Upgrade {
  before: Job
  /** Default: as before. */
  after?: Job
  taken?: 'canonical' | 'native' | 'checkpoint'
  /** Default: both. */
  only?: FlinkVersion
  /** Default: it runs. Unasked for a job that would hang or end the JVM. */
  flink?: 'fails' | 'unasked'
  /** Each finding as "kind uid state"; those that are unproven end with "?". */
  finds: string[]
}

const backend = (type: string, more: Job['options'] = {}): Job => ({
  options: { 'state.backend.type': type, ...more },
})
const ROCKS = backend('rocksdb', { 'execution.checkpointing.incremental': true })
const FORST = backend('forst', { 'execution.checkpointing.incremental': true })
const HEAP_TIMERS = backend('rocksdb', { 'state.backend.rocksdb.timer-service.factory': 'HEAP' })
const WIDER: Job = { options: { 'parallelism.default': 3 } }
const TIMERS: Job = {
  element:
    'context.timerService().registerEventTimeTimer(n % 30); context.timerService().registerProcessingTimeTimer(Long.MAX_VALUE - 1);',
}
const ORDER = 'public long amount = 7; public String shop = "north";'
const order = own('shop.Order', ORDER)
const basket = (fields: string, set: string) =>
  own('shop.Basket', `${fields} public Basket(long n) { ${set} }`, 'n')
const kryo = basket('final long total;', 'total = n;')
const grownKryo = basket('final long total; final String voucher;', 'total = n; voucher = "none";')
const COUNT = keyed('Value', LONG)
const TUMBLING = 'TumblingProcessingTimeWindows.of(Duration.ofDays(9999))'
const SESSIONS = 'ProcessingTimeSessionWindows.withGap(Duration.ofDays(1))'

/** Some of every kind. Its texts are too long to be kept inside `_metadata`. */
const everything = (pojo = order) =>
  joined(
    keyed('Value', { ...TEXT, make: '"x".repeat(8000)' }),
    keyed('List', pojo, 'orders'),
    keyed('Map', kryo, 'baskets'),
    keyed('Value', LONG, 'recent', true),
    listed('List', pojo),
    listed('UnionList', LONG, 'offsets'),
    TIMERS,
  )
const evolved = joined(everything(own('shop.Order', `${ORDER} public int items;`)), WIDER)

const pair = (first: string, second: string): Job => ({
  pipeline: `${KEYED}.process(new Named("clicks")).uid("${first}").keyBy(n -> n % 10, Types.LONG).process(new Named("views")).uid("${second}").${OUT}`,
  members: `static class Named extends KeyedProcessFunction<Long, Long, Long> {
    final String name; transient ValueState<Long> state;
    Named(String name) { this.name = name; }
    public void open(OpenContext context) { state = getRuntimeContext().getState(new ValueStateDescriptor<>(name, Types.LONG)); }
    public void processElement(Long n, Context context, Collector<Long> out) throws Exception { state.update(n); out.collect(n); }
  }`,
})

const sql = (columns: string): Job => ({
  pipeline: `var tables = StreamTableEnvironment.create(env);
    tables.createTemporaryView("t", numbers);
    tables.toChangelogStream(tables.sqlQuery("SELECT MOD(f0, 10), ${columns} FROM t GROUP BY MOD(f0, 10)")).${OUT}`,
})

const asynchronous = (type = LONG): Job => ({
  ...FORST,
  pipeline: `${KEYED}.enableAsyncState().flatMap(new Later()).uid("work").${OUT}`,
  members: `static class Later extends RichFlatMapFunction<Long, Long> {
    transient org.apache.flink.api.common.state.v2.ValueState<${type.java}> state;
    public void open(OpenContext context) {
      state = getRuntimeContext().getState(new org.apache.flink.api.common.state.v2.ValueStateDescriptor<>("seen", ${type.info}));
    }
    public void flatMap(Long n, Collector<Long> out) { state.asyncValue().thenAccept(old -> state.asyncUpdate(${type.make})); }
  }`,
  classes: type.classes,
})

const FILE_SINK: Job = {
  pipeline: `numbers.sinkTo(org.apache.flink.connector.file.sink.FileSink.forRowFormat(
    new org.apache.flink.core.fs.Path(System.getProperty("java.io.tmpdir"), "out"),
    new org.apache.flink.api.common.serialization.SimpleStringEncoder<Long>()).build()).uid("files");`,
}

const NETTY = 'org.apache.flink.shaded.netty4.io.netty'

/** Two new functions in the source's chain. One takes `isRestored()` to mean that it has an entry. */
const NEWCOMERS: Job = {
  pipeline: `numbers.map(new Plain()).uid("plain").map(new Resuming()).uid("resuming").keyBy(n -> n % 10, Types.LONG).process(new Work<>()).uid("work").${OUT}`,
  members: `static class Plain extends RichMapFunction<Long, Long> {
    public void open(OpenContext context) { throw new NoSuchElementException("No secret."); }
    public Long map(Long n) { return n; }
  }
  static class Resuming implements MapFunction<Long, Long>, CheckpointedFunction {
    public void initializeState(FunctionInitializationContext context) throws Exception {
      var last = context.getOperatorStateStore().getListState(new ListStateDescriptor<>("last", Types.LONG));
      if (context.isRestored()) last.get().iterator().next();
    }
    public void snapshotState(FunctionSnapshotContext context) {}
    public Long map(Long n) { return n; }
  }`,
}

/** Its requests are never answered. Away from Flink, one that is sent again throws. */
const ASKING: Job = {
  pipeline: `AsyncDataStream.unorderedWait(numbers, new Ask(), 1, java.util.concurrent.TimeUnit.DAYS, 1_000_000).uid("ask").${OUT}`,
  members: `static class Ask implements org.apache.flink.streaming.api.functions.async.AsyncFunction<Long, Long> {
    public void asyncInvoke(Long n, org.apache.flink.streaming.api.functions.async.ResultFuture<Long> result) {
      Objects.requireNonNull(System.getProperties().get("emitted"));
    }
  }`,
}

/** By its first argument, it misbehaves in `main` or in `open`. The second is a port or a path. */
const mischief = (place: string) => `switch (args.length > 0 ? args[0] : "") {
  case "${place}-connects": new java.net.Socket("127.0.0.1", Integer.parseInt(args[1])).close(); break;
  case "${place}-tries": try { new java.net.Socket("127.0.0.1", Integer.parseInt(args[1])).close(); } catch (Exception e) {} break;
  case "${place}-connects-aside": new Thread(() -> {
    for (long end = System.nanoTime() + 300_000_000; System.nanoTime() < end; ) {}
    try { new java.net.Socket("127.0.0.1", Integer.parseInt(args[1])).close(); } catch (IOException e) {}
  }).start(); break;
  case "${place}-connects-natively": new ${NETTY}.bootstrap.Bootstrap()
    .group(${NETTY}.channel.epoll.Epoll.isAvailable() ? new ${NETTY}.channel.epoll.EpollEventLoopGroup(1) : new ${NETTY}.channel.nio.NioEventLoopGroup(1))
    .channel(${NETTY}.channel.epoll.Epoll.isAvailable() ? ${NETTY}.channel.epoll.EpollSocketChannel.class : ${NETTY}.channel.socket.nio.NioSocketChannel.class)
    .handler(new ${NETTY}.channel.ChannelInboundHandlerAdapter()).connect("127.0.0.1", Integer.parseInt(args[1])).sync(); break;
  case "${place}-writes": new FileOutputStream(args[1]).close(); break;
  case "${place}-spawns": new ProcessBuilder("touch", args[1]).start().waitFor(); break;
  case "${place}-throws": throw new IllegalStateException("No licence.");
  case "${place}-exits": System.exit(7); break;
  case "${place}-hangs": File.createTempFile("hanging", ""); new java.util.concurrent.CountDownLatch(1).await();
}`

export const UPGRADES: Record<string, Upgrade> = {
  'heap-evolved': { before: everything(), after: evolved, finds: [] },
  'heap-checkpoint': { before: everything(), after: evolved, taken: 'checkpoint', finds: [] },
  'heap-to-rocksdb': {
    before: everything(),
    after: joined(evolved, ROCKS),
    only: '2.2',
    finds: [],
  },
  'rocksdb-incremental': {
    before: joined(everything(), ROCKS),
    after: joined(evolved, ROCKS),
    taken: 'checkpoint',
    finds: [],
  },
  'rocksdb-native-to-heap': {
    before: joined(COUNT, ROCKS),
    after: COUNT,
    taken: 'native',
    only: '2.2',
    flink: 'fails',
    finds: ['state-backend-changed work'],
  },
  forst: { before: joined(everything(), FORST), taken: 'checkpoint', only: '2.2', finds: [] },
  'forst-asynchronous-kryo': {
    before: asynchronous(kryo),
    after: asynchronous(grownKryo),
    taken: 'checkpoint',
    only: '2.2',
    flink: 'fails',
    finds: ['state-unreadable work seen'],
  },
  'every-fault-at-once': {
    before: joined(
      COUNT,
      keyed('Map', LONG, 'sizes'),
      listed('UnionList', LONG),
      listed('List', LONG, 'queue'),
      keyed('List', LONG, 'old'),
    ),
    after: joined(
      keyed('Value', TEXT),
      keyed('List', LONG, 'sizes'),
      listed('UnionList', TEXT),
      listed('UnionList', LONG, 'queue'),
      keyed('List', LONG, 'young'),
    ),
    flink: 'fails',
    finds: [
      'state-lost work old',
      'state-type-changed work positions',
      'state-type-changed work queue',
      'state-type-changed work seen',
      'state-type-changed work sizes',
    ],
  },
  'class-moved': {
    before: joined(keyed('Value', order), keyed('Value', LONG, 'count')),
    after: joined(keyed('Value', own('shop.model.Order', ORDER)), keyed('Value', TEXT, 'count')),
    flink: 'fails',
    finds: ['state-class-missing work seen', 'state-type-changed work count'],
  },
  'pojo-field-retyped': {
    before: joined(keyed('Value', order), keyed('Value', LONG, 'count')),
    after: joined(
      keyed('Value', own('shop.Order', ORDER.replace('long', 'int'))),
      keyed('Value', LONG, 'count'),
    ),
    only: '2.2',
    flink: 'fails',
    finds: ['state-type-changed work seen'],
  },
  'kryo-on-rocksdb': {
    before: joined(keyed('Value', kryo), ROCKS),
    after: joined(keyed('Value', grownKryo), ROCKS, { open: mischief('open') }),
    taken: 'native',
    flink: 'fails',
    finds: ['state-unreadable work seen'],
  },
  'kryo-on-heap': {
    before: joined(keyed('Value', kryo), keyed('Value', LONG, 'count')),
    after: joined(keyed('Value', grownKryo), keyed('Value', LONG, 'count')),
    only: '2.2',
    flink: 'fails',
    finds: ['state-unreadable work seen'],
  },
  'kryo-field-removed': {
    before: joined(keyed('Value', grownKryo), ROCKS),
    after: joined(keyed('Value', kryo), ROCKS),
    only: '2.2',
    finds: ['state-read-in-part work seen?'],
  },
  'kryo-field-removed-on-heap': {
    before: keyed('Value', grownKryo),
    after: keyed('Value', kryo),
    only: '1.20',
    finds: ['state-read-in-part work seen?'],
  },
  newcomers: {
    before: COUNT,
    after: joined(COUNT, NEWCOMERS),
    only: '1.20',
    flink: 'fails',
    finds: ['not-rehearsed plain?', 'operator-fails resuming'],
  },
  'function-unreadable': {
    before: COUNT,
    after: joined(COUNT, {
      main: 'Work.prepared = true;',
      fields:
        'static boolean prepared; private void readObject(ObjectInputStream in) throws Exception { if (!prepared) throw new IOException("Unprepared."); in.defaultReadObject(); }',
    }),
    only: '2.2',
    flink: 'fails',
    finds: ['operator-fails'],
  },
  'requests-pending': { before: ASKING, only: '1.20', finds: [] },
  'ttl-on': { before: COUNT, after: keyed('Value', LONG, 'seen', true), only: '2.2', finds: [] },
  'ttl-on-too-early': {
    before: COUNT,
    after: keyed('Value', LONG, 'seen', true),
    only: '1.20',
    flink: 'fails',
    finds: ['state-type-changed work seen'],
  },
  renamed: { before: COUNT, after: keyed('Value', LONG, 'total'), finds: ['state-lost work seen'] },
  'asked-for-late': {
    before: COUNT,
    after: {
      element:
        'getRuntimeContext().getState(new ValueStateDescriptor<>("seen", Types.STRING)).value();',
    },
    only: '2.2',
    flink: 'fails',
    finds: ['state-unclaimed work seen?'],
  },
  'key-grown': {
    before: {
      ...COUNT,
      pipeline: `numbers.keyBy(n -> Tuple1.of(n % 10), Types.TUPLE(Types.LONG)).process(new Work<>()).uid("work").${OUT}`,
    },
    after: {
      ...COUNT,
      pipeline: `numbers.keyBy(n -> Tuple1.of("" + n % 10), Types.TUPLE(Types.STRING)).process(new Work<>()).uid("work").${OUT}`,
    },
    only: '2.2',
    flink: 'fails',
    finds: ['key-type-changed work'],
  },
  'timers-gone': {
    before: TIMERS,
    after: { pipeline: `${KEYED}.map(n -> n).uid("work").${OUT}` },
    only: '2.2',
    finds: [
      'state-lost work _timer_state/event_user-timers',
      'state-lost work _timer_state/processing_user-timers',
    ],
  },
  'heap-timers-gone': {
    // These are raw state, which no header names.
    before: joined(TIMERS, HEAP_TIMERS),
    after: joined({ pipeline: `${KEYED}.map(n -> n).uid("work").${OUT}` }, HEAP_TIMERS),
    taken: 'checkpoint',
    only: '1.20',
    flink: 'fails',
    finds: [
      'operator-fails work _timer_state/event_user-timers',
      'operator-fails work _timer_state/processing_user-timers',
    ],
  },
  swapped: {
    before: pair('a', 'b'),
    after: pair('b', 'a'),
    only: '1.20',
    finds: [
      'state-lost a clicks',
      'state-lost b views',
      'state-of-another-operator a',
      'state-of-another-operator b',
    ],
  },
  sessions: {
    before: windowed(order, SESSIONS),
    after: joined(windowed(order, SESSIONS), WIDER),
    finds: [],
  },
  'windows-made-sessions': {
    before: windowed(LONG, TUMBLING),
    after: windowed(LONG, SESSIONS),
    only: '1.20',
    finds: ['state-lost windows window-contents'],
  },
  'window-contents': {
    before: joined(windowed(kryo, TUMBLING), ROCKS),
    after: joined(windowed(grownKryo, TUMBLING), ROCKS),
    only: '2.2',
    flink: 'fails',
    finds: ['state-unreadable windows window-contents'],
  },
  broadcast: {
    before: broadcast(LONG),
    after: joined(broadcast(LONG), WIDER),
    only: '1.20',
    finds: [],
  },
  'broadcast-type': {
    before: broadcast(LONG),
    after: broadcast(TEXT),
    only: '2.2',
    flink: 'fails',
    finds: ['state-type-changed rules rules'],
  },
  'two-phase': { before: twoPhaseSink('return 1L;'), finds: [] },
  'two-phase-unreadable': {
    before: twoPhaseSink('return 1L;'),
    after: twoPhaseSink('throw new IOException("Unknown version " + version);'),
    only: '2.2',
    flink: 'fails',
    finds: [
      'state-unreadable Sink Committer: ledger streaming_committer_raw_states',
      'state-unreadable ledger writer_raw_states',
    ],
  },
  'two-phase-function': { before: TRANSACTIONAL_FUNCTION, only: '1.20', finds: [] },
  'file-sink': { before: FILE_SINK, only: '1.20', finds: [] },
  'another-source': {
    before: COUNT,
    after: {
      ...COUNT,
      source: `env.fromSource(org.apache.flink.connector.file.src.FileSource.forRecordStreamFormat(
        new org.apache.flink.connector.file.src.reader.TextLineInputFormat(), new org.apache.flink.core.fs.Path("/none")).build(),
        WatermarkStrategy.noWatermarks(), "numbers").uid("numbers").map(Long::parseLong)`,
    },
    only: '2.2',
    flink: 'fails',
    finds: ['state-unreadable numbers SourceReaderState', 'state-unreadable numbers enumerator'],
  },
  'sql-aggregate-added': {
    before: sql('SUM(f0)'),
    after: sql('SUM(f0), MAX(f0)'),
    only: '2.2',
    flink: 'fails',
    finds: ['state-type-changed accState'],
  },
  sql: { before: sql('SUM(f0)'), only: '1.20', finds: [] },
  mischief: {
    before: joined(COUNT, { main: mischief('main'), open: mischief('open') }),
    flink: 'unasked',
    finds: [],
  },
}
