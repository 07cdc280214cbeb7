package io.asap.data;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;

/** Packs a file and a line into one number, which travels with a row until a message needs it. */
final class Places {
  private static final long LINES_PER_FILE = 1L << 40;

  private final List<String> files = new ArrayList<>();

  /** Returns the place of a file as a whole. That of its line n is n more. */
  long add(String file) {
    if (!file.equals(Iterables.getLast(files, null))) {
      files.add(file);
    }
    return (files.size() - 1) * LINES_PER_FILE;
  }

  String name(long place) {
    long line = place % LINES_PER_FILE;
    return files.get((int) (place / LINES_PER_FILE)) + (line == 0 ? "" : ":" + line);
  }
}
