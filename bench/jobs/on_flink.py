# As on-flink.ts, in PyFlink's own MiniCluster: count|windows RECORDS... Prints a line of JSON for each.
import json
import sys
import time

from pyflink.common import Configuration, Time, Types, WatermarkStrategy
from pyflink.common.watermark_strategy import TimestampAssigner
from pyflink.datastream import StreamExecutionEnvironment
from pyflink.datastream.connectors.number_seq import NumberSequenceSource
from pyflink.datastream.window import TumblingEventTimeWindows

KEYS = 1000


class TenToAMillisecond(TimestampAssigner):
    def extract_timestamp(self, n, given):
        return n // 10


def run(work, records):
    # By default PyFlink writes its state back every 1,000 records, which here is once for each record.
    options = Configuration()
    options.set_integer("python.fn-execution.bundle.size", 100_000)
    options.set_integer("python.state.cache-size", 10_000)
    env = StreamExecutionEnvironment.get_execution_environment(options)
    env.set_python_executable(sys.executable)
    env.set_parallelism(1).enable_checkpointing(1000)
    source = NumberSequenceSource(0, records - 1)
    numbers = env.from_source(source, WatermarkStrategy.no_watermarks(), "numbers", Types.LONG())
    if work == "windows":
        watermarks = WatermarkStrategy.for_monotonous_timestamps()
        numbers = numbers.assign_timestamps_and_watermarks(watermarks.with_timestamp_assigner(TenToAMillisecond()))
    pair = Types.TUPLE([Types.LONG(), Types.LONG()])
    keyed = numbers.map(lambda n: (n % KEYS, 1), pair).key_by(lambda row: row[0], Types.LONG())
    if work == "windows":
        keyed = keyed.window(TumblingEventTimeWindows.of(Time.seconds(10)))
    total = records // KEYS if work == "count" else 100
    sums = keyed.reduce(lambda a, b: (a[0], a[1] + b[1])).filter(lambda row: row[1] == total)
    start = time.perf_counter()
    with sums.execute_and_collect() as rows:
        complete = sum(1 for _ in rows)
    print(json.dumps({"ms": 1000 * (time.perf_counter() - start), "complete": complete}), flush=True)


for given in sys.argv[2:]:
    run(sys.argv[1], int(given))
