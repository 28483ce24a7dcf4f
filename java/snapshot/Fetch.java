package flinklet.snapshot;

import flinklet.bridge.Channel;
import flinklet.bridge.Failures;
import flinklet.bridge.Program;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.plugin.PluginUtils;
import org.apache.flink.runtime.security.SecurityConfiguration;
import org.apache.flink.runtime.security.SecurityUtils;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;

/** Copies remote files here through Flink's file systems. It only reads, and runs no job's code. */
public final class Fetch {
  private Fetch() {}

  public static void main(String[] args) throws Exception {
    Channel channel = Channel.open();
    Configuration options = Program.configurationOf(channel.receive().json);
    FileSystem.initialize(options, PluginUtils.createPluginManagerFromRootFolder(options));
    SecurityUtils.install(new SecurityConfiguration(options));
    Progress progress = new Progress(channel);
    while (true) {
      JsonNode request = channel.receive().json;
      try {
        Path from = SecurityUtils.getInstalledContext().runSecured(() -> copy(request, progress));
        channel.send(Map.of("type", "copied", "folder", from.getParent().toString()));
      } catch (Exception | LinkageError e) {
        channel.send(Map.of("type", "failed", "failure", Failures.toJson(e)));
      }
    }
  }

  /** Of a folder, it takes the file named by `within`. Returns the path that it read. */
  private static Path copy(JsonNode request, Progress progress) throws Exception {
    Path path = new Path(request.get("uri").asText());
    if (request.has("within") && path.getFileSystem().getFileStatus(path).isDir()) {
      path = new Path(path, request.get("within").asText());
    }
    byte[] buffer = new byte[1 << 20];
    try (InputStream in = path.getFileSystem().open(path);
        OutputStream out = new FileOutputStream(request.get("to").asText())) {
      for (int read; (read = in.read(buffer)) >= 0; ) {
        out.write(buffer, 0, read);
        progress.add(read);
      }
    }
    return path;
  }
}
