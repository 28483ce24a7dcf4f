package flinklet.snapshot;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.FileSystemFactory;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.fs.local.LocalFileSystem;
import org.apache.flink.core.plugin.PluginManager;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;

/**
 * Serves a snapshot's remote files from their local copies. No real plugin is loaded beside user
 * code, which could write through it.
 */
public final class Mirror extends LocalFileSystem implements FileSystemFactory {
  private final String scheme;
  private final Map<Path, File> copies;

  private Mirror(String scheme, Map<Path, File> copies) {
    this.scheme = scheme;
    this.copies = copies;
  }

  /** Reads `metadataFile`, whose remote files are in `copies`, by URI. */
  public static CheckpointMetadata open(JsonNode snapshot, ClassLoader userCode) throws IOException {
    Map<Path, File> copies = new HashMap<>();
    JsonNode given = snapshot.get("copies");
    given.fieldNames().forEachRemaining(uri -> copies.put(new Path(uri), new File(given.get(uri).asText())));
    FileSystem.initialize(
        new Configuration(),
        new PluginManager() {
          @Override
          public <P> Iterator<P> load(Class<P> service) {
            Stream<String> schemes = copies.keySet().stream().map(path -> path.toUri().getScheme());
            return schemes.distinct().map(scheme -> service.cast(new Mirror(scheme, copies))).iterator();
          }
        });
    File file = new File(snapshot.get("metadataFile").asText());
    try (DataInputStream in = new DataInputStream(new BufferedInputStream(new FileInputStream(file)))) {
      return Checkpoints.loadCheckpointMetadata(in, userCode, file.getParent());
    }
  }

  @Override
  public File pathToFile(Path path) {
    File copy = copies.get(path);
    if (copy == null) throw new Unsupported("it uses the remote file " + path);
    return copy;
  }

  @Override
  public String getScheme() {
    return scheme;
  }

  @Override
  public FileSystem create(URI uri) {
    return this;
  }
}
