package flinklet.runner;

/** What an element of a frame is. `src/workers/flink/protocol.ts` gives the same list, with the operands. */
enum Op {
  DONE,
  FAILED,
  OUTLET,
  RECORD,
  WATERMARK,
  IDLE,
  PRINT,
  ACCUMULATE,
  DECLARE,
  SET,
  CLEAR,
  APPEND,
  PUT,
  REMOVE,
  ADD_TIMER,
  DELETE_TIMER,
  LOAD,
  FIELD,
  COUNT,
  TAKE_TIMERS;

  private static final Op[] ALL = values();

  static Op read(ValueReader in) {
    return ALL[in.count()];
  }
}
