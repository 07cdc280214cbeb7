package io.asap.export.sql;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.asap.coverage.Expressions;
import io.asap.database.Databases;
import io.asap.load.DeclaredQuery;
import io.asap.load.QuerySite;
import io.asap.normalize.Rewrites;
import io.asap.sql.LoweredSql;
import io.asap.sql.SqlFrontend;
import io.asap.sql.SqlInspection;
import io.asap.sql.postgresql.SqlTemplate;
import io.asap.workload.InputException;
import io.asap.workload.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.util.Pair;
import org.jspecify.annotations.Nullable;

/** One of the user's statements, in the forms that an export plans, rewrites and checks. */
final class ExportedStatement {
  /** ASAP's literals have milliseconds, and a database's times have more. */
  private static final Pattern TOO_FINE =
      Pattern.compile(
          "(?i):\\d\\d\\.\\d{3}0*[1-9]|microsec|\\d\\s*us\\b|\\.\\d{3}0*[1-9]\\d*\\s*s");

  /** A result's type is restored only among these, which a cast leaves as they are. */
  private static final Pattern PLAIN_TYPE =
      Pattern.compile(
          "(?i)int[248]|float[48]?|numeric|timestamp(tz| with time zone)?|date|text|varchar|(big|huge)int|integer|double");

  private final SqlEngine engine;
  private final UserDatabase database;
  private final DeclaredQuery declared;
  private final SchemaPlus schema;
  private final Databases databases;
  private final @Nullable PanelSql panel;
  private final Query query;
  private final RelNode relational;
  private List<UserDatabase.ResultColumn> columns = List.of();
  private boolean runsAsWritten = true;

  /** The algebra of a text for the planner, and as it was before its time ranges were taken out. */
  private record Lowered(LoweredSql planned, RelNode relational) {}

  /**
   * Reads a statement.
   *
   * @throws InputException if it must be left alone
   */
  ExportedStatement(
      SqlEngine engine,
      UserDatabase database,
      DeclaredQuery declared,
      SchemaPlus schema,
      Databases databases) {
    this.engine = engine;
    this.database = database;
    this.declared = declared;
    this.schema = schema;
    this.databases = databases;
    if (declared.provenance().objection() != null) {
      throw new InputException(declared.provenance().objection());
    } else if (TOO_FINE.matcher(declared.text()).find()) {
      throw new InputException("it has a time finer than a millisecond");
    } else if (engine == SqlEngine.DUCKDB) {
      DuckDbSpelling.check(declared.text());
    }
    panel = site().map(site -> new PanelSql(site.expression().text(), site.fill())).orElse(null);
    Lowered usual =
        lower(panel == null ? declared.text() : panel.usual(), UnaryOperator.identity());
    try {
      columns = database.columnsOf(declared.text());
    } catch (InputException refused) {
      runsAsWritten = false;
    }
    relational =
        panel == null ? usual.relational : lower(panel.template(), panel::printable).relational;
    query =
        new Query(
            declared.name(),
            declared.text(),
            usual.planned.rel(),
            declared.schedule().withAnyTime(true),
            declared.target(usual.planned.hint(), usual.planned.impliedTarget()),
            SqlInspection.nodes(usual.relational)
                .flatMap(
                    node ->
                        node instanceof Filter filter
                            ? RelOptUtil.conjunctions(filter.getCondition()).stream()
                            : Stream.empty())
                .filter(PanelSql::varies)
                .collect(toImmutableSet()));
  }

  /**
   * The database runs it, so it is read as PostgreSQL would, whichever dialect it was declared in.
   */
  private Lowered lower(String text, UnaryOperator<RelNode> placeholders) {
    AtomicReference<RelNode> bound = new AtomicReference<>();
    LoweredSql planned =
        SqlFrontend.forDatabase(
                schema,
                rel -> {
                  database.locate(rel);
                  bound.set(database.bind(placeholders.apply(databases.beforePushDown(rel))));
                  return StandIns.forPlanner(requireNonNull(bound.get()));
                })
            .lower(text);
    return new Lowered(planned, requireNonNull(bound.get()));
  }

  Optional<QuerySite.InPanel> site() {
    return declared.provenance().site() instanceof QuerySite.InPanel site
        ? Optional.of(site)
        : Optional.empty();
  }

  Query query() {
    return query;
  }

  RelNode relational() {
    return relational;
  }

  /**
   * Returns the statement as the database takes it: its own text, or else the same in standard SQL.
   */
  String original() {
    return runsAsWritten ? declared.text() : exact();
  }

  /**
   * Returns a statement for the true answer, which a database's own approximate functions do not
   * give.
   */
  String reference() {
    return SqlInspection.impliedTarget(relational).isPresent() ? exact() : original();
  }

  private String exact() {
    try {
      String text = usualView(print(typed(relational, List.of())));
      database.columnsOf(text);
      return text;
    } catch (InputException cannotBeWritten) {
      return declared.text();
    }
  }

  /**
   * Returns the text of a rewritten form, with the original's column names and types and a panel's
   * macros.
   *
   * @param inline replaces the roll-ups, which do not exist yet, by their definitions
   * @throws InputException if the database would not take it
   */
  String text(RelNode rewritten, UnaryOperator<RelNode> inline) {
    List<UserDatabase.ResultColumn> own =
        database.columnsOf(usualView(print(inline.apply(rewritten))));
    RelNode typed = typed(rewritten, own);
    List<String> names = Lists.transform(columns, UserDatabase.ResultColumn::name);
    if (Set.copyOf(names).size() == names.size()) {
      return print(typed);
    }
    // In algebra, no two columns have one name.
    StringJoiner select = new StringJoiner(", ", "SELECT ", "\nFROM (\n");
    Pair.forEach(
        typed.getRowType().getFieldNames(),
        names,
        (unique, name) -> select.add(SqlText.name(unique) + " AS " + SqlText.name(name)));
    return select + SqlText.indent(print(typed), 2) + ") AS answer";
  }

  /** Returns a text as the default view of its dashboard asks it. */
  String usualView(String text) {
    return site().map(site -> site.fill().apply(text)).orElse(text);
  }

  private String print(RelNode rel) {
    String printed = SqlPrinter.print(engine, rel);
    return panel == null ? printed : panel.restore(printed);
  }

  private RelNode typed(RelNode rel, List<UserDatabase.ResultColumn> own) {
    if (rel instanceof Sort sort) {
      return sort.copy(sort.getTraitSet(), List.of(typed(sort.getInput(), own)));
    }
    List<String> names = new ArrayList<>(query.rel().getRowType().getFieldNames());
    List<RexNode> values = new ArrayList<>(Expressions.columnsOf(rel));
    for (int i = 0; i < columns.size(); i++) {
      names.set(i, columns.get(i).name());
      String type = columns.get(i).type();
      if (!own.isEmpty() && !own.get(i).type().equals(type)) {
        if (!PLAIN_TYPE.matcher(type).matches()) {
          throw new InputException(
              "its column '%s' would have the type %s instead of %s"
                  .formatted(names.get(i), own.get(i).type(), type));
        }
        values.set(
            i,
            rel.getCluster()
                .getRexBuilder()
                .makeCall(
                    values.get(i).getType(),
                    new SqlTemplate("#0::" + type),
                    List.of(values.get(i))));
      }
    }
    return Rewrites.BUILDERS
        .create(rel.getCluster(), null)
        .push(rel)
        .project(values, names, true)
        .build();
  }
}
