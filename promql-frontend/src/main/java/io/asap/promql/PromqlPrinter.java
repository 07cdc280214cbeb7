package io.asap.promql;

import java.util.Optional;
import org.apache.calcite.rel.RelNode;

/**
 * Turns relational algebra back into PromQL. It reads the canonical form of what {@link
 * PromqlFrontend} makes, whose inputs may be groups of a memo.
 */
public final class PromqlPrinter {
  private final PromqlOptions options;

  /** A subquery whose step is that of the options is printed with none. */
  public PromqlPrinter(PromqlOptions options) {
    this.options = options;
  }

  /** An operator with no inputs that stands for an instant vector, less the names of its series. */
  public interface Verbatim {
    String promql();
  }

  /**
   * Returns a query whose series are a relation's first two columns, {@code (labels, val)}, or
   * nothing if PromQL cannot say that.
   */
  public Optional<String> print(RelNode vector) {
    try {
      return Optional.of(new ExprWriter(options).write(new Raising(options).vector(vector)));
    } catch (Shapes.Mismatch e) {
      return Optional.empty();
    }
  }
}
