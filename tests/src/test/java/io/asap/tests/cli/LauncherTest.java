package io.asap.tests.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code bin/asap} in a small checkout, where scripts stand in for Maven and Java. */
@DisabledOnOs(OS.WINDOWS)
class LauncherTest {
  @TempDir Path folder;
  private Path checkout;

  @BeforeEach
  void layOut() throws IOException {
    checkout = folder.resolve("my checkout");
    script(
        checkout.resolve("bin/asap"),
        Files.readString(Path.of(System.getProperty("asap.root"), "bin", "asap")));
    Files.createDirectories(checkout.resolve("module/src/main"));
    Files.createFile(checkout.resolve("module/pom.xml"));
    Files.createFile(checkout.resolve("pom.xml"));
    Files.createSymbolicLink(folder.resolve("link"), Path.of("my checkout/bin/asap"));
    script(folder.resolve("bin/java"), "#!/bin/sh\nprintf '[%s]' \"$@\"\n");
    script(
        folder.resolve("bin/mvn"),
        "#!/bin/sh\necho built | tee -a builds; sleep 0.3\nmkdir -p asap-cli/target/dist/lib; touch asap-cli/target/dist/lib/asap-cli.jar\n");
  }

  @Test
  void buildsOnceForTwoThatStartTogetherAndAgainWhenStale() throws Exception {
    for (Process process : List.of(start(), start())) {
      assertThat(output(process))
          .contains("[-Xmx1g][-Da=b]")
          .endsWith("[io.asap.cli.Main][plan][a b]")
          .doesNotContain("built");
    }
    output(start());
    assertThat(Files.readAllLines(checkout.resolve("builds"))).hasSize(1);

    Files.setLastModifiedTime(
        checkout.resolve("asap-cli/target/dist/lib/asap-cli.jar"), FileTime.fromMillis(0));
    output(start());
    assertThat(Files.readAllLines(checkout.resolve("builds"))).hasSize(2);
  }

  @Test
  void archivesTheClassesOnceAndShowsNoProgressInAPipe() throws Exception {
    Files.createDirectories(checkout.resolve("examples/shop"));
    Files.createFile(checkout.resolve("examples/shop/shop.yaml"));
    script(
        folder.resolve("bin/java"),
        """
        #!/bin/sh
        case $1 in -XX:ArchiveClassesAtExit=*) echo classes | tee -a "$JAVA_HOME/archived" >"${1#*=}" ;; esac
        printf '[%s]' "$@"
        """);

    for (int run = 0; run < 2; run++) {
      assertThat(output(start()))
          .containsPattern("SharedArchiveFile=.*\\.jsa]")
          .doesNotContain("verify", "asap.terminals");
    }
    assertThat(Files.readAllLines(folder.resolve("archived"))).hasSize(1);
  }

  private Process start() throws IOException {
    ProcessBuilder builder = new ProcessBuilder(folder.resolve("link").toString(), "plan", "a b");
    builder.environment().put("JAVA_HOME", folder.toString());
    builder.environment().put("JAVA_OPTS", "-Xmx1g -Da=b");
    builder
        .environment()
        .merge("PATH", folder.resolve("bin").toString(), (path, own) -> own + ":" + path);
    return builder.start();
  }

  private static String output(Process process) throws IOException, InterruptedException {
    String out = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(process.waitFor()).isZero();
    return out;
  }

  private static void script(Path file, String text) throws IOException {
    Files.createDirectories(file.getParent());
    assertThat(Files.writeString(file, text).toFile().setExecutable(true)).isTrue();
  }
}
