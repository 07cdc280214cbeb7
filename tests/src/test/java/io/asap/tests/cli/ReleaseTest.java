package io.asap.tests.cli;

import static io.asap.tests.Release.VERSION;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.asap.tests.Programs;
import io.asap.tests.Release;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Uses what {@code mvn package} made, away from the checkout. */
class ReleaseTest {
  private static final Path ROOT = Path.of(System.getProperty("asap.root"));
  private static final String SHOP = "examples/shop/shop.yaml";
  private static final Pattern NATIVE = Pattern.compile("\\.(so[\\w.]*|dylib|jnilib|dll|a)$");

  private static final String CLIENT =
      """
      class Client {
        public static void main(String[] args) throws Exception {
          try (var connection = java.sql.DriverManager.getConnection(args[0])) {
            var rows = connection.createStatement().executeQuery("SELECT COUNT(*) FROM orders");
            rows.next();
            System.out.println("orders: " + rows.getLong(1));
          }
          com.google.ortools.Loader.loadNativeLibraries();
          System.out.println(com.google.ortools.linearsolver.MPSolver.createSolver("SCIP").solve());
        }
      }
      """;

  @TempDir static Path folder;
  private static Path release;

  /** An assumption that fails before all tests would hide them from the count of skipped ones. */
  @BeforeEach
  void unpack() throws Exception {
    if (release == null) {
      release = Release.unpack(Release.platform(), folder.resolve("my programs"));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "linux-x86_64, linux-x86-64, linux64, Linux/x86_64",
    "linux-aarch64, linux-aarch64, linux-aarch64, Linux/aarch64",
    "macos-x86_64, darwin-x86-64, osx-x86_64, Mac/x86_64",
    "macos-aarch64, darwin-aarch64, osx-arm64, Mac/aarch64",
    "windows-x86_64, win32-x86-64, win64, Windows/x86_64"
  })
  void anArchiveIsSmallAndHasTheNativeCodeOfItsPlatformAlone(
      String platform, String solver, String rocksdb, String snappy, @TempDir Path other)
      throws Exception {
    assertThat(Files.size(Release.archive(platform))).isLessThanOrEqualTo(120_000_000);

    List<String> natives =
        nativeCode(platform.equals(Release.platform()) ? release : Release.unpack(platform, other));
    List<String> own =
        List.of(
            "ortools-" + solver + "/",
            "com/sun/jna/" + solver + "/",
            "librocksdbjni-" + rocksdb,
            "org/xerial/snappy/native/" + snappy);
    assertThat(natives).allMatch(file -> own.stream().anyMatch(file::startsWith));
    assertThat(own).allMatch(start -> natives.stream().anyMatch(file -> file.startsWith(start)));
  }

  @Test
  void theCommandRunsThroughALinkFromAnotherFolder() throws Exception {
    Path link = Files.createSymbolicLink(folder.resolve("asap"), release.resolve("bin/asap"));
    Path example = release.resolve(SHOP);

    assertThat(Programs.output(folder, link, "--version")).isEqualTo("asap " + VERSION + "\n");
    assertThat(Programs.output(folder, link, "plan", example, "--format", "html"))
        .endsWith(Asap.succeed("plan", example, "--format", "html").out());
    assertThat(List.of("LICENSE", "CHANGELOG.md", "docs/plan.png"))
        .allSatisfy(
            file -> assertThat(release.resolve(file)).hasSameBinaryContentAs(ROOT.resolve(file)));
  }

  @Test
  void itsJarsAreAllThatAJdbcClientAndTheSolverNeed() throws Exception {
    int orders = Files.readAllLines(release.resolve("examples/shop/orders.csv")).size() - 1;

    assertThat(client("-Dos.arch=" + System.getProperty("os.arch")).out())
        .isEqualTo("orders: " + orders + "\nOPTIMAL\n");
  }

  @Test
  void onAnotherPlatformItNamesTheRightArchive() throws Exception {
    String other = Release.platform().replaceAll("-.*", "-riscv64");
    String message =
        "this archive is for %s, but Java runs on %s; use asap-%s-%2$s.tar.gz"
            .formatted(Release.platform(), other, VERSION);

    Asap command = run(release, "-Dos.arch=riscv64", release.resolve("bin/asap"), "plan", SHOP);

    assertThat(command.status()).isEqualTo(2);
    assertThat(command.err()).startsWith("asap: " + message).hasLineCount(1);
    assertThat(client("-Dos.arch=riscv64").err()).contains(message);
  }

  @Test
  void withoutFlinkTheCommandNamesTheAddOn() throws Exception {
    Asap command = run(release, "", release.resolve("bin/asap"), "run", SHOP, "--engine=flink");

    assertThat(command.status()).isEqualTo(2);
    assertThat(command.out()).isEmpty();
    assertThat(command.err()).contains("unpack asap-" + VERSION + "-flink.tar.gz");
  }

  @Test
  void theAddOnBringsFlink(@TempDir Path other) throws Exception {
    Release.unpack("flink", other);
    Path both = Release.unpack(Release.platform(), other);

    Asap command = run(both, "", both.resolve("bin/asap"), "run", SHOP, "--engine=flink");

    assertThat(command.out())
        .as(command.err())
        .isEqualTo(Asap.succeed("run", both.resolve(SHOP)).out());
    assertThat(both.resolve("asap-flink-job.jar")).isNotEmptyFile();
  }

  @Test
  void aLibraryHasItsSourcesAndJavadoc() throws Exception {
    String stem = ROOT.resolve("asap-engine/target/asap-engine-" + VERSION).toString();
    try (ZipFile sources = new ZipFile(stem + "-sources.jar");
        ZipFile javadoc = new ZipFile(stem + "-javadoc.jar")) {
      assertThat(sources.getEntry("io/asap/engine/Engine.java")).isNotNull();
      assertThat(javadoc.getEntry("io/asap/engine/Engine.html")).isNotNull();
    }
  }

  /** Runs a JDBC client, whose data folder makes it load RocksDB. */
  private static Asap client(String option) throws Exception {
    return run(
        release,
        "",
        Programs.JAVA,
        "-XX:TieredStopAtLevel=1",
        option,
        "-cp",
        "lib/*",
        Files.writeString(folder.resolve("Client.java"), CLIENT),
        "jdbc:asap:workload=" + SHOP + ";data_dir=" + Files.createTempDirectory(folder, "states"));
  }

  private static Asap run(Path place, String javaOptions, Object... command) throws Exception {
    Path errors = folder.resolve("errors");
    ProcessBuilder builder =
        new ProcessBuilder(Arrays.stream(command).map(Object::toString).toList())
            .directory(place.toFile())
            .redirectError(errors.toFile());
    builder.environment().put("JAVA_OPTS", "-Xshare:auto -XX:TieredStopAtLevel=1 " + javaOptions);
    Process process = builder.start();
    String out = new String(process.getInputStream().readAllBytes(), UTF_8);
    return new Asap(process.waitFor(), out, Files.readString(errors));
  }

  private static List<String> nativeCode(Path unpacked) throws IOException {
    List<String> names = new ArrayList<>();
    try (Stream<Path> files = Files.list(unpacked.resolve("lib"))) {
      for (Path jar : files.filter(file -> file.toString().endsWith(".jar")).toList()) {
        try (ZipFile zip = new ZipFile(jar.toFile())) {
          zip.stream().map(ZipEntry::getName).filter(NATIVE.asPredicate()).forEach(names::add);
        }
      }
    }
    return names;
  }
}
