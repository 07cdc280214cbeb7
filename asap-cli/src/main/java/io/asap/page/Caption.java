package io.asap.page;

import io.asap.plan.PlanNode;
import io.asap.rel.Operators;
import io.asap.rel.Readout;
import io.asap.rel.Sliced;
import io.asap.rel.WindowChain;
import io.asap.report.ExpressionText;
import io.asap.report.KeptState;
import io.asap.time.Slice;
import io.asap.trait.StateType;
import io.asap.trait.Traits;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.util.Util;

/**
 * The text in an operator's box.
 *
 * @param whole whether the detail must not be cut, as two filters may differ only at their ends
 */
record Caption(String title, String detail, boolean whole) {
  private static final Pattern QUOTED_OR_COLUMN = Pattern.compile("'[^']*'|\\B\\$(\\d{1,9})");

  static Caption of(PlanNode node) {
    return new Caption(Operators.name(node.rel()), detail(node), node.rel() instanceof Filter);
  }

  /** Returns an operator's arguments, without its name, its properties and the brackets. */
  static String arguments(RelNode rel) {
    String all = Operators.describe(rel);
    String traits = Traits.of(rel).toString();
    int start = Operators.name(rel).length();
    int end = all.length() - (traits.isEmpty() ? 0 : traits.length() + " []".length());
    return start == end ? "" : all.substring(start + 1, end - 1);
  }

  private static String detail(PlanNode node) {
    RelNode rel = node.rel();
    Slice slice = rel instanceof Sliced sliced ? sliced.slice() : null;
    if (rel instanceof TableScan scan) {
      return Util.last(scan.getTable().getQualifiedName());
    } else if (rel instanceof WindowChain chain) {
      return new KeptState(node).content() + ", " + KeptState.width(chain) + " windows";
    } else if (rel instanceof Filter filter) {
      return ExpressionText.over(filter.getInput()).condition(filter.getCondition());
    } else if (rel instanceof Readout readout) {
      return readout.statistic().toString();
    } else if (slice != null) {
      return (slice.span() + " " + Objects.toString(Traits.of(rel).layout(), "")).strip();
    }
    return StateType.familyOf(rel).isPresent()
        ? new KeptState(node).content()
        : withColumnNames(arguments(rel).replaceFirst("^condition=", ""), rel);
  }

  /** Puts the name of an input's column for its number, as in {@code $1}, outside of quotes. */
  private static String withColumnNames(String text, RelNode rel) {
    if (rel.getInputs().size() != 1) {
      return text;
    }
    List<String> names = rel.getInput(0).getRowType().getFieldNames();
    return QUOTED_OR_COLUMN
        .matcher(text)
        .replaceAll(
            match -> {
              int column = match.group(1) == null ? names.size() : Integer.parseInt(match.group(1));
              boolean named = column < names.size() && !ExpressionText.isMadeUp(names.get(column));
              return Matcher.quoteReplacement(named ? names.get(column) : match.group());
            });
  }
}
