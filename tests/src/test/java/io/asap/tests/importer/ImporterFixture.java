package io.asap.tests.importer;

import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;

/** Writes files to a folder of its own and loads them. */
abstract class ImporterFixture {
  @TempDir Path folder;

  Path write(String name, String text) {
    try {
      return Files.writeString(folder.resolve(name), text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Loads a file whose name says nothing of its kind. */
  Engine load(String text) {
    return load(text, Defaults.NONE);
  }

  Engine load(String text, Defaults defaults) {
    return Engine.load(List.of(write("file", text)), defaults);
  }

  static List<String> schedules(Engine engine) {
    return engine.workload().queries().stream()
        .map(query -> query.name() + ": " + query.schedule())
        .toList();
  }

  static List<String> outcomes(Engine engine) {
    return engine.statuses().stream()
        .map(status -> (status.outcome() + " " + status.reason()).strip())
        .toList();
  }
}
