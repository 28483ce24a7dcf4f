package flinklet.runner;

import java.io.IOException;
import java.io.OutputStream;
import java.math.BigInteger;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;

/** Writes what `ValueReader` reads, as frames: a length, which is a value too, and then values. */
final class ValueWriter {
  static final int HEAD_BYTES = 5;

  private byte[] bytes = new byte[256];
  private int length = HEAD_BYTES;

  int size() {
    return length - HEAD_BYTES;
  }

  /** Leaves this empty. */
  void sendTo(OutputStream out) throws IOException {
    int end = length;
    length = 0;
    integer(end - HEAD_BYTES);
    out.write(bytes, 0, end);
    out.flush();
  }

  ValueWriter tag(int tag) {
    reserve(9);
    bytes[length++] = (byte) tag;
    return this;
  }

  ValueWriter integer(int value) {
    return tag(ValueReader.INT32).bits(value, 4);
  }

  ValueWriter number(double value) {
    return tag(ValueReader.FLOAT64).bits(Double.doubleToLongBits(value), 8);
  }

  ValueWriter raw(byte[] encoded) {
    reserve(encoded.length);
    System.arraycopy(encoded, 0, bytes, length, encoded.length);
    length += encoded.length;
    return this;
  }

  ValueWriter text(String text) {
    boolean ascii = true;
    for (int index = 0; ascii && index < text.length(); index++) ascii = text.charAt(index) < 128;
    counted(ascii ? ValueReader.ASCII : ValueReader.UTF16, text.length()).reserve(2 * text.length());
    for (int index = 0; index < text.length(); index++) bits(text.charAt(index), ascii ? 1 : 2);
    return this;
  }

  /** Starts an array, an object or a map. */
  ValueWriter counted(int tag, int count) {
    return tag(tag).count(count);
  }

  /** A small number without a tag. */
  ValueWriter count(int count) {
    reserve(5);
    int rest = count;
    for (; rest > 127; rest >>>= 7) bytes[length++] = (byte) (rest | 128);
    bytes[length++] = (byte) rest;
    return this;
  }

  /** A Map becomes an object. */
  ValueWriter value(Object value) {
    if (value == null) return tag(ValueReader.NULL);
    if (value instanceof Boolean) return tag((Boolean) value ? ValueReader.TRUE : ValueReader.FALSE);
    if (value instanceof BigInteger) return tag(ValueReader.BIGINT).text(value.toString());
    if (value instanceof Integer) return integer((Integer) value);
    if (value instanceof Number) return number(((Number) value).doubleValue());
    if (value instanceof String) return text((String) value);
    if (value instanceof byte[]) return tag(ValueReader.TYPED_ARRAY).counted(0, ((byte[]) value).length).raw((byte[]) value);
    if (value instanceof Instant) {
      return tag(ValueReader.DATE).bits(Double.doubleToLongBits(((Instant) value).toEpochMilli()), 8);
    }
    if (value instanceof Collection) {
      counted(ValueReader.ARRAY, ((Collection<?>) value).size());
      ((Collection<?>) value).forEach(this::value);
    } else {
      counted(ValueReader.OBJECT, ((Map<?, ?>) value).size());
      ((Map<?, ?>) value).forEach((name, item) -> value(name).value(item));
    }
    return this;
  }

  private ValueWriter bits(long bits, int count) {
    for (int index = 0; index < count; index++) bytes[length++] = (byte) (bits >>> (8 * index));
    return this;
  }

  private void reserve(int more) {
    if (length + more > bytes.length) bytes = Arrays.copyOf(bytes, Math.max(2 * bytes.length, length + more));
  }
}
