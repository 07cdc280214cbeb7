package io.asap.load;

import io.asap.input.TextFiles;
import io.asap.input.Yaml;
import io.asap.input.YamlValue;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A file's text, which is parsed as YAML at most once however many importers look at it. */
public final class SourceFile {
  private final Path path;
  private final String text;
  private @Nullable List<YamlValue> documents;

  SourceFile(Path path) {
    this.path = path;
    this.text = TextFiles.read(path);
  }

  public Path path() {
    return path;
  }

  public String text() {
    return text;
  }

  /** Returns the folder that paths in this file are relative to. */
  Path folder() {
    return path.resolveSibling("");
  }

  /** Returns the YAML or JSON documents, and fails if the text is neither. */
  public List<YamlValue> documents() {
    if (documents == null) {
      documents = Yaml.parse(path, text);
    }
    return documents;
  }
}
