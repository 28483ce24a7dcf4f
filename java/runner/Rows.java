package flinklet.runner;

import java.io.Serializable;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;

/** Turns a connector's rows into records and back, by the table in docs/flink.md. */
final class Rows implements Serializable {
  private static final long serialVersionUID = 1;

  final LogicalType type;
  private final String owner;

  Rows(String owner, LogicalType type) {
    this.owner = owner;
    this.type = type;
  }

  void write(Object row, ValueWriter out) {
    write(row, type, out);
  }

  Object read(ValueReader in) {
    return convert(in.value(), type, "the record");
  }

  private static void write(Object value, LogicalType type, ValueWriter out) {
    if (value instanceof Row) {
      List<RowType.RowField> fields = ((RowType) type).getFields();
      out.counted(ValueReader.OBJECT, fields.size());
      for (int index = 0; index < fields.size(); index++) {
        write(((Row) value).getField(index), fields.get(index).getType(), out.text(fields.get(index).getName()));
      }
    } else if (value instanceof Object[]) {
      out.counted(ValueReader.ARRAY, ((Object[]) value).length);
      for (Object item : (Object[]) value) write(item, type.getChildren().get(0), out);
    } else if (value instanceof Map) {
      out.counted(ValueReader.MAP, ((Map<?, ?>) value).size());
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
        write(entry.getKey(), type.getChildren().get(0), out);
        write(entry.getValue(), type.getChildren().get(1), out);
      }
    } else {
      out.value(plain(value));
    }
  }

  private static Object plain(Object value) {
    if (value instanceof Long) return BigInteger.valueOf((Long) value);
    if (value instanceof BigDecimal) return ((BigDecimal) value).toPlainString();
    if (value instanceof LocalDateTime) return ((LocalDateTime) value).toInstant(ZoneOffset.UTC);
    if (value instanceof LocalTime) return DateTimeFormatter.ISO_LOCAL_TIME.format((LocalTime) value);
    return value instanceof LocalDate ? value.toString() : value;
  }

  private Object convert(Object value, LogicalType type, String place) {
    try {
      if (value != null) return type.getChildren().isEmpty() ? scalar(value, type) : container(value, type, place);
      if (type.isNullable()) return null;
    } catch (ClassCastException | ArithmeticException | NumberFormatException | DateTimeException e) {
      // Told below, in the user's terms.
    }
    String shown = value instanceof String ? "\"" + value + "\"" : String.valueOf(value);
    String found = shown.length() > 80 ? shown.substring(0, 80) + "..." : shown;
    throw new SuppressRestartsException(
        new IllegalArgumentException("\"" + owner + "\" cannot write " + found + " as " + place + ", which is " + type + "."));
  }

  private Object container(Object value, LogicalType type, String place) {
    List<LogicalType> parts = type.getChildren();
    if (type.is(LogicalTypeRoot.ARRAY)) {
      List<?> items = (List<?>) value;
      Object array = Array.newInstance(type.getDefaultConversion().getComponentType(), items.size());
      for (int index = 0; index < items.size(); index++) {
        Array.set(array, index, convert(items.get(index), parts.get(0), "an item of " + place));
      }
      return array;
    }
    Map<?, ?> given = (Map<?, ?>) value;
    if (type.is(LogicalTypeRoot.MAP)) {
      Map<Object, Object> map = new HashMap<>();
      given.forEach(
          (key, item) -> map.put(convert(key, parts.get(0), "a key of " + place), convert(item, parts.get(1), "a value of " + place)));
      return map;
    }
    Row row = new Row(parts.size());
    for (int index = 0; index < parts.size(); index++) {
      String name = ((RowType) type).getFields().get(index).getName();
      row.setField(index, convert(given.get(name), parts.get(index), name));
    }
    return row;
  }

  private static Object scalar(Object value, LogicalType type) {
    switch (type.getTypeRoot()) {
      case TINYINT:
        return exact(value).byteValueExact();
      case SMALLINT:
        return exact(value).shortValueExact();
      case INTEGER:
        return exact(value).intValueExact();
      case BIGINT:
        return exact(value).longValueExact();
      case FLOAT:
        return ((Double) value).floatValue();
      case DECIMAL:
        return decimal(value instanceof String ? new BigDecimal((String) value) : exact(value), (DecimalType) type);
      case DATE:
        return LocalDate.parse((String) value);
      case TIME_WITHOUT_TIME_ZONE:
        return LocalTime.parse((String) value);
      case TIMESTAMP_WITHOUT_TIME_ZONE:
        return LocalDateTime.ofInstant((Instant) value, ZoneOffset.UTC);
      default:
        return type.getDefaultConversion().cast(value);
    }
  }

  /** Flink would write null for one that is too large. */
  private static BigDecimal decimal(BigDecimal value, DecimalType type) {
    boolean fits = value.signum() == 0 || value.precision() - value.scale() <= type.getPrecision() - type.getScale();
    if (!fits) throw new ArithmeticException();
    return value.setScale(type.getScale());
  }

  private static BigDecimal exact(Object number) {
    return number instanceof BigInteger ? new BigDecimal((BigInteger) number) : BigDecimal.valueOf((Double) number);
  }
}
