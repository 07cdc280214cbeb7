package io.asap.export.sql;

import static java.util.Objects.requireNonNull;

import io.asap.normalize.Rewrites;
import io.asap.rollup.Digests;
import io.asap.rollup.RollUp;
import io.asap.sql.postgresql.SqlTemplate;
import io.asap.time.Durations;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.Util;

/**
 * A roll-up in a database: a table of its rows as of the last refresh, and a view that is always
 * current.
 *
 * @param definition the aggregate whose rows the view has
 * @param queries the names of its readers
 */
record RollUpTable(
    SqlEngine engine,
    RollUp rollUp,
    RelNode definition,
    UserDatabase.Source source,
    List<String> queries) {
  BaseTable base() {
    return source.table();
  }

  /** Returns the view's name, which stays the same when measures come and go. */
  String view() {
    return rollUp.name();
  }

  /** Returns the table's name: the view's, and nine more characters that identify what it holds. */
  String stored() {
    return view() + Digests.identifier("", select("true") + source.settlesMillis()).substring(1);
  }

  long widthMillis() {
    return rollUp.grid().widthMillis();
  }

  String width() {
    return SqlText.interval(widthMillis());
  }

  String time() {
    return SqlText.name(base().timeName());
  }

  String window(String time) {
    return SqlText.window(engine, time, widthMillis(), rollUp.originMillis());
  }

  /** Returns the definition over the rows that pass a further condition. */
  String select(String condition) {
    RexBuilder rex = definition.getCluster().getRexBuilder();
    RexNode further =
        rex.makeCall(
            rex.getTypeFactory().createSqlType(SqlTypeName.BOOLEAN),
            new SqlTemplate(condition),
            List.of());
    return SqlPrinter.print(
        engine,
        Rewrites.bottomUp(
            definition,
            node ->
                node instanceof Filter filter && !condition.equals("true")
                    ? filter.copy(
                        filter.getTraitSet(),
                        filter.getInput(),
                        RexUtil.composeConjunction(rex, List.of(filter.getCondition(), further)))
                    : node));
  }

  /** Returns the rows that have settled and that the table lacks. */
  String selectSettled(boolean isFirst) {
    String settled =
        "%s < %s"
            .formatted(
                time(),
                window(
                    "(now() AT TIME ZONE 'UTC') - "
                        + SqlText.interval(requireNonNull(source.settlesMillis()))));
    return select(isFirst ? settled : settled + " AND " + afterStored());
  }

  /**
   * Returns the condition on the rows after the table's last window. Its end keeps an index in use.
   */
  String afterStored() {
    return "%s BETWEEN (SELECT coalesce(max(%s) + %s, '-infinity') FROM %s) AND 'infinity'"
        .formatted(time(), RollUp.WINDOW, width(), SqlText.own(stored()));
  }

  double rows() {
    return rollUp.rowsPerWindow() * DatabaseCosts.historyMillis(source) / widthMillis();
  }

  /** Says in one line what it holds. */
  String summary() {
    List<String> columns = rollUp.columns();
    int keys = rollUp.keys().size();
    return "%s for each %s of %s%s%s"
        .formatted(
            rollUp.states().isEmpty() ? "a row" : String.join(", ", Util.skip(columns, 1 + keys)),
            Durations.format(widthMillis()),
            base().name(),
            keys == 0 ? "" : ", by " + String.join(", ", columns.subList(1, 1 + keys)),
            rollUp.conditions().isEmpty() ? "" : ", of some of its rows");
  }

  String heading() {
    return SqlText.comment("Holds " + summary() + ".")
        + "\n"
        + SqlText.comment("Serves " + String.join(", ", queries) + ".");
  }
}
