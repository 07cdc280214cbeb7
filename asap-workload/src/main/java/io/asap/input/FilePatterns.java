package io.asap.input;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.Streams;
import io.asap.workload.InputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.List;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;

/** Finds the files that a path, a folder or a glob stands for, in the order of their names. */
public final class FilePatterns {
  private static final CharMatcher WILDCARD = CharMatcher.anyOf("*?[{");

  private FilePatterns() {}

  /** Returns the files and folders that a pattern matches; at least one. */
  public static List<Path> match(Path folder, String pattern) {
    try {
      Path literal = folder.resolve(pattern);
      if (Files.exists(literal)) {
        return List.of(literal);
      } else if (WILDCARD.matchesNoneOf(pattern)) {
        throw new InputException(
            "there is no file " + literal + "; paths are relative to the file that names them");
      }
      int start = pattern.lastIndexOf('/', WILDCARD.indexIn(pattern)) + 1;
      List<Path> found =
          glob(folder.resolve(pattern.substring(0, start)), pattern.substring(start));
      if (found.isEmpty()) {
        throw new InputException(
            "no file matches " + literal + "; paths are relative to the file that names them");
      }
      return found;
    } catch (InvalidPathException | PatternSyntaxException e) {
      throw new InputException("'" + pattern + "' is neither a path nor a glob like data/*.csv", e);
    }
  }

  /** Returns a file itself, or the files in and below a folder that are not hidden. */
  public static List<Path> filesOf(Path path) {
    return Files.isDirectory(path)
        ? glob(path, "**").stream().filter(Files::isRegularFile).toList()
        : List.of(path);
  }

  private static List<Path> glob(Path root, String glob) {
    if (!Files.isDirectory(root)) {
      return List.of();
    }
    // As in a shell, **/ also matches no folder at all.
    PathMatcher matcher =
        root.getFileSystem()
            .getPathMatcher("glob:" + (glob.contains("{") ? glob : glob.replace("**/", "{**/,}")));
    int depth = glob.contains("**") ? Integer.MAX_VALUE : Splitter.on('/').splitToList(glob).size();
    try (Stream<Path> paths = Files.walk(root, depth, FileVisitOption.FOLLOW_LINKS)) {
      return paths
          .skip(1)
          .filter(path -> matcher.matches(root.relativize(path)))
          .filter(path -> !isHidden(root.relativize(path)))
          .sorted()
          .toList();
    } catch (IOException | UncheckedIOException e) {
      throw new InputException(root + ": cannot be listed: " + e.getMessage(), e);
    }
  }

  private static boolean isHidden(Path relative) {
    return Streams.stream(relative).anyMatch(name -> name.toString().startsWith("."));
  }

  /** Returns the path that all names of a file share. */
  public static Path identity(Path file) {
    try {
      return file.toRealPath();
    } catch (IOException e) {
      // A pipe has no real path, and reading a missing file says so better than this could.
      return file;
    }
  }
}
