package io.asap.promql;

import io.asap.series.LabelMatcher;
import io.asap.workload.InputException;
import java.util.List;
import java.util.function.Predicate;
import org.apache.calcite.rel.RelNode;
import org.apiguardian.api.API;

/**
 * Turns PromQL into relational algebra. It keeps no state, so threads may share it.
 *
 * <p>A query that is invalid, unsupported or too large is an {@link InputException} that starts
 * with its line and column.
 */
@API(status = API.Status.STABLE)
public final class PromqlFrontend {
  private final PromqlOptions options;

  public PromqlFrontend() {
    this(PromqlOptions.DEFAULT);
  }

  @API(status = API.Status.INTERNAL)
  public PromqlFrontend(PromqlOptions options) {
    this.options = options;
  }

  /** Returns the relation of a query that yields samples, as {@link LoweredPromql} describes it. */
  public RelNode lower(String text) {
    LoweredPromql query = translate(text);
    if (query.type() == ResultType.STRING) {
      throw Position.START.error("the query is only a string; remove the quotes around it");
    }
    return query.rel();
  }

  /** Returns the matchers of a bare selector, such as <code>up{job="api"}</code>. */
  @API(status = API.Status.INTERNAL)
  public List<LabelMatcher> selector(String text) {
    if (!(Syntax.parse(text, options) instanceof Expr.Selector selector)
        || !selector.shift().equals(Expr.Shift.NONE)) {
      throw Position.START.error("this is more than a selector; give only a name and matchers");
    }
    return selector.matchers().stream()
        .map(it -> new LabelMatcher(it.name(), it.operator(), it.text()))
        .toList();
  }

  /** Returns a test of whether the series of an instant vector may have a label. */
  @API(status = API.Status.INTERNAL)
  public Predicate<String> possibleLabels(String vector) {
    LabelNames present =
        new Lowering(options).vector(Syntax.parse(vector, options)).facts().present();
    return label -> present.listed().contains(label) != present.allBut();
  }

  /** Returns the type and the relation of any query, even of a string. */
  @API(status = API.Status.INTERNAL)
  public LoweredPromql translate(String text) {
    Expr query = Syntax.parse(text, options);
    RelNode rel = new Lowering(options).query(query);
    Limits.checkOperators(rel);
    return new LoweredPromql(query.type(), rel);
  }
}
