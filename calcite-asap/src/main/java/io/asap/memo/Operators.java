package io.asap.memo;

import io.asap.trait.Traits;
import java.io.PrintWriter;
import java.io.Writer;
import java.util.List;
import java.util.StringJoiner;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.externalize.RelWriterImpl;
import org.apache.calcite.util.Pair;
import org.jspecify.annotations.Nullable;

/** Describes operators for people. */
public final class Operators {
  private Operators() {}

  /** Returns an operator's name in reports, such as {@code Filter} or {@code SummaryAgg}. */
  public static String name(RelNode rel) {
    return rel.getRelTypeName().replaceFirst("^Logical", "");
  }

  /** Returns an operator, its arguments and its properties on one line, without its inputs. */
  public static String describe(RelNode rel) {
    StringJoiner arguments = new StringJoiner(", ", "(", ")").setEmptyValue("");
    rel.explain(
        new RelWriterImpl(new PrintWriter(Writer.nullWriter())) {
          @Override
          protected void explain_(RelNode node, List<Pair<String, @Nullable Object>> terms) {
            terms.stream()
                .filter(term -> !(term.right instanceof RelNode))
                .forEach(
                    term ->
                        arguments.add(
                            (node instanceof Project ? "" : term.left + "=") + term.right));
          }
        });
    String traits = Traits.of(rel).toString();
    return name(rel) + arguments + (traits.isEmpty() ? "" : " [" + traits + "]");
  }
}
