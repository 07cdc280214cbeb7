package io.asap.export.prometheus.query;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import io.asap.coverage.SelectProject;
import io.asap.normalize.Normalizer;
import io.asap.promql.PromqlFrontend;
import io.asap.promql.PromqlOptions;
import io.asap.promql.PromqlPrinter;
import io.asap.promql.PromqlSubstitution;
import io.asap.rel.Members;
import io.asap.rel.Subquery;
import io.asap.rel.TimeRange;
import io.asap.series.LabelMatcher;
import io.asap.series.Labels;
import io.asap.series.SeriesSelector;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;

/** PromQL to algebra and back, with one meaning for the whole export. */
public final class Promql {
  public static final String STRING =
      "\"(?:[^\"\\\\\\n]++|\\\\.)*+\"|'(?:[^'\\\\\\n]++|\\\\.)*+'|`[^`]*+`";

  private static final Pattern SPACING = Pattern.compile("(" + STRING + ")|(?:\\s|#[^\\n]*+)++");

  /** The odd step marks a subquery that has none, so that it is printed with none again. */
  private static final PromqlOptions OPTIONS = PromqlOptions.DEFAULT.withSubqueryStepMillis(60_999);

  public static final PromqlFrontend FRONTEND = new PromqlFrontend(OPTIONS);
  public static final PromqlPrinter PRINTER = new PromqlPrinter(OPTIONS);

  private Promql() {}

  public static RelNode canonical(RelNode rel) {
    return new Normalizer(rel.getCluster()).normalize(rel);
  }

  public static RelNode algebra(String query) {
    return canonical(FRONTEND.lower(query));
  }

  /** Returns a printed query in which each recorded part is the query that a function gives. */
  public static String substitute(String printed, Function<String, Optional<String>> recorded) {
    return new PromqlSubstitution(OPTIONS, recorded).apply(printed);
  }

  /** Returns whether a printed query may keep a metric's name, as atan2 does in Prometheus 2. */
  public static boolean mayHaveName(String printed) {
    return FRONTEND.possibleLabels(printed).test(Labels.NAME) || code(printed).contains(" atan2 ");
  }

  public static String quote(String text) {
    return TextNode.valueOf(text).toString();
  }

  /** Returns a query as it was written, but without its comments and line breaks. */
  public static String oneLine(String query) {
    return SPACING.matcher(query).replaceAll(it -> it.group(1) == null ? " " : "$1").strip();
  }

  /** Returns a query with its strings emptied. */
  public static String code(String query) {
    return query.replaceAll(STRING, "\"\"");
  }

  /** Returns an operator and all below it, each once. A group stands for its definition. */
  public static Stream<RelNode> operators(RelNode rel) {
    Traverser<RelNode> inputs =
        Traverser.forGraph(above -> Lists.transform(above.getInputs(), Members::definition));
    return Streams.stream(inputs.depthFirstPreOrder(Members.definition(rel)));
  }

  public static List<SeriesSelector> selectors(RelNode rel) {
    return operators(rel).filter(TimeRange.class::isInstance).map(Promql::selector).toList();
  }

  public static SeriesSelector selector(RelNode timeRange) {
    SelectProject rows = SelectProject.of(timeRange);
    return new SeriesSelector(
        rows.table().orElseThrow().name(),
        rows.conditions().stream()
            .flatMap(it -> LabelMatcher.of(it).stream())
            .collect(toImmutableSet()));
  }

  /** Returns whether an operator combines series, rather than the samples of each. */
  public static boolean combinesSeries(RelNode rel) {
    if (!(rel instanceof Aggregate aggregate)) {
      return false;
    }
    RelNode rows = Members.definition(aggregate.getInput());
    return !(rows instanceof TimeRange || rows instanceof Subquery);
  }
}
