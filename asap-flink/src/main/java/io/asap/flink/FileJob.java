package io.asap.flink;

import io.asap.runtime.Event;
import io.asap.workload.InputException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.SimpleStringEncoder;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.connector.file.src.FileSource;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.assigners.FileSplitAssigner;
import org.apache.flink.connector.file.src.reader.TextLineInputFormat;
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
      description = "Events, read in the order of the files' names.")
  private String input;

  @Option(
      names = "--output",
      required = true,
      paramLabel = "PATH",
      description = "Gets the folders answers and late.")
  private String output;

  @Option(names = "--watch", description = "Go on, and read the files that are added.")
  private boolean watch;

  @Option(
      names = "--disorder",
      paramLabel = "SECONDS",
      description = "How far an event may be behind an earlier one (default: 0).")
  private int disorderSeconds;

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
    FileJob job = new FileJob();
    CommandLine command = new CommandLine(job);
    try {
      command.parseArgs(args);
    } catch (CommandLine.ParameterException e) {
      throw new InputException(e.getMessage() + "\n" + command.getUsageMessage(), e);
    }
    job.run();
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

  private void run() throws Exception {
    if (disorderSeconds < 0) {
      throw new InputException("--disorder cannot be negative");
    }
    FlinkPlan plan = plan();
    plan.cut().warnings().forEach(warning -> System.err.println("asap: warning: " + warning));
    StreamExecutionEnvironment environment = StreamExecutionEnvironment.getExecutionEnvironment();
    // Flink would otherwise derive a limit from the first parallelism, and hold a savepoint to it.
    environment.setMaxParallelism(shards);
    FileSource.FileSourceBuilder<String> files =
        FileSource.forRecordStreamFormat(new TextLineInputFormat(), new Path(input))
            .setSplitAssigner(FilesByName::new);
    if (watch) {
      files.monitorContinuously(Duration.ofSeconds(1));
    }
    JsonLines json = new JsonLines(plan);
    // A file that no reader has begun holds no watermark back, so one reader takes them in turn.
    DataStream<Event> events =
        environment
            .fromSource(files.build(), WatermarkStrategy.noWatermarks(), "files")
            .setParallelism(1)
            .uid("files")
            .filter(line -> !line.isBlank())
            .setParallelism(1)
            .map(json::event, FlinkPlan.EVENTS)
            .assignTimestampsAndWatermarks(
                WatermarkStrategy.<Event>forBoundedOutOfOrderness(
                        Duration.ofSeconds(disorderSeconds))
                    .withTimestampAssigner((event, none) -> event.time()));
    FlinkPlan.Streams streams = plan.apply(events);
    write(streams.outcomes().map(json::answerLine, Types.STRING), "answers");
    write(streams.late().map(json::eventLine, Types.STRING), "late");
    environment.execute("asap " + planFile.getName());
  }

  private void write(DataStream<String> lines, String folder) {
    lines
        .sinkTo(
            FileSink.forRowFormat(new Path(output, folder), new SimpleStringEncoder<String>())
                .withRollingPolicy(OnCheckpointRollingPolicy.build())
                .build())
        .uid(folder);
  }

  private static final class FilesByName implements FileSplitAssigner {
    private final Queue<FileSourceSplit> splits =
        new PriorityQueue<>(
            Comparator.comparing((FileSourceSplit split) -> split.path().toString()));

    FilesByName(Collection<FileSourceSplit> first) {
      splits.addAll(first);
    }

    @Override
    public Optional<FileSourceSplit> getNext(@Nullable String host) {
      return Optional.ofNullable(splits.poll());
    }

    @Override
    public void addSplits(Collection<FileSourceSplit> more) {
      splits.addAll(more);
    }

    @Override
    public Collection<FileSourceSplit> remainingSplits() {
      return List.copyOf(splits);
    }
  }
}
