package io.asap.workload;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Objects;

/** The platform whose native code a release archive holds. A checkout has that of all. */
public final class Platform {
  private Platform() {}

  /** Refuses the jars of an archive that was made for another platform than this Java's. */
  public static void check() {
    try (InputStream marker = Platform.class.getResourceAsStream("/META-INF/asap-platform")) {
      if (marker == null) {
        return;
      }
      String packed = new String(marker.readAllBytes(), StandardCharsets.UTF_8);
      String current = current();
      if (!packed.equals(current)) {
        throw new InputException(
            "this archive is for %s, but Java runs on %s; use %s, or a checkout if there is no such archive"
                .formatted(packed, current, archive(current)));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the file name of this release's archive for a platform, or of an add-on. */
  public static String archive(String part) {
    String version = Platform.class.getPackage().getImplementationVersion();
    return "asap-%s-%s.tar.gz".formatted(Objects.requireNonNullElse(version, "VERSION"), part);
  }

  /** Java decides, not the machine: an Intel Java on an Apple processor needs Intel's code. */
  private static String current() {
    String system = System.getProperty("os.name").toLowerCase(Locale.ROOT).replaceAll(" .*", "");
    String processor = System.getProperty("os.arch").replace("amd64", "x86_64");
    return (system.equals("mac") ? "macos" : system) + "-" + processor;
  }
}
