package flinklet.bridge;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.flink.util.SerializedThrowable;

/** A throwable as the JSON of Flinklet's `SerializedThrowable`. */
public final class Failures {
  private static final int MAX_CAUSES = 16;
  private static final int MAX_FRAMES = 64;

  private Failures() {}

  public static Map<String, Object> toJson(Throwable failure) {
    return toJson(failure, 1);
  }

  private static Map<String, Object> toJson(Throwable failure, int depth) {
    Map<String, Object> json = new HashMap<>();
    json.put(
        "className",
        failure instanceof SerializedThrowable
            ? ((SerializedThrowable) failure).getOriginalErrorClassName()
            : failure.getClass().getName());
    json.put("message", Objects.toString(failure.getMessage(), ""));
    json.put(
        "frames",
        Arrays.stream(failure.getStackTrace())
            .limit(MAX_FRAMES)
            .map(StackTraceElement::toString)
            .collect(Collectors.toList()));
    if (failure.getCause() != null && depth < MAX_CAUSES) {
      json.put("cause", toJson(failure.getCause(), depth + 1));
    }
    return json;
  }
}
