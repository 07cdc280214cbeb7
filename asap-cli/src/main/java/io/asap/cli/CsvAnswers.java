package io.asap.cli;

import com.google.common.collect.Streams;
import io.asap.accuracy.ErrorMetric;
import io.asap.engine.Evaluation;
import io.asap.workload.Query;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.jspecify.annotations.Nullable;

/**
 * Writes all answers as one CSV table: the query, the time, the columns of every query and, if one
 * has a frequency target, whether a top-k is certified.
 */
final class CsvAnswers implements Consumer<Evaluation> {
  private static final Pattern FORMULA =
      Pattern.compile("^(?=[\\t\\r])|(?<=^|[;\\t\\r\\n])(?=[\\s\"]*+[-+=@])");
  private static final Pattern NUMBER = Pattern.compile("[-+](Inf|[\\d.]+([eE][-+]?\\d+)?)");

  private final List<String> columns;
  private final boolean ranks;
  private final PrintWriter out;
  private boolean started;

  CsvAnswers(List<Query> queries, PrintWriter out) {
    this.columns =
        queries.stream().flatMap(query -> Answers.columns(query).stream()).distinct().toList();
    this.ranks =
        queries.stream().anyMatch(query -> query.target().metric() == ErrorMetric.FREQUENCY);
    this.out = out;
  }

  @Override
  public void accept(Evaluation evaluation) {
    if (!started) {
      print(own("query"), own("time"), columns.stream(), own("certified"));
      started = true;
    }
    for (Map<String, @Nullable Object> row : Answers.rows(evaluation)) {
      print(
          evaluation.query().name(),
          Instant.ofEpochMilli(evaluation.time()).toString(),
          columns.stream().map(column -> Answers.text(row.get(column), "")),
          Answers.certified(evaluation).map(Object::toString).orElse(""));
    }
  }

  /** A query's column keeps its name, so the one that would clash with it gives way. */
  private String own(String name) {
    return columns.contains(name) ? own("_" + name) : name;
  }

  /**
   * A spreadsheet would run a cell that starts as a formula does, even if it is quoted. One that
   * splits on semicolons or tabs does not see our quotes, and starts a cell after each of those.
   */
  private static String asText(String cell) {
    return NUMBER.matcher(cell).matches() ? cell : FORMULA.matcher(cell).replaceAll("'");
  }

  private void print(String query, String time, Stream<String> cells, String certified) {
    Stream<String> all =
        Streams.concat(
            Stream.of(query, time), cells, ranks ? Stream.of(certified) : Stream.empty());
    StringBuilder line = new StringBuilder();
    try {
      CSVFormat.DEFAULT.printRecord(line, all.map(CsvAnswers::asText).toArray());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    out.println(line.substring(0, line.length() - CSVFormat.DEFAULT.getRecordSeparator().length()));
  }
}
