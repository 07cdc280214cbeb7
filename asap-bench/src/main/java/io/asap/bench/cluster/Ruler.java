package io.asap.bench.cluster;

import io.asap.input.Yaml;
import io.asap.input.YamlValue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** Asks every rule once a scrape, each group at an offset of its own. It records nothing. */
final class Ruler {
  record Rule(String name, String query, long offsetMillis) {}

  private final List<Rule> rules = new ArrayList<>();

  Ruler(List<Path> files) throws IOException {
    SplittableRandom random = new SplittableRandom(2);
    for (Path file : files) {
      YamlValue document = Yaml.parse(file, Files.readString(file)).get(0);
      for (YamlValue group : document.get("spec").orElse(document).child("groups").items()) {
        long offset = 2 * random.nextLong(1, Sender.INTERVAL_MILLIS / 2);
        for (YamlValue rule : group.child("rules").items()) {
          rules.add(
              new Rule(
                  rule.get("record").map(YamlValue::text).orElse(""),
                  rule.require("expr").text(),
                  offset));
        }
      }
    }
  }

  List<Rule> rules() {
    return rules;
  }

  /** Returns the requests of the interval that ends at a time. */
  List<ClusterQuery> requests(long now) {
    return rules.stream()
        .map(rule -> ClusterQuery.instant(rule.query, now - rule.offsetMillis))
        .toList();
  }
}
