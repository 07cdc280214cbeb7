package io.asap.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;

/** Makes files and folders that only their owner can read, and that survive a loss of power. */
final class PrivateFiles {
  private PrivateFiles() {}

  /** Makes a folder, unless it is there. */
  static void createFolder(Path folder) throws IOException {
    Path parent = folder.toAbsolutePath().getParent();
    if (parent != null && !Files.isDirectory(folder)) {
      Files.createDirectories(parent);
      Files.createDirectories(folder, permissions(folder, "rwx------"));
      sync(parent);
    }
  }

  /** Gives a file its new text whole or not at all. */
  static void replace(Path folder, String name, String text) throws IOException {
    replace(folder, name, text.getBytes(UTF_8));
  }

  static void replace(Path folder, String name, byte[] bytes) throws IOException {
    Path draft = folder.resolve(draftOf(name));
    Files.deleteIfExists(draft);
    Files.createFile(draft, permissions(folder, "rw-------"));
    Files.write(draft, bytes, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
    rename(draft, name);
  }

  /** Gives a file or a folder another name in one step. */
  static void rename(Path path, String name) throws IOException {
    Files.move(path, path.resolveSibling(name), StandardCopyOption.ATOMIC_MOVE);
    sync(requireNonNull(path.toAbsolutePath().getParent()));
  }

  static String draftOf(String name) {
    return name + ".new";
  }

  static boolean isDraft(Path file) {
    return file.toString().endsWith(draftOf(""));
  }

  private static void sync(Path folder) throws IOException {
    if (isPosix(folder)) {
      try (FileChannel entries = FileChannel.open(folder)) {
        entries.force(true);
      }
    }
  }

  private static FileAttribute<?>[] permissions(Path path, String allowed) {
    return isPosix(path)
        ? new FileAttribute<?>[] {
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(allowed))
        }
        : new FileAttribute<?>[0];
  }

  private static boolean isPosix(Path path) {
    return path.getFileSystem().supportedFileAttributeViews().contains("posix");
  }
}
