package flinklet.rehearsal;

import java.io.File;
import java.io.FilePermission;
import java.io.IOException;
import java.net.NetPermission;
import java.net.SocketPermission;
import java.net.URLPermission;
import java.nio.file.LinkPermission;
import java.nio.file.Path;
import java.security.Permission;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;

/**
 * Denies the network, child processes and writes outside the scratch folder. It guards against
 * accidents: reflection or native code gets round it. It is installed by the JVM's command line.
 */
@SuppressWarnings("removal")
public final class Guard extends SecurityManager {
  /** These only ask, and go on without an answer or with one that changes nothing. */
  private static final Set<String> QUESTIONS =
      Set.of(
          "java.io.File.canWrite",
          "java.io.File.canExecute",
          "java.nio.file.Files.isWritable",
          "java.nio.file.Files.isExecutable",
          // They run `ldd` or `uname` to pick their native library.
          "org.rocksdb.util.Environment.<clinit>",
          "org.rocksdb.util.Environment.initIsMuslLibc",
          "org.forstdb.util.Environment.initIsMuslLibc",
          "org.xerial.snappy.OSInfo.getHardwareName");

  private static volatile Set<String> allowed = Set.of();
  private static volatile List<Path> readOnly = List.of();
  private static volatile BiConsumer<String, String> listener;

  private final Path scratch = new File(System.getProperty("java.io.tmpdir")).toPath();

  /** For the JVM. */
  public Guard() {}

  /** `onDenial` gets "network", "processes" or "writes", and the target. */
  static void configure(Set<String> allow, List<Path> snapshot, BiConsumer<String, String> onDenial) {
    allowed = allow;
    readOnly = snapshot;
    listener = onDenial;
  }

  static void allowNothing() {
    allowed = Set.of();
  }

  static boolean allowsAnything() {
    return !allowed.isEmpty();
  }

  @Override
  public void checkRead(String file) {}

  @Override
  public void checkPermission(Permission permission, Object context) {
    checkPermission(permission);
  }

  @Override
  public void checkPermission(Permission permission) {
    String name = permission.getName();
    if (permission instanceof FilePermission) {
      String actions = permission.getActions();
      if (actions.contains("write") || actions.contains("delete")) checkChange(name);
    } else if (permission instanceof SocketPermission || permission instanceof URLPermission) {
      if (!permission.getActions().equals("resolve") || !name.equals("localhost")) deny("network", name);
    } else if (permission instanceof NetPermission && name.equals("accessUnixDomainSocket")) {
      deny("network", "a Unix domain socket");
    } else if (permission instanceof LinkPermission && name.equals("symbolic")) {
      deny("writes", "a symbolic link");
    } else if (permission instanceof RuntimePermission && name.equals("setSecurityManager")) {
      throw new Denied("processes", "another security manager");
    }
  }

  @Override
  public void checkExec(String command) {
    deny("processes", command);
  }

  /** Netty's own sockets would pass unseen. Without them it takes Java's, and so do gRPC and other clients. */
  @Override
  public void checkLink(String library) {
    if (library.contains("netty_transport_native") && !allowed.contains("network")) throw new Denied("network", library);
  }

  private void checkChange(String name) {
    Path path;
    try {
      path = new File(name).getCanonicalFile().toPath();
    } catch (IOException e) {
      throw new Denied("writes", name);
    }
    if (path.startsWith(scratch) || name.equals("/dev/null")) return;
    if (readOnly.stream().anyMatch(path::startsWith)) refuse("writes", name);
    else deny("writes", name);
  }

  private static void deny(String kind, String target) {
    if (!allowed.contains(kind)) refuse(kind, target);
  }

  private static void refuse(String kind, String target) {
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      String method = frame.getClassName() + "." + frame.getMethodName();
      if (QUESTIONS.contains(method)) return;
      // Denied, it answers with the loopback address and asks no name server.
      if (method.equals("java.net.InetAddress.getLocalHost")) throw new Denied(kind, target);
    }
    if (listener != null) listener.accept(kind, target);
    throw new Denied(kind, target);
  }

  private static final class Denied extends SecurityException {
    private static final long serialVersionUID = 1;

    Denied(String kind, String target) {
      super("A rehearsal allows no " + kind + ": " + target);
    }
  }
}
