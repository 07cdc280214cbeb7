package io.asap.importer;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.hash.Hashing;
import io.asap.input.Quantities;
import io.asap.input.Times;
import io.asap.load.Declarations;
import io.asap.load.DeclaredQuery;
import io.asap.load.Importer;
import io.asap.load.Provenance;
import io.asap.load.QuerySite;
import io.asap.load.Settings;
import io.asap.load.SourceFile;
import io.asap.workload.InputException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Imports Prometheus's query log. Repeats of a query become one query. */
final class QueryLogImporter implements Importer {
  /** A log that was cut or rotated may start with a torn line. */
  private static final int FIRST_ENTRIES = 5;

  /** Queries that were asked once are many and weigh little. */
  private static final int MAX_ONE_OFFS = 1000;

  /** What repeats have in common. The step of an instant query is 0. */
  private record Key(String text, long stepMillis) {
    /** Depends on nothing else in the log, so a longer log gives the same name. */
    String name() {
      String hash =
          Hashing.sha256().hashString(stepMillis + " " + text, StandardCharsets.UTF_8).toString();
      return QueryText.firstMetric(text).orElse("query") + "-" + hash.substring(0, 6);
    }
  }

  @Override
  public boolean recognizes(SourceFile file) {
    return LogEntries.of(file.text()).limit(FIRST_ENTRIES).anyMatch(entry -> isEntry(entry.json()));
  }

  @Override
  public void read(SourceFile file, Settings defaults, Declarations declarations) {
    Map<Key, Repeats> queries = new LinkedHashMap<>();
    List<String> faults = new ArrayList<>();
    List<String> failures = new ArrayList<>();
    LogEntries.of(file.text())
        .forEachOrdered(
            entry -> {
              String place = file.path() + ":" + entry.line();
              if (entry.endsEarly()) {
                declarations.warn(place + ": invalid JSON; the log is read only up to here");
                return;
              } else if (isEntry(entry.json()) && hasFailed(entry.json())) {
                failures.add(place);
                return;
              }
              try {
                add(entry.json(), place, queries);
              } catch (InputException e) {
                faults.add(place + ": " + e.getMessage());
              }
            });
    if (!faults.isEmpty()) {
      declarations.warn(faults.get(0) + " (entries passed over: " + faults.size() + ")");
    }
    if (!failures.isEmpty()) {
      declarations.warn(
          "%s: this query failed, so it is left out (entries that failed: %d)"
              .formatted(failures.get(0), failures.size()));
    }
    long surplus = queries.values().stream().filter(Repeats::isOneOff).count() - MAX_ONE_OFFS;
    if (surplus > 0) {
      declarations.warn(
          "%s: of the queries that were asked once, the first %d are passed over; the limit is %d"
              .formatted(file.path(), surplus, MAX_ONE_OFFS));
    }
    for (Map.Entry<Key, Repeats> query : queries.entrySet()) {
      if (!query.getValue().isOneOff() || surplus-- <= 0) {
        declarations.add(declare(query.getKey(), query.getValue(), defaults));
      }
    }
  }

  private static DeclaredQuery declare(Key key, Repeats repeats, Settings defaults) {
    Provenance provenance = Provenance.NONE.at(new QuerySite.InLog());
    try {
      if (key.stepMillis > 0) {
        QueryText.checkGraphable(key.text);
      }
    } catch (InputException e) {
      provenance = provenance.refused(e);
    }
    return DeclaredQuery.promql(
        key.name(), repeats.place(), key.text, repeats.settings(), defaults, provenance);
  }

  private static void add(JsonNode entry, String place, Map<Key, Repeats> queries) {
    if (!isEntry(entry)) {
      throw new InputException("this is not a JSON object with 'params.query'");
    }
    JsonNode params = entry.path("params");
    long end = time(params, "end");
    long start = params.hasNonNull("start") ? time(params, "start") : end;
    if (start > end) {
      throw new InputException("'start' is after 'end'");
    }
    // Prometheus logs whole seconds, so a shorter step appears as 0.
    long step = start == end ? 0 : Math.max(1000, stepMillis(params.path("step")));
    String logged = entry.hasNonNull("ts") ? "ts" : "time";
    long asked = step > 0 && entry.hasNonNull(logged) ? time(entry, logged) : end;
    queries
        .computeIfAbsent(
            new Key(params.path("query").asText().strip(), step), key -> new Repeats(place, step))
        .add(asked, start, end);
  }

  private static long stepMillis(JsonNode step) {
    return Quantities.isNumber(step.asText())
        ? Math.round(Math.min(Quantities.number(step.asText()), Integer.MAX_VALUE) * 1000)
        : Quantities.millis(step.asText());
  }

  private static long time(JsonNode owner, String key) {
    JsonNode time = owner.path(key);
    try {
      return Times.parse(time.isNumber() ? time.decimalValue().toPlainString() : time.asText());
    } catch (InputException e) {
      throw e.at("'" + key + "'");
    }
  }

  /** The error is a text or, where its type has no JSON of its own, an object. */
  private static boolean hasFailed(JsonNode entry) {
    JsonNode error = entry.path("error");
    return error.isContainerNode() || (error.isTextual() && !error.asText().isEmpty());
  }

  private static boolean isEntry(JsonNode entry) {
    return entry.path("params").path("query").isTextual();
  }
}
