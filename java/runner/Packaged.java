package flinklet.runner;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/** The files that `flinklet package` puts beside the classes. */
final class Packaged {
  private Packaged() {}

  static boolean has(String name) {
    return Packaged.class.getResource("/flinklet/" + name) != null;
  }

  static byte[] bytes(String name) throws IOException {
    try (InputStream in = Packaged.class.getResourceAsStream("/flinklet/" + name)) {
      if (in == null) throw new IOException("The jar has no flinklet/" + name + ". Make it with flinklet package.");
      return in.readAllBytes();
    }
  }

  static String text(String name) throws IOException {
    return new String(bytes(name), StandardCharsets.UTF_8);
  }
}
