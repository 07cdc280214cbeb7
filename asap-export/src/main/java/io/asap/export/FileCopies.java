package io.asap.export;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.Joiner;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import io.asap.input.TextFiles;
import io.asap.input.YamlValue;
import io.asap.workload.InputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Copies of users' YAML and JSON files with some values changed. All other text stays as it is, so
 * a copy's diff shows only those values.
 */
public final class FileCopies {
  private static final Pattern BLOCK = Pattern.compile("[|>][^\\n]*+\\n(?: *+\\n)*+ *+");
  private static final Pattern LINE_END = Pattern.compile("\\r\\n?|\\n");
  private static final Pattern UNPRINTABLE =
      Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\uFEFF\\uFFFE\\uFFFF]");

  private record Edit(int start, int end, String text) {}

  private final Path root;
  private final Map<Path, String> originals = new HashMap<>();
  private final ListMultimap<Path, Edit> edits = LinkedListMultimap.create();

  /** A copy will be named by its path from the folder that holds all of these files. */
  public FileCopies(Collection<Path> files) {
    Path common = null;
    for (Path file : files) {
      Path absolute = file.toAbsolutePath().normalize();
      common = common == null ? absolute.getParent() : common;
      while (common != null && !absolute.startsWith(common)) {
        common = common.getParent();
      }
    }
    root = common == null ? Path.of("").toAbsolutePath() : common;
  }

  /** Gives a scalar, which must have an {@linkplain YamlValue#extent extent}, another text. */
  public void replace(Path file, YamlValue scalar, String text) {
    String original = original(file);
    YamlValue.Extent extent = scalar.extent().orElseThrow();
    int start = original.offsetByCodePoints(0, extent.start());
    String old =
        original
            .substring(start, original.offsetByCodePoints(start, extent.end() - extent.start()))
            .stripTrailing();
    Matcher block = BLOCK.matcher(old);
    String written =
        old.startsWith("\"")
            ? doubleQuoted(text)
            : block.lookingAt() && isPrintable(text) ? block.group() + text : yaml(text);
    edits.put(file, new Edit(start, start + old.length(), written));
  }

  /**
   * Puts a mapping before the first item of a list, which must have an extent. JSON gets no
   * comment.
   */
  public void prepend(Path file, YamlValue first, String comment, Map<String, String> entries) {
    String original = original(file);
    int start = original.offsetByCodePoints(0, first.extent().orElseThrow().start());
    int line = original.lastIndexOf('\n', start - 1) + 1;
    // Only a dash, a bracket, comments and blank lines can lie between a list's key and its item.
    while (line > 0 && withoutComment(original, line, start).isBlank()) {
      line = original.lastIndexOf('\n', line - 2) + 1;
    }
    String before = withoutComment(original, line, start);
    if (!before.strip().equals("-")) {
      String mapping =
          entries.entrySet().stream()
              .map(entry -> doubleQuoted(entry.getKey()) + ": " + doubleQuoted(entry.getValue()))
              .collect(joining(", ", "{", "}, "));
      edits.put(file, new Edit(start, start, mapping));
      return;
    }
    String indent = " ".repeat(before.indexOf('-'));
    for (int above = original.lastIndexOf('\n', line - 2) + 1;
        withoutComment(original, above, line).isBlank();
        above = original.lastIndexOf('\n', line - 2) + 1) {
      line = above;
    }
    String item =
        entries.entrySet().stream()
            .map(entry -> entry.getKey() + ": " + yaml(entry.getValue()))
            .collect(joining("\n" + indent + "  ", indent + "- ", "\n"));
    edits.put(file, new Edit(line, line, indent + "# " + comment + "\n" + item));
  }

  /** Has a file copied even if nothing in it changes. */
  public void keep(Path file) {
    edits.put(file, new Edit(0, 0, ""));
  }

  /** Returns the copies of the files that changed, by their names. */
  public Map<String, String> texts() {
    Map<String, String> copies = new TreeMap<>();
    for (Path file : edits.keySet()) {
      String saved = asSaved(file);
      StringBuilder copy = new StringBuilder();
      int position = 0;
      int read = 0;
      for (Edit edit :
          edits.get(file).stream().sorted(Comparator.comparingInt(Edit::start)).toList()) {
        int start = advance(saved, position, edit.start - read);
        Matcher lineEnd = LINE_END.matcher(saved);
        copy.append(saved, position, start)
            .append(edit.text.replace("\n", lineEnd.find(start) ? lineEnd.group() : "\n"));
        position = advance(saved, start, edit.end - edit.start);
        read = edit.end;
      }
      copies.put(nameOf(file), copy.append(saved, position, saved.length()).toString());
    }
    return copies;
  }

  /** Returns a text as a YAML scalar. */
  public static String yaml(String text) {
    return text.matches("[a-zA-Z][\\w:.]*\\w") && text.matches(".*[_:.].*")
        ? text
        : isPrintable(text) ? "'" + text.replace("'", "''") + "'" : doubleQuoted(text);
  }

  /** Returns a string that JSON and YAML both read. */
  private static String doubleQuoted(String text) {
    return UNPRINTABLE
        .matcher(TextNode.valueOf(text).toString())
        .replaceAll(found -> "\\\\u%04x".formatted((int) found.group().charAt(0)));
  }

  private static boolean isPrintable(String text) {
    return !UNPRINTABLE.matcher(text).find();
  }

  private static String withoutComment(String text, int line, int limit) {
    return text.substring(line, limit)
        .lines()
        .findFirst()
        .orElse("")
        .replaceFirst("(^|\\s)#.*", "");
  }

  private String original(Path file) {
    return originals.computeIfAbsent(file, TextFiles::read);
  }

  private String nameOf(Path file) {
    return Joiner.on('/')
        .join(root.relativize(file.toAbsolutePath().normalize()))
        .replaceFirst("\\.gz$", "");
  }

  /** Moves through a saved text by some characters of the text that was read from it. */
  private static int advance(String saved, int from, int count) {
    int position = from;
    for (int left = count; left > 0; position += saved.startsWith("\r\n", position) ? 2 : 1) {
      left -= saved.charAt(position) == '\uFEFF' ? 0 : 1;
    }
    return position;
  }

  /** Returns a file's text, with its byte order marks and line ends if it is plain UTF-8. */
  private String asSaved(Path file) {
    try {
      String saved = new String(Files.readAllBytes(file), UTF_8);
      String read = LINE_END.matcher(saved).replaceAll("\n").replace("\uFEFF", "");
      return read.equals(original(file)) ? saved : original(file);
    } catch (IOException e) {
      throw new InputException(file + ": cannot be read: " + e.getMessage(), e);
    }
  }
}
