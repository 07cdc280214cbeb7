package io.asap.store;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.asap.workload.InputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** The JSON files of a data folder, which can be read before the folder is opened. */
public final class FolderNotes {
  private FolderNotes() {}

  /** Reads a file that can be made again. A damaged one is therefore the same as none. */
  public static <T> Optional<T> read(Path dir, String name, Class<T> type) {
    try {
      Path file = dir.resolve(name);
      return Files.exists(file)
          ? Optional.ofNullable(new ObjectMapper().readValue(file.toFile(), type))
          : Optional.empty();
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  /** Writes one whole or not at all, into a folder that the caller has open. */
  public static void write(Path dir, String name, Object value) {
    try {
      PrivateFiles.replace(dir, name, new ObjectMapper().writeValueAsString(value));
    } catch (IOException e) {
      throw new InputException(
          "%s: cannot write to the data folder (%s); check its permissions and free space"
              .formatted(dir, e.getMessage()),
          e);
    }
  }
}
