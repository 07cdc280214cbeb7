package io.asap.accuracy;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.Comparator;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * One fact about one subject.
 *
 * @param subject a metric's name, or {@code table.column}
 */
public record Premise(String subject, Evidence.Fact fact) implements Comparable<Premise> {
  /** Returns what a workload file must say to declare some premises, with the values left out. */
  public static String declaration(Collection<Premise> premises) {
    Map<String, StringJoiner> subjects = new TreeMap<>();
    for (Premise premise : new TreeSet<>(premises)) {
      subjects
          .computeIfAbsent(premise.subject, subject -> new StringJoiner(", ", subject + ": {", "}"))
          .add(premise.fact + ": ...");
    }
    return subjects.values().stream()
        .map(StringJoiner::toString)
        .collect(joining(", ", "evidence: {", "}"));
  }

  @Override
  public int compareTo(Premise other) {
    return Comparator.comparing(Premise::subject).thenComparing(Premise::fact).compare(this, other);
  }

  @Override
  public String toString() {
    return fact + " of " + subject;
  }
}
