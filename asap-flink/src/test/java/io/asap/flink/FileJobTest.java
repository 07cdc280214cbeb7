package io.asap.flink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import com.google.common.collect.Ordering;
import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.zip.GZIPOutputStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.connector.file.src.FileSource;
import org.apache.flink.connector.file.src.reader.TextLineInputFormat;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The job jar's program, with its default settings, gives the answers of a local run. */
@Timeout(300)
class FileJobTest {
  private static final long START = 1_735_689_600;
  private static final long YEAR = 365 * 86_400;

  /** Tasks are copied, so they reach a test through this. */
  private static final Queue<String> READ = new ConcurrentLinkedQueue<>();

  private final StringBuilder csv = new StringBuilder("ts,amount\n");
  private final List<JobClient> jobs = new ArrayList<>();
  @TempDir Path folder;
  private Path input;
  private Path workload;

  @BeforeEach
  void plan() throws IOException {
    input = Files.createDirectory(folder.resolve("in"));
    Files.writeString(folder.resolve("orders.csv"), "ts,amount\n2025-01-01T00:00:00Z,1\n");
    workload =
        Files.writeString(
            folder.resolve("w.yaml"),
            """
            data: [{table: orders, files: [orders.csv], time: ts}]
            statistics: {orders: {rows_per_second: 1000}}
            defaults: {every: 1m}
            queries:
              - {name: all, sql: 'SELECT COUNT(*) AS n FROM orders'}
              - name: recent
                sql: SELECT SUM(amount) AS total FROM orders WHERE ts > CURRENT_TIMESTAMP - INTERVAL '5' MINUTE
            """);
    Files.writeString(folder.resolve("plan.json"), AsapCommand.plan(workload));
  }

  @AfterEach
  void cancel() throws Exception {
    for (JobClient job : jobs) {
      CompletableFuture<?> ended = job.getJobExecutionResult().handle((result, failure) -> true);
      job.cancel().get();
      ended.get();
    }
  }

  /** Returns so many orders for each second of a range, and notes them for the local run. */
  private String orders(long from, long to, int perSecond) {
    StringBuilder lines = new StringBuilder();
    for (long second = from; second < to; second++) {
      Instant time = Instant.ofEpochSecond(START + second);
      lines.append(
          "{\"table\":\"Orders\",\"row\":{\"TS\":\"%s\",\"amount\":%d}}\n"
              .formatted(time, second % 97)
              .repeat(perSecond));
      csv.append((time + "," + second % 97 + "\n").repeat(perSecond));
    }
    return lines.toString();
  }

  private void append(String file, String text) throws IOException {
    Files.writeString(
        input.resolve(file), text, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
  }

  private StreamExecutionEnvironment job(Configuration settings, String... options)
      throws IOException {
    StreamExecutionEnvironment environment = StreamsTest.environment(2, settings);
    List<String> args =
        Lists.newArrayList(
            "--plan=" + folder.resolve("plan.json"),
            "--input=" + input,
            "--output=" + folder.resolve("out"),
            "--shards=3",
            "--key=ORDERS=amount");
    args.addAll(List.of(options));
    FileJob.parse(args.toArray(String[]::new)).addTo(environment);
    return environment;
  }

  /** Returns the lines of the finished files. */
  private String output(String name) throws IOException {
    StringBuilder lines = new StringBuilder();
    for (Path hour : children(folder.resolve("out").resolve(name))) {
      for (Path file : children(hour)) {
        lines.append(
            file.getFileName().toString().startsWith("part-") ? Files.readString(file) : "");
      }
    }
    return lines.toString();
  }

  private static List<Path> children(Path parent) throws IOException {
    return Files.exists(parent) ? MoreFiles.listFiles(parent) : List.of();
  }

  private void awaitMinute(JobClient job, int minute) throws Exception {
    while (AsapCommand.answers(output("answers")).size() < 2 * (minute + 1)) {
      assertThat(job.getJobStatus().get().isTerminalState()).isFalse();
      Thread.sleep(100);
    }
  }

  private void assertLocalAnswers(int lastMinute) throws IOException {
    Files.writeString(folder.resolve("orders.csv"), csv);
    Map<String, JsonNode> local =
        AsapCommand.answers(
            AsapCommand.run(
                true,
                "run",
                workload,
                "--format",
                "json",
                "--from",
                Instant.ofEpochSecond(START),
                "--to",
                Instant.ofEpochSecond(START + 60L * lastMinute)));
    assertThat(AsapCommand.answers(output("answers")))
        .hasSize(2 * (lastMinute + 1))
        .isEqualTo(local);
    assertThat(output("late")).isEmpty();
  }

  @Test
  void filesInAnyOrderAndWithStrayTimesGiveTheLocalAnswers() throws Exception {
    append("a.jsonl", "\uFEFF" + orders(0, 1800, 20).replace("\n", "\r\n\r\n"));
    append(
        "b.jsonl",
        orders(YEAR, YEAR + 1, 1) + orders(1800, 3601, 20) + orders(900, 1000, 1).strip());
    append("c.jsonl", "");
    try (OutputStream out =
        new GZIPOutputStream(Files.newOutputStream(input.resolve("d.jsonl.gz")))) {
      out.write((orders(3000, 3100, 1) + orders(-START, 1 - START, 1)).getBytes(UTF_8));
    }
    job(new Configuration()).execute();
    assertLocalAnswers(60);
    assertThat(AsapCommand.answers(output("answers")))
        .isEqualTo(AsapCommand.answers(AsapCommand.run(true, "run", workload, "--format", "json")));
  }

  @Test
  void aWatchFollowsFilesThatGrowOrAreRenamedAndWaitsForLateEvents() throws Exception {
    String first =
        orders(0, 1200, 1) + orders(YEAR, YEAR + 1, 1) + orders(100 * YEAR, 100 * YEAR + 1, 3);
    String rest = orders(1200, 1500, 1);
    append("a.tmp", first + rest.substring(0, 20));
    JobClient job = job(new Configuration(), "--watch").executeAsync();
    jobs.add(job);
    Thread.sleep(3000);
    append("a.tmp", rest.substring(20));
    awaitMinute(job, 14);
    assertLocalAnswers(14);

    Files.move(input.resolve("a.tmp"), input.resolve("a.jsonl"));
    append("a.jsonl", orders(1500, 1505, 1));
    append("b.jsonl", orders(910, 1000, 1) + orders(1505, 1830, 1));
    awaitMinute(job, 20);
    assertLocalAnswers(20);
  }

  @Test
  void aSavepointGoesOnInTheMiddleOfAFile() throws Exception {
    append("a.jsonl", orders(0, 330, 1));
    JobClient first = job(often(), "--watch", "--disorder=0").executeAsync();
    awaitMinute(first, 5);
    Configuration restoring = savepoint(first);
    append("a.jsonl", orders(330, 601, 1));
    job(restoring).execute();
    assertLocalAnswers(10);
  }

  private Configuration often() {
    return new Configuration()
        .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofMillis(200));
  }

