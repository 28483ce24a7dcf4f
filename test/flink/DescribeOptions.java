import java.lang.reflect.Field;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.FallbackKey;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;

/** Prints a line of JSON for each of Flink's options, with those of the arguments that it parses. */
public class DescribeOptions {
  public static void main(String[] values) throws Exception {
    String jar = ConfigOption.class.getProtectionDomain().getCodeSource().getLocation().getPath();
    ObjectMapper json = new ObjectMapper();
    try (ZipFile zip = new ZipFile(jar)) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        String name = entry.getName().replace('/', '.');
        if (!name.matches("org\\.apache\\.flink\\.(client|configuration|streaming|runtime)\\..*Options\\w*\\.class")) continue;
        for (Field field : Class.forName(name.replaceAll("\\.class$", "")).getFields()) {
          if (field.getType() != ConfigOption.class) continue;
          System.out.println(json.writeValueAsString(describe((ConfigOption<?>) field.get(null), values)));
        }
      }
    }
  }

  static Map<String, Object> describe(ConfigOption<?> option, String[] values) {
    List<String> older =
        StreamSupport.stream(option.fallbackKeys().spliterator(), false).map(FallbackKey::getKey).toList();
    Map<String, Object> facts = new LinkedHashMap<>();
    facts.put("key", option.key());
    facts.put("older", older);
    facts.put("default", option.hasDefaultValue() ? option.defaultValue().toString() : null);
    facts.put("parses", Stream.of(values).filter(value -> parses(option, value)).toList());
    return facts;
  }

  static boolean parses(ConfigOption<?> option, String value) {
    try {
      Configuration.fromMap(Map.of(option.key(), value)).get(option);
      return true;
    } catch (RuntimeException refused) {
      return false;
    }
  }
}
