package io.asap.load;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.io.MoreFiles;
import io.asap.input.FilePatterns;
import io.asap.workload.InputException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Hands each file, once, to the importer that recognises it. A folder stands for its files. */
final class Inclusion {
  /** The files of a folder that are looked at; the rest are its data and its notes. */
  private static final Set<String> EXTENSIONS =
      Set.of("yaml", "yml", "json", "sql", "rules", "log", "jsonl", "ndjson");

  /** Marks of a file that is meant for us, so that a fault in it is no reason to pass it over. */
  private static final Pattern MEANT =
      Pattern.compile("(?m)^(?:groups|queries|statistics|include):|\"(?:panels|queries)\"\\s*:");

  /** Asked in turn. A file that was named and that none recognises is read as a workload. */
  private final List<Importer> importers;

  private final Declarations declarations;
  private final Set<Path> seen = new HashSet<>();

  /** The members of a folder, from the first look at them until they are included. */
  private final Cache<Path, SourceFile> parsed = CacheBuilder.newBuilder().softValues().build();

  Inclusion(List<Importer> others, Declarations declarations) {
    this.importers =
        ImmutableList.<Importer>builder()
            .add(new SqlFileImporter())
            .addAll(others)
            .add(new WorkloadImporter())
            .build();
    this.declarations = declarations;
  }

  void include(Path path, Settings defaults) {
    if (Files.isDirectory(path)) {
      includeFolder(path, defaults);
    } else if (isNew(path)) {
      SourceFile file = new SourceFile(path);
      importerOf(file).orElseGet(WorkloadImporter::new).read(file, defaults, declarations);
    }
  }

  private void includeFolder(Path folder, Settings defaults) {
    List<Path> members = FilePatterns.filesOf(folder);
    List<Path> candidates =
        members.stream()
            .filter(
                file ->
                    EXTENSIONS.contains(MoreFiles.getFileExtension(file).toLowerCase(Locale.ROOT)))
            .toList();
    // Workloads go first: they give defaults to what they include, and say which files are data.
    List<Path> workloads = candidates.parallelStream().filter(this::isWorkload).toList();
    for (Path member : Iterables.concat(workloads, candidates)) {
      if (!declarations.data.reads(member) && isNew(member)) {
        includeMember(member, defaults);
      }
    }
    parsed.invalidateAll(candidates);
    if (workloads.isEmpty() && members.size() > candidates.size()) {
      declarations.warn(
          "%s: files passed over for their extension: %d; name one to have it read"
              .formatted(folder, members.size() - candidates.size()));
    }
  }

  private void includeMember(Path path, Settings defaults) {
    SourceFile file = null;
    Optional<Importer> importer;
    try {
      file = Objects.requireNonNullElseGet(parsed.getIfPresent(path), () -> new SourceFile(path));
      importer = importerOf(file);
    } catch (InputException e) {
      if (file != null && MEANT.matcher(file.text()).find()) {
        throw e;
      }
      declarations.warn(e.getMessage() + " (passed over)");
      return;
    }
    if (importer.isPresent()) {
      importer.get().read(file, defaults, declarations);
    } else {
      declarations.warn(
          path + ": passed over: it is no workload, rule file, dashboard, query log or SQL");
    }
  }

  private boolean isWorkload(Path path) {
    try {
      SourceFile file = new SourceFile(path);
      parsed.put(path, file);
      return importerOf(file).orElse(null) instanceof WorkloadImporter;
    } catch (InputException e) {
      // Unless the file turns out to be data, the fault comes up again when it is included.
      return false;
    }
  }

  private Optional<Importer> importerOf(SourceFile file) {
    return importers.stream().filter(importer -> importer.recognizes(file)).findFirst();
  }

  private boolean isNew(Path file) {
    return seen.add(FilePatterns.identity(file));
  }
}
