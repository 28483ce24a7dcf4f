package flinklet.runner;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads one value after another, in the encoding of `src/streaming/data/format.ts`. */
final class ValueReader {
  static final byte UNDEFINED = 0;
  static final byte NULL = 1;
  static final byte FALSE = 2;
  static final byte TRUE = 3;
  static final byte INT32 = 4;
  static final byte FLOAT64 = 5;
  static final byte BIGINT = 6;
  static final byte ASCII = 7;
  static final byte UTF16 = 8;
  static final byte ARRAY = 9;
  static final byte OBJECT = 10;
  static final byte DICTIONARY = 11;
  static final byte MAP = 12;
  static final byte SET = 13;
  static final byte DATE = 14;
  static final byte TYPED_ARRAY = 15;

  private final byte[] bytes;
  int position;

  ValueReader(byte[] bytes) {
    this.bytes = bytes;
  }

  boolean ended() {
    return position == bytes.length;
  }

  byte tag() {
    return bytes[position];
  }

  int integer() {
    position += 5;
    return intAt(position - 4);
  }

  double number() {
    return tag() == INT32 ? integer() : float64();
  }

  boolean truth() {
    return bytes[position++] == TRUE;
  }

  String text() {
    boolean ascii = bytes[position++] == ASCII;
    int length = count();
    int start = position;
    position += ascii ? length : 2 * length;
    if (ascii) return new String(bytes, start, length, StandardCharsets.ISO_8859_1);
    // A charset would replace a lone surrogate.
    return ByteBuffer.wrap(bytes, start, 2 * length).order(ByteOrder.LITTLE_ENDIAN).asCharBuffer().toString();
  }

  /** The next value, still encoded. */
  byte[] raw() {
    int start = position;
    skip();
    return since(start);
  }

  byte[] since(int start) {
    return Arrays.copyOfRange(bytes, start, position);
  }

  void skip() {
    for (int left = 1; left > 0; left--) {
      byte tag = bytes[position++];
      if (tag == INT32) position += 4;
      else if (tag == FLOAT64 || tag == DATE) position += 8;
      else if (tag == BIGINT) left++;
      else if (tag > TRUE) {
        if (tag == TYPED_ARRAY) position++;
        int count = count();
        if (tag == ASCII || tag == TYPED_ARRAY) position += count;
        else if (tag == UTF16) position += 2 * count;
        else left += tag == ARRAY || tag == SET ? count : 2 * count;
      }
    }
  }

  /** Null, Boolean, Double, BigInteger, String, Instant, byte[], List or Map. An invalid Date is NaN. */
  @SuppressWarnings("unchecked")
  <T> T value() {
    byte tag = tag();
    if (tag == INT32 || tag == FLOAT64) return (T) (Double) number();
    if (tag == ASCII || tag == UTF16) return (T) text();
    if (tag == DATE) {
      double time = float64();
      return (T) (Double.isNaN(time) ? (Object) time : Instant.ofEpochMilli((long) time));
    }
    position++;
    if (tag <= NULL) return null;
    if (tag <= TRUE) return (T) (Boolean) (tag == TRUE);
    if (tag == BIGINT) return (T) new BigInteger(text());
    return (T) container(tag);
  }

  private Object container(byte tag) {
    if (tag == TYPED_ARRAY) position++;
    int count = count();
    if (tag == TYPED_ARRAY) {
      position += count;
      return since(position - count);
    }
    if (tag == ARRAY || tag == SET) {
      List<Object> items = new ArrayList<>(count);
      while (items.size() < count) items.add(value());
      return items;
    }
    Map<Object, Object> entries = new LinkedHashMap<>();
    for (int left = count; left > 0; left--) entries.put(value(), value());
    return entries;
  }

  private double float64() {
    position += 9;
    return Double.longBitsToDouble(((long) intAt(position - 4) << 32) | (intAt(position - 8) & 0xffffffffL));
  }

  private int intAt(int at) {
    return (bytes[at] & 255) | (bytes[at + 1] & 255) << 8 | (bytes[at + 2] & 255) << 16 | bytes[at + 3] << 24;
  }

  /** A small number without a tag. */
  int count() {
    int count = 0;
    for (int shift = 0; ; shift += 7) {
      byte part = bytes[position++];
      count |= (part & 127) << shift;
      if (part >= 0) return count;
    }
  }
}
