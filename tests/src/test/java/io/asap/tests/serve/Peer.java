package io.asap.tests.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.collect.ObjectArrays;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A real Prometheus, VictoriaMetrics or exporter on a loopback port, which can be restarted. */
final class Peer extends Api implements AutoCloseable {
  private static final String PROGRAMS = System.getProperty("asap.peers", "");

  final Path folder;
  private final List<String> command;
  private final String readiness;
  private Process process;

  private Peer(Path parent, String readiness, String program, String... arguments)
      throws IOException {
    super(freePort());
    this.folder = Files.createTempDirectory(parent, program);
    this.readiness = readiness;
    this.command = new ArrayList<>(List.of(program(program)));
    for (String argument : arguments) {
      command.add(argument.replace("ADDRESS", "127.0.0.1:" + port));
    }
  }

  static String program(String name) {
    assumeTrue(!PROGRAMS.isEmpty(), "-Dasap.peers names no folder with " + name);
    return Path.of(PROGRAMS, name).toString();
  }

  /** Starts a Prometheus that also takes remote write, so that a test can give it a past. */
  static Peer prometheus(Path parent, String config, String... flags) throws Exception {
    String[] usual = {
      "--config.file=prometheus.yml",
      "--storage.tsdb.path=data",
      "--storage.tsdb.retention.time=50y",
      "--storage.remote.flush-deadline=100ms",
      "--web.enable-remote-write-receiver",
      "--web.enable-lifecycle",
      "--web.enable-admin-api",
      "--web.listen-address=ADDRESS"
    };
    Peer peer =
        new Peer(parent, "/-/ready", "prometheus", ObjectArrays.concat(usual, flags, String.class));
    Files.writeString(peer.folder.resolve("prometheus.yml"), config);
    return peer.start();
  }

  static Peer victoriaMetrics(Path parent) throws Exception {
    return new Peer(
            parent,
            "/health",
            "victoria-metrics",
            "-storageDataPath=data",
            "-retentionPeriod=50y",
            "-httpListenAddr=ADDRESS")
        .start();
  }

  static Peer nodeExporter(Path parent) throws Exception {
    return new Peer(
            parent,
            "/metrics",
            "prometheus-node-exporter",
            "--collector.disable-defaults",
            "--collector.cpu",
            "--collector.loadavg",
            "--web.listen-address=ADDRESS")
        .start();
  }

  Peer start() throws Exception {
    process =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("log").toFile())
            .start();
    await(command.get(0), () -> !process.isAlive() || get(readiness).status() == 200);
    assertThat(process.isAlive()).as(Files.readString(folder.resolve("log"))).isTrue();
    return this;
  }

  void reconfigure(String config) throws Exception {
    Files.writeString(folder.resolve("prometheus.yml"), config);
    assertThat(post("/-/reload").status()).isEqualTo(200);
  }

  /** Starts it again with no samples, as after the loss of its disk. */
  void wipe() throws Exception {
    close();
    MoreFiles.deleteRecursively(folder.resolve("data"), RecursiveDeleteOption.ALLOW_INSECURE);
    start();
  }

  /** Adds old blocks with promtool, and restarts so that they are seen at once. */
  void addBlocks(String openMetrics) throws Exception {
    close();
    Path file = Files.writeString(folder.resolve("old.om"), openMetrics + "# EOF\n");
    Process tool =
        new ProcessBuilder(
                program("promtool"),
                "tsdb",
                "create-blocks-from",
                "openmetrics",
                file.toString(),
                "data")
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .start();
    String output = new String(tool.getInputStream().readAllBytes(), UTF_8);
    assertThat(tool.waitFor()).as(output).isZero();
    start();
  }

  @Override
  public void close() throws InterruptedException {
    process.destroy();
    process.waitFor();
  }
}
