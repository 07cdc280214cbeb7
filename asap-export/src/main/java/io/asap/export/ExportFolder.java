package io.asap.export;

import static com.google.common.base.Preconditions.checkArgument;

import io.asap.workload.InputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The folder that an export writes. It lists the files that it wrote, so that the next export
 * replaces or deletes those, and never touches another.
 */
public final class ExportFolder {
  private static final String LIST = ".asap-export";

  private final Path root;

  private ExportFolder(Path root) {
    this.root = root;
  }

  /**
   * Checks that a folder can take the export of some files and folders. Nothing is written yet.
   *
   * @throws InputException if a later run would read the export as its input
   */
  public static ExportFolder open(Path root, List<Path> inputs) {
    if (Files.exists(root) && !Files.isDirectory(root)) {
      throw new InputException("--output: " + root + " is a file; give a folder");
    }
    for (Path input : inputs) {
      if (real(root).startsWith(real(input))) {
        throw new InputException(
            "--output: %s lies in the input %s; give a folder outside it".formatted(root, input));
      }
    }
    ExportFolder folder = new ExportFolder(root);
    Set<String> earlier = folder.written();
    for (Path input : inputs) {
      if (earlier.stream().anyMatch(name -> real(root.resolve(name)).startsWith(real(input)))) {
        throw new InputException(
            "--output: the input %s is part of the export in %s; give the original"
                .formatted(input, root));
      }
    }
    return folder;
  }

  public Path path() {
    return root;
  }

  /** Returns the text of a file that the last export wrote. */
  public Optional<String> earlier(String name) {
    Path file = root.resolve(name);
    try {
      return written().contains(name) && Files.exists(file)
          ? Optional.of(Files.readString(file))
          : Optional.empty();
    } catch (IOException e) {
      throw new InputException(file + " cannot be read: " + e.getMessage(), e);
    }
  }

  /**
   * Makes these the export's files, in UTF-8.
   *
   * @param files texts by their relative paths, which have {@code /} between folders
   * @throws InputException if that would overwrite a file that no export wrote
   */
  public void write(Map<String, String> files) {
    NavigableSet<String> earlier = written();
    for (String name : files.keySet()) {
      checkArgument(isInside(name), "%s is outside the export", name);
      if (Files.exists(root.resolve(name)) && !earlier.contains(name)) {
        throw new InputException(
            "--output: %s exists, and no export wrote it; give a new folder"
                .formatted(root.resolve(name)));
      }
    }
    try {
      Files.createDirectories(root);
      // Listed first, so that an export which fails half way can be repeated.
      list(Stream.concat(earlier.stream(), files.keySet().stream()));
      for (Map.Entry<String, String> file : files.entrySet()) {
        Path path = root.resolve(file.getKey());
        Files.createDirectories(path.getParent());
        Files.writeString(path, file.getValue());
      }
      for (String name : earlier) {
        if (!files.containsKey(name)) {
          Files.deleteIfExists(root.resolve(name));
        }
      }
      list(files.keySet().stream());
    } catch (IOException e) {
      throw new InputException("--output: " + root + " cannot be written: " + e, e);
    }
  }

  private void list(Stream<String> names) throws IOException {
    Files.write(root.resolve(LIST), names.distinct().sorted().toList());
  }

  private NavigableSet<String> written() {
    Path list = root.resolve(LIST);
    NavigableSet<String> names = new TreeSet<>();
    try {
      if (Files.exists(list)) {
        Files.readAllLines(list).stream().filter(this::isInside).forEach(names::add);
      }
    } catch (IOException e) {
      throw new InputException(list + " cannot be read: " + e.getMessage(), e);
    }
    return names;
  }

  private boolean isInside(String name) {
    Path folder = root.toAbsolutePath().normalize();
    Path file = folder.resolve(name).normalize();
    return file.startsWith(folder) && !file.equals(folder);
  }

  /** Resolves the links in as much of a path as exists. */
  private static Path real(Path path) {
    Path absolute = path.toAbsolutePath().normalize();
    try {
      return absolute.toRealPath();
    } catch (IOException e) {
      Path parent = absolute.getParent();
      return parent == null ? absolute : real(parent).resolve(absolute.getFileName());
    }
  }
}
