package flinklet.bridge;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;

/**
 * Writes one jar from files and the contents of other jars. Of two entries with one name the first
 * stays, but lists of services are joined, since Flink finds connectors by them.
 */
public final class JarWriter {
  private static final String LEFT_OUT = "META-INF/([^/]+\\.(SF|RSA|DSA|EC)|INDEX\\.LIST)|(.*/)?module-info\\.class";
  /** Fixed, so that the time of packaging does not change a jar. */
  private static final long TIME = 1_767_268_800_000L;

  private final ZipOutputStream out;
  private final Set<String> names = new HashSet<>();
  private final Map<String, ByteArrayOutputStream> services = new TreeMap<>();

  private JarWriter(ZipOutputStream out) {
    this.out = out;
  }

  public static void main(String[] args) throws Exception {
    Channel channel = Channel.open();
    JsonNode request = channel.receive().json;
    try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(Path.of(request.get("jar").asText())))) {
      new JarWriter(out).write(request);
    } catch (IOException e) {
      channel.send(Map.of("failure", Failures.toJson(e)));
    }
    channel.send(Map.of());
    channel.receive();
  }

  private void write(JsonNode request) throws IOException {
    for (JsonNode file : request.get("files")) {
      if (begin(file.get("name").asText())) Files.copy(Path.of(file.get("path").asText()), out);
    }
    for (String path : Program.texts(request.get("jars"))) {
      try (ZipFile jar = new ZipFile(path)) {
        for (ZipEntry entry : Collections.list(jar.entries())) copy(jar, entry);
      } catch (ZipException e) {
        throw new IOException(path + " is not a jar: " + e.getMessage());
      }
    }
    for (Map.Entry<String, ByteArrayOutputStream> list : services.entrySet()) {
      if (begin(list.getKey())) list.getValue().writeTo(out);
    }
  }

  private void copy(ZipFile jar, ZipEntry entry) throws IOException {
    String name = entry.getName();
    if (name.matches(LEFT_OUT)) return;
    try (InputStream in = jar.getInputStream(entry)) {
      if (name.startsWith("META-INF/services/") && !entry.isDirectory()) {
        ByteArrayOutputStream list = services.computeIfAbsent(name, absent -> new ByteArrayOutputStream());
        in.transferTo(list);
        list.write('\n');
      } else if (begin(name)) {
        in.transferTo(out);
      }
    }
  }

  private boolean begin(String name) throws IOException {
    if (!names.add(name)) return false;
    ZipEntry entry = new ZipEntry(name);
    entry.setTime(TIME);
    out.putNextEntry(entry);
    return true;
  }
}
