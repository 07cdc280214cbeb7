package io.asap.engine;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import io.asap.accuracy.Target;
import io.asap.data.TextAsNumber;
import io.asap.database.Databases;
import io.asap.input.Names;
import io.asap.load.DeclaredQuery;
import io.asap.normalize.Normalizer;
import io.asap.promql.PromqlFrontend;
import io.asap.promql.PromqlOptions;
import io.asap.sql.Dialect;
import io.asap.sql.LoweredSql;
import io.asap.sql.SqlFrontend;
import io.asap.sql.SqlInspection;
import io.asap.workload.EventTable;
import io.asap.workload.InputException;
import io.asap.workload.Query;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Pair;

/** Hands each query to the front end of its language. */
final class FrontEnds {
  private final PromqlFrontend promql;
  private final Function<Dialect, SqlFrontend> sql;

  FrontEnds(SchemaPlus schema, Databases databases, PromqlOptions options) {
    this.promql = new PromqlFrontend(options);
    this.sql = dialect -> new SqlFrontend(schema, dialect, databases::bindQuery);
  }

  /**
   * Returns the algebra of the queries that are neither refused nor skipped, and reports on each.
   */
  List<Query> lower(List<DeclaredQuery> all, Consumer<QueryStatus> statuses) {
    List<Supplier<RelNode>> algebra = all.parallelStream().map(this::lowerPromql).toList();
    List<Query> queries = new ArrayList<>();
    Pair.forEach(all, algebra, (query, rel) -> lower(query, rel, statuses).ifPresent(queries::add));
    return queries;
  }

  /** PromQL needs no schema, and so is lowered on all cores. A fault waits for its query's turn. */
  private Supplier<RelNode> lowerPromql(DeclaredQuery declared) {
    Supplier<RelNode> rel = () -> promql.lower(declared.text());
    try {
      return declared.language() == DeclaredQuery.Language.PROMQL
          ? Suppliers.ofInstance(rel.get())
          : rel;
    } catch (InputException e) {
      return rel;
    }
  }

  private Optional<Query> lower(
      DeclaredQuery declared, Supplier<RelNode> ofPromql, Consumer<QueryStatus> statuses) {
    Optional<Query> query = Optional.empty();
    QueryStatus.Outcome outcome = QueryStatus.Outcome.SKIPPED;
    String reason = Objects.requireNonNullElse(declared.provenance().objection(), "not a query");
    if (declared.language() != DeclaredQuery.Language.OTHER) {
      try {
        query = Optional.of(lower(declared, ofPromql));
        outcome = QueryStatus.Outcome.PLANNED;
        reason = "";
      } catch (InputException e) {
        if (!declared.imported()) {
          throw e.at(declared.place() + ": query '" + declared.name() + "'");
        }
        outcome = QueryStatus.Outcome.REFUSED;
        reason = requireNonNull(e.getMessage());
      }
    }
    statuses.accept(
        new QueryStatus(declared.name(), declared.text(), declared.place(), outcome, reason));
    return query;
  }

  private Query lower(DeclaredQuery declared, Supplier<RelNode> ofPromql) {
    String objection = declared.provenance().objection();
    if (objection != null) {
      throw new InputException(objection);
    }
    if (declared.language() == DeclaredQuery.Language.PROMQL) {
      return query(declared, ofPromql.get(), declared.target(Optional.empty(), Optional.empty()));
    }
    LoweredSql lowered = sql.apply(declared.dialect()).lower(declared.text());
    new TextAsNumber(lowered.rel()).check();
    return query(
        declared,
        PromqlTable.expand(lowered.rel()),
        declared.target(lowered.hint(), lowered.impliedTarget()));
  }

  private static Query query(DeclaredQuery declared, RelNode rel, Target target) {
    Set<RexNode> varying =
        FilteredScan.in(rel)
            .flatMap(selector -> selector.matchersOf(declared.provenance().variableLabels()))
            .collect(toImmutableSet());
    return new Query(
        declared.name(),
        declared.text(),
        rel,
        declared.schedule(),
        target,
        declared.language() == DeclaredQuery.Language.SQL
            ? onColumns(rel, declared.provenance().variableLabels())
            : varying);
  }

  /** Returns the conditions on event tables that read one of some columns, other than the time. */
  private static Set<RexNode> onColumns(RelNode query, Set<String> columns) {
    Set<RexNode> found = new HashSet<>();
    for (RelNode node :
        columns.isEmpty()
            ? List.<RelNode>of()
            : SqlInspection.nodes(Normalizer.canonical(query)).toList()) {
      if (node instanceof Filter filter
          && filter.getInput() instanceof TableScan scan
          && EventTable.of(scan).isPresent()) {
        List<String> names = scan.getRowType().getFieldNames();
        for (RexNode conjunct : RelOptUtil.conjunctions(filter.getCondition())) {
          ImmutableBitSet read = RelOptUtil.InputFinder.bits(conjunct);
          if (!read.get(EventTable.of(scan).orElseThrow().timeColumn())
              && read.anyMatch(column -> Names.find(names.get(column), columns).isPresent())) {
            found.add(conjunct);
          }
        }
      }
    }
    return found;
  }
}
