package io.asap.export.prometheus;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One way to ask a query.
 *
 * @param text its PromQL, with placeholders
 * @param reads none if it is the query as it stands
 */
record Rewrite(EditableQuery query, String text, List<RecordedVector.Read> reads) {
  /** The printer spells out the argument of {@code hour()} and its kin. */
  private static final Pattern READS_CLOCK = Pattern.compile("(?<![\\w:])time(stamp)?\\(");

  /** Returns whether it combines the present time with values of the last tick. */
  boolean mixesTimes() {
    return promise() == Promise.LAST_TICK && READS_CLOCK.matcher(Promql.code(text)).find();
  }

  Promise promise() {
    if (reads.stream().anyMatch(read -> read.comparison() != null)) {
      return Promise.MEASURED;
    }
    return query.isRule() || reads.isEmpty() ? Promise.EXACT : Promise.LAST_TICK;
  }

  /** Returns what {@code verify} needs to know of it, with the default view's values filled in. */
  RuleManifest.Reader describe(double allowedError) {
    PanelTemplate template = query.template();
    return new RuleManifest.Reader(
        query.name(),
        promise(),
        promise() == Promise.MEASURED ? allowedError : 0,
        query.isRule(),
        query.schedule().historyMillis(),
        query.schedule().intervalMillis(),
        reads.stream().mapToLong(RecordedVector.Read::reachMillis).max().orElse(0),
        new RuleManifest.Texts(
            template.asked(Promql.oneLine(query.expression().text())), template.asked(text)),
        reads.stream()
            .flatMap(read -> Stream.ofNullable(read.comparison()))
            .map(
                it ->
                    new RuleManifest.Texts(
                        template.asked(it.original()), template.asked(it.rewritten())))
            .distinct()
            .toList(),
        reads.stream().map(read -> read.rule().name()).distinct().toList());
  }
}
