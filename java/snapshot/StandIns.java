package flinklet.snapshot;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.flink.shaded.asm9.org.objectweb.asm.ClassWriter;
import org.apache.flink.shaded.asm9.org.objectweb.asm.MethodVisitor;
import org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes;

/** Makes an empty class for one that is missing, so that Flink can read past its name. */
public final class StandIns extends ClassLoader {
  public final List<String> made = new ArrayList<>();
  private final Predicate<String> wanted;

  public StandIns(ClassLoader parent, Predicate<String> wanted) {
    super(parent);
    this.wanted = wanted;
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    if (!wanted.test(name)) throw new ClassNotFoundException(name);
    made.add(name);
    String base = "java/lang/Object";
    ClassWriter type = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    type.visit(Opcodes.V1_8, Opcodes.ACC_PUBLIC, name.replace('.', '/'), null, base, null);
    MethodVisitor constructor = type.visitMethod(Opcodes.ACC_PUBLIC, "<init>", "()V", null, null);
    constructor.visitVarInsn(Opcodes.ALOAD, 0);
    constructor.visitMethodInsn(Opcodes.INVOKESPECIAL, base, "<init>", "()V", false);
    constructor.visitInsn(Opcodes.RETURN);
    constructor.visitMaxs(0, 0);
    byte[] bytes = type.toByteArray();
    return defineClass(name, bytes, 0, bytes.length);
  }
}
