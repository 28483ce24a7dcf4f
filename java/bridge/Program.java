package flinklet.bridge;

import java.io.File;
import java.net.URI;
import java.net.URL;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.client.ClientUtils;
import org.apache.flink.client.program.PackagedProgram;
import org.apache.flink.configuration.ConfigUtils;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.core.execution.PipelineExecutor;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;

/** A jar with its entry class, arguments and options, as `flink run` takes them. */
public final class Program {
  public final Configuration configuration;
  public final PackagedProgram packaged;

  public Program(JsonNode json) throws Exception {
    configuration = configurationOf(json);
    List<URL> classpaths = new ArrayList<>();
    for (String url : texts(json.path("classpaths"))) classpaths.add(new URI(url).toURL());
    packaged =
        PackagedProgram.newBuilder()
            .setJarFile(new File(json.get("jar").asText()))
            .setEntryPointClassName(json.path("entryClass").textValue())
            .setArguments(texts(json.path("args")).toArray(new String[0]))
            .setUserClassPaths(classpaths)
            .setConfiguration(configuration)
            .build();
  }

  /** The options in `configurationFolder`, if there is one, under those of `configuration`. */
  public static Configuration configurationOf(JsonNode json) {
    String folder = json.path("configurationFolder").textValue();
    Configuration options =
        folder == null ? new Configuration() : GlobalConfiguration.loadConfiguration(folder);
    JsonNode given = json.path("configuration");
    given.fieldNames().forEachRemaining(key -> options.setString(key, given.get(key).asText()));
    return options;
  }

  /** Runs `main` as Flink's command line does, but with this executor. */
  public void run(PipelineExecutor executor) throws Exception {
    Configuration options = new Configuration(configuration);
    options.set(DeploymentOptions.TARGET, "remote");
    options.set(DeploymentOptions.ATTACHED, true);
    ConfigUtils.encodeCollectionToConfig(
        options, PipelineOptions.JARS, packaged.getJobJarAndDependencies(), URL::toString);
    ConfigUtils.encodeCollectionToConfig(
        options, PipelineOptions.CLASSPATHS, packaged.getClasspaths(), URL::toString);
    ClientUtils.executeProgram(new Executors(executor), options, packaged, false, true);
  }

  public static List<String> texts(JsonNode array) {
    List<String> texts = new ArrayList<>();
    array.forEach(item -> texts.add(item.asText()));
    return texts;
  }
}
