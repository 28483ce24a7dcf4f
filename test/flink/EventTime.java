import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.StringJoiner;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.streaming.runtime.io.PushingAsyncDataInput.DataOutput;
import org.apache.flink.streaming.runtime.watermarkstatus.StatusWatermarkValve;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;

/** Asks Flink's own classes about event time. It answers each line of a file with one. */
public class EventTime {
  public static void main(String[] args) throws Exception {
    for (String line : Files.readAllLines(Path.of(args[1]))) {
      String[] words = line.split(" ");
      System.out.println(args[0].equals("valve") ? valve(words) : sliding(words));
    }
  }

  /** The number of inputs, then steps such as {@code 0=5}, {@code 1=idle} and {@code 1=active}. */
  private static String valve(String[] words) throws Exception {
    StringJoiner emitted = new StringJoiner(" ");
    int[] step = {0};
    // A proxy, as the interface has other methods in each release.
    DataOutput<?> output =
        (DataOutput<?>)
            Proxy.newProxyInstance(
                DataOutput.class.getClassLoader(),
                new Class<?>[] {DataOutput.class},
                (proxy, method, given) -> {
                  emitted.add(step[0] + ":" + describe(given[0]));
                  return null;
                });
    StatusWatermarkValve valve = new StatusWatermarkValve(Integer.parseInt(words[0]));
    for (step[0] = 1; step[0] < words.length; step[0]++) {
      String[] parts = words[step[0]].split("=");
      int input = Integer.parseInt(parts[0]);
      switch (parts[1]) {
        case "idle" -> valve.inputWatermarkStatus(WatermarkStatus.IDLE, input, output);
        case "active" -> valve.inputWatermarkStatus(WatermarkStatus.ACTIVE, input, output);
        default -> valve.inputWatermark(new Watermark(Long.parseLong(parts[1])), input, output);
      }
    }
    return emitted.toString();
  }

  private static String describe(Object element) {
    if (element instanceof Watermark watermark) {
      return String.valueOf(watermark.getTimestamp());
    }
    return ((WatermarkStatus) element).isIdle() ? "idle" : "active";
  }

  /** Size, slide and timestamp. The window operator takes the windows in this order. */
  private static String sliding(String[] words) {
    Duration size = Duration.ofMillis(Long.parseLong(words[0]));
    Duration slide = Duration.ofMillis(Long.parseLong(words[1]));
    SlidingEventTimeWindows assigner = SlidingEventTimeWindows.of(size, slide);
    StringJoiner starts = new StringJoiner(" ");
    for (TimeWindow window : assigner.assignWindows("", Long.parseLong(words[2]), null)) {
      starts.add(String.valueOf(window.getStart()));
    }
    return starts.toString();
  }
}
