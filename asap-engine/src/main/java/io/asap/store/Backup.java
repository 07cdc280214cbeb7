package io.asap.store;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Copies an open folder into one below it, which opens as a data folder itself. */
final class Backup {
  private static final String FOLDER = "snapshots";
  private static final String DRAFT = "unfinished";

  /** Prometheus names its snapshots in the same way. */
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

  private Backup() {}

  /**
   * Returns the name of the copy, which is there whole or not at all.
   *
   * @param end how far the log has come, if it has begun
   */
  static String write(Path dir, RocksDatabase database, Bookmark.@Nullable Position end)
      throws IOException {
    Path draft = dir.resolve(FOLDER).resolve(DRAFT);
    try {
      deleteIfExists(draft);
      PrivateFiles.createFolder(dir.resolve(FOLDER));
      PrivateFiles.createFolder(draft);
      database.copyTo(draft);
      // A plan can take over from the checkpoint of an earlier one, so it is copied later.
      try (Stream<Path> entries = Files.list(dir)) {
        for (Path file : entries.filter(Backup::isCopied).toList()) {
          PrivateFiles.replace(draft, String.valueOf(file.getFileName()), Files.readAllBytes(file));
        }
      }
      if (end != null) {
        try (Bookmark bookmark = Bookmark.lock(draft)) {
          bookmark.write(end);
        }
      }
      String name =
          "%s-%016x".formatted(TIME.format(Instant.now()), ThreadLocalRandom.current().nextLong());
      PrivateFiles.rename(draft, name);
      return name;
    } finally {
      deleteIfExists(draft);
    }
  }

  /** To close the bookmark, even after reading it, would give up the folder's lock. */
  private static boolean isCopied(Path file) {
    return Files.isRegularFile(file)
        && !file.endsWith(Bookmark.FILE)
        && !PrivateFiles.isDraft(file);
  }

  private static void deleteIfExists(Path folder) throws IOException {
    if (Files.exists(folder)) {
      MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }
}
