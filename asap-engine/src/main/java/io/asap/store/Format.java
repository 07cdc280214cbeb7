package io.asap.store;

import io.asap.store.DataFolder.Owner;
import io.asap.workload.InputException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The file that marks a data folder. It is read before anything else in the folder is touched. */
final class Format {
  /** It goes up with any change in how keys, records or the parts of a checkpoint are written. */
  private static final int VERSION = 2;

  private static final String FILE = "FORMAT";
  private static final String OF_DRIVER = " of the JDBC driver";
  private static final Pattern LINE =
      Pattern.compile("ASAP data folder(" + OF_DRIVER + ")?, format (\\d{1,9})\\s*");
  private static final int LONGEST_BYTES = 100;

  private Format() {}

  private static String markOf(Owner owner) {
    return "ASAP data folder"
        + (owner == Owner.DRIVER ? OF_DRIVER : "")
        + ", format "
        + VERSION
        + "\n";
  }

  /**
   * Checks that a folder is an owner's, of this format or an earlier one, or marks it so if it is
   * missing or empty.
   */
  static void claim(Path dir, Owner owner) {
    if (Files.exists(dir) && !Files.isDirectory(dir)) {
      throw new InputException(dir + ": this is a file, not a data folder; name a folder");
    }
    Path file = dir.resolve(FILE);
    try {
      PrivateFiles.createFolder(dir);
      // An empty file is left by a process that died while it marked the folder.
      long size = Files.exists(file) ? Files.size(file) : 0;
      if (size == 0 && holdsNothingElse(dir)) {
        PrivateFiles.replace(dir, FILE, markOf(owner));
      } else {
        boolean isShort = Files.isRegularFile(file) && size <= LONGEST_BYTES;
        check(dir, owner, isShort ? Files.readString(file, StandardCharsets.ISO_8859_1) : "");
      }
    } catch (IOException e) {
      throw RocksDatabase.unreadable(dir, new IOException(e));
    }
  }

  /** Keeps an earlier release out of a folder that is about to get records it cannot read. */
  static void upgrade(Path dir, Owner owner) throws IOException {
    if (!Files.readString(dir.resolve(FILE)).equals(markOf(owner))) {
      PrivateFiles.replace(dir, FILE, markOf(owner));
    }
  }

  /** The top of a file system has a folder of its own. */
  private static boolean holdsNothingElse(Path dir) throws IOException {
    try (Stream<Path> files = Files.list(dir)) {
      return files.allMatch(
          file ->
              file.endsWith(FILE)
                  || file.endsWith(PrivateFiles.draftOf(FILE))
                  || file.endsWith("lost+found"));
    }
  }

  private static void check(Path dir, Owner owner, String mark) {
    Matcher line = LINE.matcher(mark);
    if (!line.matches()) {
      throw new InputException(
          dir
              + ": this folder holds other files and is not a data folder; name a new or empty one");
    }
    if (owner != (line.group(1) == null ? Owner.SERVER : Owner.DRIVER)) {
      throw new InputException(
          "%s: this is the data folder of %s; name another"
              .formatted(dir, owner == Owner.DRIVER ? "a server" : "the JDBC driver"));
    }
    int version = Integer.parseInt(line.group(2));
    if (version > VERSION) {
      throw new InputException(
          "%s: the data folder has format %d, and this version of ASAP reads formats up to %d; run the version that wrote it, or name another folder"
              .formatted(dir, version, VERSION));
    }
  }
}
