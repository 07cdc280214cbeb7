package io.asap.flink;

import io.asap.runtime.Event;
import io.asap.time.Span;
import io.asap.workload.InputException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.SimpleStringEncoder;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.filesystem.rollingpolicies.OnCheckpointRollingPolicy;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The job jar's program: a plan from a folder of JSON lines to a folder of JSON lines. */
@Command(name = "asap-flink-job.jar", sortOptions = false)
@SuppressWarnings("NullAway.Init") // The parser sets the required options.
public final class FileJob {
  private static final Duration CHECKPOINT_INTERVAL = Duration.ofSeconds(10);

  @Option(
      names = "--plan",
      required = true,
      paramLabel = "FILE",
      description = "What 'asap plan --format json' printed.")
  private File planFile;

  @Option(
      names = "--input",
      required = true,
      paramLabel = "PATH",
      description = "A file or a folder of events, in any order.")
  private String input;

  @Option(
      names = "--output",
      required = true,
      paramLabel = "PATH",
      description = "Gets the folders answers and late.")
  private String output;

  @Option(names = "--watch", description = "Go on, and read the files and lines that are added.")
  private boolean watch;

  @Option(
      names = "--disorder",
      paramLabel = "SECONDS",
      description =
          "With --watch, how long to wait for late events (default: the workload's lateness).")
  private @Nullable Integer disorderSeconds;

  @Option(
      names = "--shards",
      paramLabel = "N",
      description = "The greatest parallelism (default: ${DEFAULT-VALUE}).")
  private int shards = FlinkPlan.DEFAULT_SHARDS;

  @Option(
      names = "--key",
      paramLabel = "TABLE=COLUMN",
      description = "Partition a table by a column.")
  private Map<String, String> keys = new HashMap<>();

  private FileJob() {}

  public static void main(String[] args) throws Exception {
    StreamExecutionEnvironment environment = StreamExecutionEnvironment.getExecutionEnvironment();
    FileJob job = parse(args);
    job.addTo(environment);
    environment.execute("asap " + job.planFile.getName());
  }

  static FileJob parse(String... args) {
    FileJob job = new FileJob();
    CommandLine command = new CommandLine(job);
    try {
      command.parseArgs(args);
    } catch (CommandLine.ParameterException e) {
      throw new InputException(e.getMessage() + "\n" + command.getUsageMessage(), e);
    }
    return job;
  }

  private FlinkPlan plan() throws IOException {
    if (!planFile.isFile()) {
      throw new InputException(planFile + " is no file; write it with 'asap plan --format json'");
    }
    FlinkPlan plan = FlinkPlan.of(Files.readString(planFile.toPath())).withShards(shards);
    for (Map.Entry<String, String> key : keys.entrySet()) {
      plan = plan.withKey(key.getKey(), key.getValue());
    }
    return plan;
  }

  void addTo(StreamExecutionEnvironment environment) throws IOException {
    if (disorderSeconds != null && disorderSeconds < 0) {
      throw new InputException("--disorder cannot be negative");
    }
    FlinkPlan plan = plan();
    plan.cut().warnings().forEach(warning -> System.err.println("asap: warning: " + warning));
    // Flink would otherwise derive a limit from the first parallelism, and hold a savepoint to it.
    environment.setMaxParallelism(shards);
    if (watch && !environment.getCheckpointConfig().isCheckpointingEnabled()) {
      enableCheckpoints(environment);
    }
    long disorderMillis =
        disorderSeconds == null
            ? Math.min(plan.plan().deployment().latenessMillis(), Span.FOREVER)
            : TimeUnit.SECONDS.toMillis(disorderSeconds);
    JsonLines json = new JsonLines(plan);
    DataStream<Event> events =
        environment
            .fromSource(
                new EventFiles(new Path(input), json, watch ? disorderMillis : null),
                WatermarkStrategy.noWatermarks(),
                "files",
                Types.STRING)
            .setParallelism(1)
            .uid("files")
            .map(json::event, FlinkPlan.EVENTS);
    FlinkPlan.Streams streams = plan.apply(events, "asap", true);
    write(streams.outcomes().map(json::answerLine, Types.STRING), "answers");
    write(streams.late().map(json::eventLine, Types.STRING), "late");
  }

  /** Output files are finished at checkpoints, so a job that does not end must have them. */
  private void enableCheckpoints(StreamExecutionEnvironment environment) throws IOException {
    ReadableConfig given = environment.getConfiguration();
    Path folder = new Path(output, "_checkpoints");
    String own = folder.makeQualified(folder.getFileSystem()).toString();
    environment.configure(
        new Configuration()
            .set(
                CheckpointingOptions.CHECKPOINTS_DIRECTORY,
                given.getOptional(CheckpointingOptions.CHECKPOINTS_DIRECTORY).orElse(own))
            // With checkpoints, Flink would try a line that is no event again for ever.
            .set(
                RestartStrategyOptions.RESTART_STRATEGY,
                given.getOptional(RestartStrategyOptions.RESTART_STRATEGY).orElse("none")));
    environment.getCheckpointConfig().setMinPauseBetweenCheckpoints(CHECKPOINT_INTERVAL.toMillis());
    environment.enableCheckpointing(CHECKPOINT_INTERVAL.toMillis());
  }

  private void write(DataStream<String> lines, String folder) {
    lines
        .sinkTo(
            FileSink.forRowFormat(new Path(output, folder), new SimpleStringEncoder<String>())
                .withRollingPolicy(OnCheckpointRollingPolicy.build())
                .build())
        .uid(folder);
  }
}
