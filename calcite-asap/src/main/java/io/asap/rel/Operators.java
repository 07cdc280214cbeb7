package io.asap.rel;

import io.asap.trait.Traits;
import java.io.PrintWriter;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.externalize.RelWriterImpl;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlExplainLevel;
import org.apache.calcite.util.Pair;
import org.jspecify.annotations.Nullable;

/** Describes operators for people. */
public final class Operators {
  private Operators() {}

  /** Returns an operator's name in reports, such as {@code Filter} or {@code SummaryAgg}. */
  public static String name(RelNode rel) {
    String name = rel.getRelTypeName();
    return name.startsWith("Logical") ? name.substring("Logical".length()) : name;
  }

  /** Returns an operator, its arguments and its properties on one line, without its inputs. */
  public static String describe(RelNode rel) {
    StringJoiner arguments = new StringJoiner(", ", "(", ")").setEmptyValue("");
    for (Pair<String, @Nullable Object> term : terms(rel, SqlExplainLevel.EXPPLAN_ATTRIBUTES)) {
      arguments.add((rel instanceof Project ? "" : term.left + "=") + term.right);
    }
    String traits = Traits.of(rel).toString();
    return name(rel) + arguments + (traits.isEmpty() ? "" : " [" + traits + "]");
  }

  /** Returns the row type of a copy over some inputs, if it need not be derived again. */
  static @Nullable RelDataType knownType(RelNode rel, List<RelNode> inputs) {
    return rel.getInput(0).getRowType().equals(inputs.get(0).getRowType())
        ? rel.getRowType()
        : null;
  }

  /** Returns an operator's arguments, without its inputs. */
  public static List<Pair<String, @Nullable Object>> terms(RelNode rel, SqlExplainLevel level) {
    List<Pair<String, @Nullable Object>> terms = new ArrayList<>();
    rel.explain(
        new RelWriterImpl(new PrintWriter(Writer.nullWriter()), level, false) {
          @Override
          protected void explain_(RelNode node, List<Pair<String, @Nullable Object>> items) {
            items.stream().filter(item -> !(item.right instanceof RelNode)).forEach(terms::add);
          }
        });
    return terms;
  }
}
