import java.io.File;
import java.net.URI;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.*;
import org.apache.flink.core.fs.local.LocalFileSystem;

/** A plugin that serves `bucket://NAME/PATH` from the folder in the option `bucket.root`. */
public class Bucket extends LocalFileSystem implements FileSystemFactory {
  private String root;

  public String getScheme() {
    return "bucket";
  }

  public void configure(Configuration options) {
    root = options.getString("bucket.root", null);
  }

  public FileSystem create(URI uri) {
    return this;
  }

  public File pathToFile(Path path) {
    if (root == null) throw new SecurityException("Access denied: no credentials.");
    return new File(root, path.getPath());
  }
}
