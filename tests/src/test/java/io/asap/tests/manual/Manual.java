package io.asap.tests.manual;

import com.google.common.collect.Streams;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The README and every page under docs. */
final class Manual {
  static final Path ROOT = Path.of(System.getProperty("asap.root"));

  /** A block: its language, then its text. */
  static final Pattern FENCE = Pattern.compile("(?ms)^ *```(\\w*)\\n(.*?)^ *```");

  private Manual() {}

  /** What a page shows, under a name that says where to find it. */
  record Example(String place, String text) {
    @Override
    public String toString() {
      return place + ": " + text.lines().findFirst().orElse("");
    }
  }

  static List<Path> pages() {
    return Streams.concat(Stream.of(ROOT.resolve("README.md")), files(ROOT.resolve("docs"), ".md"))
        .toList();
  }

  /** Returns the fenced blocks of a language. */
  static Stream<Example> blocks(String language) {
    return pages().stream()
        .flatMap(
            page ->
                FENCE
                    .matcher(read(page))
                    .results()
                    .filter(block -> block.group(1).equals(language))
                    .map(block -> new Example(ROOT.relativize(page).toString(), block.group(2))));
  }

  /** Returns a page without its blocks. */
  static String prose(Path page) {
    return FENCE.matcher(read(page)).replaceAll("");
  }

  /** Returns the Java files of all modules and examples, tests included. */
  static Stream<Path> sources() {
    return Stream.of(ROOT, ROOT.resolve("examples"))
        .flatMap(parent -> Stream.of(parent.toFile().listFiles()))
        .map(module -> module.toPath().resolve("src"))
        .filter(Files::isDirectory)
        .flatMap(folder -> files(folder, ".java"));
  }

  static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Stream<Path> files(Path folder, String ending) {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.filter(file -> file.toString().endsWith(ending)).sorted().toList().stream();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
