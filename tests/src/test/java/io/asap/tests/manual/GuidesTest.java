package io.asap.tests.manual;

import static io.asap.tests.manual.Manual.ROOT;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.base.Splitter;
import io.asap.cli.Main;
import io.asap.tests.Programs;
import io.asap.tests.Release;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.duckdb.DuckDBDriver;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Types the {@code sh} blocks of each guide into one shell, with free ports in the place of the
 * usual ones. Every command must succeed, and print the lines of the {@code text} block that
 * follows it, in which {@code ...} stands for anything.
 *
 * <p>Waits of minutes are left out unless {@code -Dasap.waits} is given. Made-up samples then stand
 * in for the first, and what is printed after a second is not checked.
 */
class GuidesTest {
  private static final String PEERS = System.getProperty("asap.peers", "");
  private static final boolean WAITS = System.getProperty("asap.waits") != null;
  private static final Pattern LONG_WAIT = Pattern.compile("(?m)^sleep \\d{3,}");

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"export", "serve"})
  void aGuideWorksBesidePrometheus(String guide) throws Exception {
    assumeTrue(!PEERS.isEmpty(), "-Dasap.peers names no folder with prometheus and promtool");
    Programs.require("curl");
    follow(guide, Release.unpack(Release.platform(), folder.resolve("my programs")));
  }

  @Test
  void embeddingWorksInTheArchive() throws Exception {
    follow("embed", Release.unpack(Release.platform(), folder.resolve("my programs")));
  }

  /** The command {@code duckdb} is played by the driver, which holds the same engine. */
  @Test
  void rollUpsWorkOnDuckDb() throws Exception {
    Path shell = Files.createDirectory(folder.resolve("path")).resolve("duckdb");
    Files.writeString(
        shell,
        "#!/bin/sh\nexec '%s' -cp '%s' %s \"$@\"\n"
            .formatted(
                Programs.JAVA,
                placeOf(DuckDbShell.class) + File.pathSeparator + placeOf(DuckDBDriver.class),
                DuckDbShell.class.getName()));
    assertThat(shell.toFile().setExecutable(true)).isTrue();
    Path place = Release.unpack(Release.platform(), folder.resolve("my programs"));
    Files.createSymbolicLink(
        Files.createDirectory(place.resolve("demo")).resolve("duckdb_jdbc.jar"),
        placeOf(DuckDBDriver.class));
    follow("roll-ups", place);
  }

  private static Path placeOf(Class<?> type) throws URISyntaxException {
    return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
  }

  /** A checkout differs from an archive only in where the launcher finds its jars. */
  @Test
  void embeddingWorksInTheCheckout() throws Exception {
    Path jar = placeOf(Main.class);
    assumeTrue(
        jar.startsWith(ROOT.resolve("asap-cli/target/dist")),
        "mvn package builds what bin/asap starts");
    Path bin = Files.createSymbolicLink(folder.resolve("bin"), ROOT.resolve("bin"));
    Path examples = Files.createSymbolicLink(folder.resolve("examples"), ROOT.resolve("examples"));
    try {
      follow("embed", folder);
    } finally {
      Files.delete(bin);
      Files.delete(examples);
    }
  }

  private void follow(String guide, Path place) throws Exception {
    String page = Manual.read(ROOT.resolve("docs/guides/" + guide + ".md"));
    if (page.contains(":9090")) {
      UnaryOperator<String> move = freePorts();
      Path settings = place.resolve("examples/prometheus/prometheus.yml");
      Files.writeString(settings, move.apply(Manual.read(settings)));
      page = move.apply(page);
    }
    StringBuilder script = new StringBuilder("set -e\ntrap 'kill $(jobs -p) || true; wait' EXIT\n");
    List<Shown> shown = new ArrayList<>();
    Path output = null;
    long waitsLeftOut = 0;
    for (MatchResult block : Manual.FENCE.matcher(page).results().toList()) {
      String text = block.group(2);
      if (block.group(1).equals("sh")) {
        output = Files.createTempFile(folder, "step", ".txt");
        waitsLeftOut += WAITS ? 0 : LONG_WAIT.matcher(text).results().count();
        String commands = WAITS ? text : LONG_WAIT.matcher(text).replaceAll("");
        script.append("{\n%s} >'%s'\n".formatted(commands, output));
      } else if (block.group(1).equals("text") && waitsLeftOut < 2) {
        shown.add(new Shown(text, output));
      }
    }

    if (waitsLeftOut > 0) {
      givePast(place.resolve("examples/prometheus/data"));
    }

    run(script.toString(), place);

    assertThat(shown).isNotEmpty().allSatisfy(Shown::check);
  }

  /** Gives the example's Prometheus ten minutes of small and quick requests. */
  private void givePast(Path data) throws Exception {
    long now = Instant.now().getEpochSecond();
    StringBuilder text = new StringBuilder();
    for (String series :
        List.of(
            "requests_total{",
            "request_duration_seconds_bucket{le=\"0.1\",",
            "request_duration_seconds_bucket{le=\"+Inf\",",
            "response_size_bytes_bucket{le=\"100\",",
            "response_size_bytes_bucket{le=\"+Inf\",")) {
      for (int second = 0; second < 600; second += 10) {
        text.append(
            "prometheus_http_%sregion=\"eu\"} %d %d\n"
                .formatted(series, second, now - 600 + second));
      }
    }
    Path samples = Files.writeString(folder.resolve("past.om"), text + "# EOF\n");
    Programs.output(
        folder,
        Path.of(PEERS, "promtool"),
        "tsdb",
        "create-blocks-from",
        "openmetrics",
        samples,
        data);
  }

  private record Shown(String lines, Path output) {
    void check() {
      String printed = Manual.read(output);
      for (String line : lines.lines().filter(line -> !line.isBlank()).toList()) {
        assertThat(printed.replaceAll(" +", " "))
            .containsPattern(
                Splitter.on("...")
                    .splitToStream(line.replaceAll(" +", " "))
                    .map(Pattern::quote)
                    .collect(joining(".*", "(?m)^", "$")));
      }
    }
  }

  private void run(String script, Path place) throws Exception {
    Path log = folder.resolve("log");
    ProcessBuilder builder =
        new ProcessBuilder(Programs.require("bash").toString(), "-xc", script)
            .directory(place.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().put("JAVA_OPTS", "-Xshare:auto -XX:TieredStopAtLevel=1");
    builder
        .environment()
        .put(
            "PATH",
            Stream.of(
                    Programs.JAVA.getParent().toString(),
                    PEERS,
                    folder.resolve("path").toString(),
                    System.getenv("PATH"))
                .filter(folders -> !folders.isEmpty())
                .collect(joining(File.pathSeparator)));
    Process shell = builder.start();
    try {
      boolean hasEnded = shell.waitFor(WAITS ? 15 : 4, TimeUnit.MINUTES);
      assertThat(hasEnded && shell.exitValue() == 0).as(Files.readString(log)).isTrue();
    } finally {
      List<ProcessHandle> children = shell.descendants().toList();
      shell.destroyForcibly();
      children.forEach(ProcessHandle::destroyForcibly);
    }
  }

  private static UnaryOperator<String> freePorts() throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (ServerSocket first = new ServerSocket(0, 1, loopback);
        ServerSocket second = new ServerSocket(0, 1, loopback)) {
      int prometheus = first.getLocalPort();
      int asap = second.getLocalPort();
      return text -> text.replace(":9090", ":" + prometheus).replace(":9091", ":" + asap);
    }
  }
}
