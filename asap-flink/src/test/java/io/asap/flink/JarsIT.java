package io.asap.flink;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The built jars, in processes of their own. */
@Timeout(400)
class JarsIT {
  private static final Path DIST = AsapCommand.ROOT.resolve("asap-cli/target/dist");
  private static final Path JOB = DIST.resolve("asap-flink-job.jar");

  /** What Flink needs and dist/flink may lack, because the command has it too. */
  private static final Pattern SHARED =
      Pattern.compile("(commons-(io|lang3|math3|text)|slf4j|snakeyaml|snappy|jsr305).*");

  private final List<Process> processes = new ArrayList<>();

  @TempDir Path folder;

  @AfterEach
  void stop() throws InterruptedException {
    for (Process process : processes) {
      process.destroyForcibly().waitFor();
    }
  }

  private Process java(String log, String classPath, Object... args) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Djava.io.tmpdir=" + folder,
                "-cp",
                classPath));
    Arrays.stream(args).map(Object::toString).forEach(command::add);
    return start(log, command);
  }

  private Process start(String log, List<String> command) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectOutput(folder.resolve(log + ".out").toFile())
            .redirectError(folder.resolve(log + ".err").toFile());
    builder.environment().put("JAVA_OPTS", "-Xshare:auto -XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
    if (Files.exists(folder.resolve("config.yaml"))) {
      builder.environment().put("FLINK_CONF_DIR", folder.toString());
    }
    processes.add(builder.start());
    return Iterables.getLast(processes);
  }

  private String output(String log, Process process) throws IOException, InterruptedException {
    assertThat(process.waitFor()).as(Files.readString(folder.resolve(log + ".err"))).isZero();
    return Files.readString(folder.resolve(log + ".out"));
  }

  private static List<Path> files(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(Files::isRegularFile).toList();
    }
  }

  @Test
  void theLauncherAddsFlinkWhenItIsAskedFor() throws IOException, InterruptedException {
    assertThat(files(DIST.resolve("lib")))
        .noneMatch(jar -> jar.getFileName().toString().contains("flink"));
    Path shop = AsapCommand.ROOT.resolve("examples/shop/shop.yaml");
    Process run =
        start(
            "run",
            List.of(AsapCommand.ROOT + "/bin/asap", "run", shop.toString(), "--engine", "flink"));
    assertThat(output("run", run)).isEqualTo(AsapCommand.run(true, "run", shop));
  }

  @Test
  void theJobJarHasNeitherTheSolverNorFlink() throws IOException {
    try (ZipFile jar = new ZipFile(JOB.toFile())) {
      assertThat(jar.stream().map(ZipEntry::getName))
          .anyMatch(name -> name.startsWith("lib/asap-runtime"))
          .noneMatch(name -> name.matches(".*(ortools|rocksdb|lib/flink-|\\.so$).*"));
    }
  }

  @Test
  void theJobJarRunsOnAJobManagerAndTwoTaskManagers() throws IOException, InterruptedException {
    Path workload = writeData();
    Path plan = Files.writeString(folder.resolve("plan.json"), AsapCommand.plan(workload));
    writeSettings();
    String flink =
        Stream.concat(
                files(DIST.resolve("flink")).stream()
                    .filter(jar -> !jar.endsWith("asap-flink.jar")),
                files(DIST.resolve("lib")).stream()
                    .filter(jar -> SHARED.matcher(jar.getFileName().toString()).matches()))
            .map(Path::toString)
            .collect(joining(File.pathSeparator));
    java(
        "jobmanager",
        flink,
        "org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint",
        "--configDir",
        folder);
    for (String name : List.of("first", "second")) {
      java(
          name,
          flink,
          "org.apache.flink.runtime.taskexecutor.TaskManagerRunner",
          "--configDir",
          folder);
    }
    // Each has one slot, so the job needs both.
    output(
        "client",
        java(
            "client",
            flink,
            "--add-opens=java.base/java.util=ALL-UNNAMED",
            "org.apache.flink.client.cli.CliFrontend",
            "run",
            "-p",
            2,
            JOB,
            "--plan",
            plan,
            "--input",
            folder.resolve("in"),
            "--output",
            folder.resolve("out"),
            "--shards",
            4,
            "--key",
            "orders=store"));

    StringBuilder lines = new StringBuilder();
    for (Path file : files(folder.resolve("out/answers"))) {
      assertThat(file.getFileName().toString()).startsWith("part-");
      lines.append(Files.readString(file));
    }
    Map<String, JsonNode> local =
        AsapCommand.answers(AsapCommand.run(true, "run", workload, "--format", "json"));
    assertThat(AsapCommand.answers(lines.toString()))
        .hasSize(30)
        .containsOnlyKeys(local.keySet())
        .allSatisfy((key, answer) -> AsapCommand.assertSame(answer, local.get(key)));
  }

  /** Writes ten minutes of events as a file a minute, and again as the local engine reads them. */
  private Path writeData() throws IOException {
    StringBuilder samples = new StringBuilder("timestamp,job,id,value\n");
    StringBuilder orders = new StringBuilder("ts,store,amount\n");
    Random random = new Random(1);
    Path input = Files.createDirectory(folder.resolve("in"));
    for (int minute = 0; minute < 10; minute++) {
      List<String> lines = new ArrayList<>();
      for (int second = 60 * minute + 1; second <= 60 * minute + 60; second++) {
        Instant time = Instant.ofEpochSecond(1_735_689_600 + second);
        for (int id = 0; id < 8; id++) {
          int amount = random.nextInt(1000);
          samples.append("%s,j%d,i%d,%d\n".formatted(time, id % 2, id, second * id));
          lines.add(
              "{\"labels\":{\"__name__\":\"hits\",\"job\":\"j%d\",\"id\":\"i%d\"},\"time\":%d,\"value\":%d}"
                  .formatted(id % 2, id, time.toEpochMilli(), second * id));
          orders.append("%s,s%d,%d\n".formatted(time, id % 5, amount));
          lines.add(
              "{\"table\":\"orders\",\"row\":{\"ts\":\"%s\",\"store\":\"s%d\",\"amount\":%d}}"
                  .formatted(time, id % 5, amount));
        }
      }
      Files.write(input.resolve(minute + ".jsonl"), lines);
    }
    Files.writeString(folder.resolve("hits.csv"), samples);
    Files.writeString(folder.resolve("orders.csv"), orders);
    return Files.writeString(
        folder.resolve("w.yaml"),
        """
        data:
          - {metric: hits, files: [hits.csv], time: timestamp, value: value}
          - {table: orders, files: [orders.csv], time: ts}
        statistics: {orders: {rows_per_second: 1000}}
        defaults: {every: 1m}
        queries:
          - {name: rate, promql: 'sum by (job) (rate(hits[2m]))'}
          - name: median
            sql: >
              SELECT store, PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY amount) FROM orders
              WHERE ts > CURRENT_TIMESTAMP - INTERVAL '5' MINUTE AND ts <= CURRENT_TIMESTAMP GROUP BY store
            accuracy: {relative: 0.01}
          - name: ranks
            sql: SELECT UPPER(store), RANK() OVER (ORDER BY SUM(amount)) FROM orders GROUP BY store
        """);
  }

  private void writeSettings() throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (ServerSocket rpc = new ServerSocket(0, 1, loopback);
        ServerSocket rest = new ServerSocket(0, 1, loopback)) {
      // Flink's scripts would derive the parts of a TaskManager's memory.
      Files.writeString(
          folder.resolve("config.yaml"),
          """
          jobmanager: {bind-host: localhost, rpc: {address: localhost, port: %d}}
          rest: {address: localhost, bind-address: localhost, port: %d}
          execution.checkpointing: {interval: 1s, dir: '%s'}
          restart-strategy.type: none
          pipeline.generic-types: false
          taskmanager:
            host: localhost
            bind-host: localhost
            numberOfTaskSlots: 1
            cpu.cores: 1
            memory:
              framework: {heap.size: 128m, off-heap.size: 128m}
              task: {heap.size: 256m, off-heap.size: 0m}
              network: {min: 32m, max: 32m}
              managed.size: 0m
              jvm-metaspace.size: 256m
              jvm-overhead: {min: 192m, max: 192m}
          """
              .formatted(
                  rpc.getLocalPort(), rest.getLocalPort(), folder.resolve("checkpoints").toUri()));
    }
  }
}
