package io.asap.store;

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
    Path draft = folder.resolve(draftOf(name));
    Files.deleteIfExists(draft);
    Files.createFile(draft, permissions(folder, "rw-------"));
    Files.writeString(draft, text, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
    Files.move(draft, folder.resolve(name), StandardCopyOption.ATOMIC_MOVE);
    sync(folder);
  }

  static String draftOf(String name) {
    return name + ".new";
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
