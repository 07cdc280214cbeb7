package io.asap.tests.promql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import io.asap.load.DeclaredQuery;
import io.asap.normalize.Normalizer;
import io.asap.promql.PromqlFrontend;
import io.asap.promql.PromqlOptions;
import io.asap.promql.PromqlPrinter;
import io.asap.workload.InputException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.junit.jupiter.api.Test;

/** Printing algebra and parsing it again gives the same algebra. */
class PrinterTest {
  private static final PromqlFrontend PROMQL = new PromqlFrontend();
  private static final PromqlPrinter PRINTER = new PromqlPrinter(PromqlOptions.DEFAULT);

  @Test
  void printsWhatWasWritten() {
    """
    sum by (job) (rate(x{a="b\\n\\"", c!~"d"}[5m] offset 1h))
    x @ 100.5 offset -5m
    {__name__="sum", "a.b"="c"}
    (a + b) * (c - (d - e)) ^ (-2)
    (-a) ^ (b ^ c) > bool 1
    a * on (b) group_left () (c or d)
    a < ignoring (b) group_right (c) d
    a and on () b or c unless ignoring (d) e
    a or on (b) c or d
    sum without (a) (x == bool 1) < (count without (a) (x) + 1) / 2
    topk by (a) (scalar(k), x)
    sort_desc(bottomk(3, x))
    quantile without (a) (scalar(q), quantile_over_time(0.5, x[1m]))
    max_over_time((x offset 1m)[1h:5m] offset 1d) + min_over_time((a + b)[1h:])
    histogram_quantile(0.9, sum by (le) (rate(x[1m])))
    histogram_fraction(0, time(), x)
    count_values by (a, v) ("v", x)
    2 * group(x) - present_over_time(y[1m])
    absent(x{a="b"}) or absent_over_time(y[1m]) or vector(1) * 2
    clamp(x > 1, 0, 5) + clamp_min(clamp_max(x, 1), 2) + round(x) + round(x, 5)
    time() - timestamp(x) + timestamp(x * 1) + hour(vector(time()))
    predict_linear(x[1h], 60) < 0
    abs(abs(label_replace(x{a="b"}, "a", "$1", "__name__", "(.*)")))
    label_join(-x, "a", ",", "b", "c") * scalar(sum(a) / sum(b))
    0 < count_over_time(x[1m]) > 0 != NaN
    """
        .lines()
        .forEach(query -> assertThat(PRINTER.print(algebra(query))).contains(query));
  }

  @Test
  void refusesRowsThatAreNoVector() {
    RelNode beforeGrouping = algebra("sum by (job) (x)").getInput(0);

    assertThat(PRINTER.print(beforeGrouping)).isEmpty();
    assertThat(PRINTER.print(algebra("x[5m]"))).isEmpty();
  }

  @Test
  void everyQueryOfTheCorpusComesBack() {
    String corpus = System.getProperty("asap.corpus", "");
    assumeTrue(!corpus.isEmpty(), "-Dasap.corpus names no folder");
    Set<String> texts = new TreeSet<>();
    Engine.declared(List.of(Path.of(corpus, "rules"), Path.of(corpus, "dashboards")), Defaults.NONE)
        .queries()
        .stream()
        .filter(query -> query.language() == DeclaredQuery.Language.PROMQL)
        .forEach(query -> texts.add(query.text()));
    List<String> changed = new ArrayList<>();
    int printed = 0;
    for (String text : texts) {
      RelNode rel;
      try {
        rel = algebra(text);
      } catch (InputException refused) {
        continue;
      }
      Optional<String> again = PRINTER.print(rel);
      if (again.isEmpty()
          || !RelOptUtil.toString(algebra(again.get())).equals(RelOptUtil.toString(rel))) {
        changed.add(text + "\n  => " + again);
      }
      printed++;
    }

    System.out.println(printed + " queries printed");
    assertThat(printed).isGreaterThan(texts.size() * 95 / 100);
    assertThat(changed).isEmpty();
  }

  private static RelNode algebra(String query) {
    RelNode rel = PROMQL.lower(query);
    return new Normalizer(rel.getCluster()).normalize(rel);
  }
}
