package io.asap.tests.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asap.tests.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Uses what {@code mvn package} made, away from the checkout. */
class ReleaseTest {
  private static final Path ROOT = Path.of(System.getProperty("asap.root"));
  private static final String VERSION = System.getProperty("asap.version");

  @TempDir static Path folder;
  private static Path release;

  @BeforeAll
  static void unpack() throws Exception {
    Path archive = ROOT.resolve("asap-dist/target/asap-" + VERSION + ".tar.gz");
    assumeTrue(Files.exists(archive), "mvn package makes the archive, unless -Dquick is given");
    Path place = Files.createDirectory(folder.resolve("my programs"));
    Programs.output(place, Programs.require("tar"), "-xzf", archive);
    release = place.resolve("asap-" + VERSION);
  }

  @Test
  void theCommandRunsThroughALinkFromAnotherFolder() throws Exception {
    Path link = Files.createSymbolicLink(folder.resolve("asap"), release.resolve("bin/asap"));
    Path example = release.resolve("examples/shop/shop.yaml");

    assertThat(Programs.output(folder, link, "--version")).isEqualTo("asap " + VERSION + "\n");
    assertThat(Programs.output(folder, link, "plan", example, "--format", "html"))
        .endsWith(Asap.succeed("plan", example, "--format", "html").out());
    assertThat(release.resolve("LICENSE")).hasSameBinaryContentAs(ROOT.resolve("LICENSE"));
    assertThat(release.resolve("CHANGELOG.md"))
        .hasSameBinaryContentAs(ROOT.resolve("CHANGELOG.md"));
    assertThat(release.resolve("docs/plan.png"))
        .hasSameBinaryContentAs(ROOT.resolve("docs/plan.png"));
  }

  @Test
  void itsJarsAreAllThatAJdbcClientNeeds() throws Exception {
    Path client =
        Files.writeString(
            folder.resolve("Client.java"),
            """
            class Client {
              public static void main(String[] args) throws Exception {
                try (var connection = java.sql.DriverManager.getConnection(args[0])) {
                  var rows = connection.createStatement().executeQuery("SELECT COUNT(*) FROM orders");
                  rows.next();
                  System.out.println("orders: " + rows.getLong(1));
                }
              }
            }
            """);
    int orders = Files.readAllLines(release.resolve("examples/shop/orders.csv")).size() - 1;

    assertThat(
            Programs.output(
                release,
                Programs.JAVA,
                "-XX:TieredStopAtLevel=1",
                "-cp",
                "lib/*",
                client,
                "jdbc:asap:workload=examples/shop/shop.yaml"))
        .contains("orders: " + orders + "\n");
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
}
