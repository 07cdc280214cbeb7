package io.asap.load;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ImmutableList;
import io.asap.input.FilePatterns;
import io.asap.input.Names;
import io.asap.input.YamlValue;
import java.util.List;

/**
 * Reads a workload file. Its documents add up, and share their defaults unless they have their own.
 */
final class WorkloadImporter implements Importer {
  private static final List<String> KEYS =
      List.of("data", "statistics", "evidence", "deployment", "defaults", "include", "queries");
  private static final List<String> LANGUAGES = List.of("promql", "sql");
  private static final List<String> QUERY_KEYS =
      ImmutableList.<String>builder()
          .add("name", "parameters")
          .addAll(LANGUAGES)
          .addAll(Settings.KEYS)
          .build();

  @Override
  public boolean recognizes(SourceFile file) {
    // Kubernetes resources have a key 'data' too.
    return file.documents().stream()
        .filter(document -> document.isMapping() && document.get("apiVersion").isEmpty())
        .anyMatch(document -> KEYS.stream().anyMatch(document.entries()::containsKey));
  }

  @Override
  public void read(SourceFile file, Settings defaults, Declarations declarations) {
    if (file.documents().isEmpty()) {
      declarations.warn(file.path() + ": the file is empty");
    }
    declarations.noteWorkload(file.path());
    Settings shared = Settings.NONE;
    for (YamlValue document : file.documents()) {
      if (!document.isMapping()) {
        throw document.fault(
            "this is no workload, rule file, dashboard, query log or SQL; a workload has keys such as 'queries' and 'data',"
                + " and names its data files under 'data'");
      }
      document.allowKeys(KEYS);
      shared = shared.orElse(defaults(document));
    }
    for (YamlValue document : file.documents()) {
      Settings inherited =
          declarations.overriding(defaults(document).orElse(shared).orElse(defaults));
      declarations.noteDefaults(inherited);
      document
          .child("data")
          .items()
          .forEach(source -> declarations.data.add(source, file.folder()));
      declarations.facts.add(document.child("statistics"), document.child("evidence"));
      declarations.deployment.add(document.child("deployment"));
      for (YamlValue query : document.child("queries").items()) {
        declarations.add(query(file, query, declarations.size(), inherited));
      }
      for (YamlValue include : document.child("include").items()) {
        include
            .as(pattern -> FilePatterns.match(file.folder(), pattern))
            .forEach(path -> declarations.include(path, inherited));
      }
    }
  }

  private static Settings defaults(YamlValue document) {
    document.child("defaults").allowKeys(Settings.KEYS);
    return Settings.read(document.child("defaults"));
  }

  private static DeclaredQuery query(
      SourceFile file, YamlValue yaml, int earlier, Settings inherited) {
    yaml.allowKeys(QUERY_KEYS);
    String language = yaml.oneOf(LANGUAGES);
    Provenance provenance =
        language.equals("promql")
            ? Provenance.NONE.at(
                new QuerySite.InPanel(file.path(), yaml.child(language), text -> text, false))
            : Provenance.NONE;
    return new DeclaredQuery(
        yaml.get("name").map(YamlValue::text).orElse("query" + (earlier + 1)),
        yaml.child(language).place(),
        Names.constant("language", language, DeclaredQuery.Language.class),
        yaml.child(language).text().strip(),
        false,
        Settings.read(yaml),
        inherited,
        provenance.varying(
            yaml.child("parameters").items().stream()
                .map(YamlValue::text)
                .collect(toImmutableSet())));
  }
}
