package io.asap.tests;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** The archives that {@code mvn package} made. */
public final class Release {
  public static final String VERSION = System.getProperty("asap.version");

  private Release() {}

  /** Returns the archive of a platform or of an add-on, or skips the test. */
  public static Path archive(String part) {
    Path archive =
        Path.of(System.getProperty("asap.root"), "asap-dist", "target")
            .resolve("asap-%s-%s.tar.gz".formatted(VERSION, part));
    assumeTrue(Files.exists(archive), "mvn package -Darchives=all makes " + archive.getFileName());
    return archive;
  }

  /** Returns this machine's platform. */
  public static String platform() {
    String system = System.getProperty("os.name").toLowerCase(Locale.ROOT);
    return (system.startsWith("mac") ? "macos" : system.startsWith("windows") ? "windows" : system)
        + "-"
        + System.getProperty("os.arch").replace("amd64", "x86_64");
  }

  /** Unpacks an archive into a folder, and returns the folder that has {@code bin}. */
  public static Path unpack(String part, Path folder) throws IOException, InterruptedException {
    Programs.output(
        Files.createDirectories(folder), Programs.require("tar"), "-xzf", archive(part));
    return folder.resolve("asap-" + VERSION);
  }
}
