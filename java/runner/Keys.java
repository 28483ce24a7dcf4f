package flinklet.runner;

import java.nio.charset.StandardCharsets;
import org.apache.flink.api.java.functions.KeySelector;

/**
 * Keys are Strings to Flink. A string is itself, and any other key is NUL, a letter and its content.
 * Savepoints hold them, so this cannot change within `OperatorStates.FORMAT`.
 *
 * <p>A record is a slot and a key for each keyed edge that it takes, then 0, then its value.
 * A slot is written as a count, which is one more than its number.
 */
final class Keys implements KeySelector<Object, String> {
  private static final long serialVersionUID = 1;

  private final int slot;

  Keys(int slot) {
    this.slot = slot;
  }

  @Override
  public String getKey(Object record) {
    ValueReader in = new ValueReader((byte[]) record);
    while (in.count() != slot + 1) in.skip();
    return read(in);
  }

  /** Leaves the reader at the record's value. */
  static void skipAll(ValueReader in) {
    while (in.count() != 0) in.skip();
  }

  static String read(ValueReader in) {
    switch (in.tag()) {
      case ValueReader.ASCII:
      case ValueReader.UTF16:
        return in.text();
      case ValueReader.INT32:
        return "\0i" + in.integer();
      case ValueReader.FLOAT64:
        return "\0d" + Double.doubleToLongBits(in.number());
      default:
        return "\0r" + new String(in.raw(), StandardCharsets.ISO_8859_1);
    }
  }

  /** A string that starts with NUL is an array in JSON, or a string in JSON. */
  static void write(String key, ValueWriter out) {
    if (key.startsWith("\0i")) out.integer(Integer.parseInt(key, 2, key.length(), 10));
    else if (key.startsWith("\0d")) out.number(Double.longBitsToDouble(Long.parseLong(key.substring(2))));
    else if (key.startsWith("\0r")) out.raw(key.substring(2).getBytes(StandardCharsets.ISO_8859_1));
    else out.text(key);
  }
}
