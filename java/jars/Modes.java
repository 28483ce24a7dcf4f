package flinklet.jars;

import flinklet.bridge.Executors;
import flinklet.bridge.Program;
import flinklet.release.Uploads;
import java.io.File;
import java.net.URI;
import java.net.URL;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.JobID;
import org.apache.flink.client.ClientUtils;
import org.apache.flink.client.deployment.application.WebSubmissionJobClient;
import org.apache.flink.client.program.DefaultPackagedProgramRetriever;
import org.apache.flink.client.program.PackagedProgram;
import org.apache.flink.client.program.PackagedProgramUtils;
import org.apache.flink.client.program.artifact.ArtifactFetchManager;
import org.apache.flink.configuration.ConfigUtils;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.PipelineOptionsInternal;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.PipelineExecutor;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.jsonplan.JsonPlanGenerator;
import org.apache.flink.runtime.rest.util.RestMapperUtils;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;

/** How Flink loads and invokes a program for "run" and "plan" over REST, and as an "application". */
final class Modes {
  private Modes() {}

  static PackagedProgram load(JsonNode request, Configuration options) throws Exception {
    String entryClass = request.path("entryClass").textValue();
    String[] args = Program.texts(request.path("args")).toArray(new String[0]);
    PackagedProgram program;
    if (isApplication(request)) {
      program = retrieve(request, entryClass, args, options);
    } else {
      List<URL> classpaths =
          ConfigUtils.decodeListFromConfig(
              options, PipelineOptions.CLASSPATHS, url -> URI.create(url).toURL());
      program =
          PackagedProgram.newBuilder()
              .setJarFile(new File(request.get("jar").asText()))
              .setEntryPointClassName(entryClass)
              .setArguments(args)
              .setUserClassPaths(classpaths)
              .setConfiguration(options)
              .build();
    }
    ConfigUtils.encodeCollectionToConfig(
        options, PipelineOptions.JARS, program.getJobJarAndDependencies(), URL::toString);
    ConfigUtils.encodeCollectionToConfig(
        options, PipelineOptions.CLASSPATHS, program.getClasspaths(), URL::toString);
    return program;
  }

  private static PackagedProgram retrieve(
      JsonNode request, String entryClass, String[] args, Configuration options) throws Exception {
    String[] uris = Program.texts(request.path("jars")).toArray(new String[0]);
    File jobJar = null;
    Collection<File> artifacts = null;
    if (uris.length > 0) {
      ArtifactFetchManager.Result fetched = new ArtifactFetchManager(options).fetchArtifacts(uris);
      jobJar = fetched.getJobJar();
      artifacts = fetched.getArtifacts();
    }
    File userLib = request.has("userLib") ? new File(request.get("userLib").asText()) : null;
    return DefaultPackagedProgramRetriever.create(
            userLib, jobJar, artifacts, entryClass, args, options)
        .getPackagedProgram();
  }

  /** Returns the JSON of the plan, or nothing if the program was run. */
  static String invoke(
      JsonNode request, PackagedProgram program, Configuration options, Calls calls)
      throws Exception {
    if (request.get("mode").asText().equals("plan")) return plan(program, options);
    boolean application = isApplication(request);
    boolean oneJob = !application || isIdFixed(options);
    ClientUtils.executeProgram(
        new Executors(executor(calls, application)), options, program, oneJob, true);
    return "";
  }

  private static String plan(PackagedProgram program, Configuration options) throws Exception {
    int parallelism = options.get(CoreOptions.DEFAULT_PARALLELISM);
    JobGraph graph = PackagedProgramUtils.createJobGraph(program, options, parallelism, null, true);
    // Text in 1.20. In 2.2 a class that javac warns of, as Flink's jar lacks its annotations.
    Object plan =
        JsonPlanGenerator.class.getMethod("generatePlan", JobGraph.class).invoke(null, graph);
    if (plan instanceof String) return (String) plan;
    return RestMapperUtils.getStrictObjectMapper().writeValueAsString(plan);
  }

  private static PipelineExecutor executor(Calls calls, boolean application) {
    return (pipeline, options, userCode) -> {
      byte[] upload = Uploads.write(pipeline, options, userCode);
      return calls
          .ask(Map.of("method", "submit", "idIsFixed", isIdFixed(options)), upload)
          .<JobClient>thenApply(
              value -> {
                JobID id = JobID.fromHexString(value.asText());
                return application
                    ? new ApplicationJobClient(id, calls, userCode)
                    : new WebSubmissionJobClient(id);
              });
    };
  }

  private static boolean isApplication(JsonNode request) {
    return request.get("mode").asText().equals("application");
  }

  private static boolean isIdFixed(Configuration options) {
    return options.contains(PipelineOptionsInternal.PIPELINE_FIXED_JOB_ID);
  }
}