  private Configuration savepoint(JobClient job) throws Exception {
    String path =
        job.stopWithSavepoint(
                false, folder.resolve("saved").toUri().toString(), SavepointFormatType.CANONICAL)
            .get();
    return often().set(StateRecoveryOptions.SAVEPOINT_PATH, path);
  }

  /** The first release's job read with that source. Here it is stopped within its second file. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSavepointOfFlinksFileSourceGoesOnWhereThatStopped(boolean watch) throws Exception {
    List<String> lines = new ArrayList<>();
    for (int file = 0; file < 3; file++) {
      String text = orders(1000L * file, 1000L * file + 1000, 1);
      append(file + ".jsonl", text.replace("\n", "\r\n"));
      text.lines().forEach(lines::add);
    }
    READ.clear();
    StreamExecutionEnvironment first = StreamsTest.environment(1, new Configuration());
    org.apache.flink.core.fs.Path path = new org.apache.flink.core.fs.Path(input.toString());
    FileSource.FileSourceBuilder<String> files =
        FileSource.forRecordStreamFormat(new TextLineInputFormat(), path);
    if (watch) {
      files.monitorContinuously(Duration.ofMillis(100));
    }
    first
        .fromSource(files.build(), WatermarkStrategy.noWatermarks(), "files")
        .uid("files")
        .map(FileJobTest::readSlowly)
        .sinkTo(new DiscardingSink<>());
    JobClient job = first.executeAsync();
    while (READ.size() < 1100) {
      Thread.sleep(10);
    }
    StreamExecutionEnvironment second = StreamsTest.environment(1, savepoint(job));
    assertThat(READ).hasSizeLessThan(2000);
    JsonLines json = new JsonLines(FlinkPlan.of(Files.readString(folder.resolve("plan.json"))));
    second
        .fromSource(
            new EventFiles(path, json, watch ? 0L : null),
            WatermarkStrategy.noWatermarks(),
            "files",
            Types.STRING)
        .uid("files")
        .map(line -> READ.add(line))
        .sinkTo(new DiscardingSink<>());
    if (watch) {
      String last = orders(3000, 3001, 1);
      append("3.jsonl", last);
      lines.add(last.strip());
      jobs.add(second.executeAsync());
      while (!READ.contains(last.strip())) {
        Thread.sleep(50);
      }
    } else {
      second.execute();
    }
    assertThat(Ordering.natural().sortedCopy(READ)).isEqualTo(lines);
  }

  private static String readSlowly(String line) throws InterruptedException {
    READ.add(line);
    Thread.sleep(READ.size() > 1100 ? 100 : 0);
    return line;
  }

  @Test
  void aLineThatIsNoEventFailsEvenAWatchAndNamesItsFile() throws IOException {
    append("a.jsonl", orders(0, 10, 1) + "{\"table\": 1\n");
    assertThatThrownBy(job(new Configuration(), "--watch")::execute)
        .hasStackTraceContaining("a.jsonl: the line");
  }
}
