package io.asap.engine;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import io.asap.accuracy.Target;
import io.asap.data.TextAsNumber;
import io.asap.database.Databases;
import io.asap.load.DeclaredQuery;
import io.asap.promql.PromqlFrontend;
import io.asap.promql.PromqlOptions;
import io.asap.sql.LoweredSql;
import io.asap.sql.SqlFrontend;
import io.asap.workload.InputException;
import io.asap.workload.Query;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.schema.SchemaPlus;

/** Hands each query to the front end of its language. */
final class FrontEnds {
  private final PromqlFrontend promql;
  private final SqlFrontend sql;

  FrontEnds(SchemaPlus schema, Databases databases, PromqlOptions options) {
    this.promql = new PromqlFrontend(options);
    this.sql = new SqlFrontend(schema, databases::bindQuery);
  }

  /** Returns a query's algebra unless it is refused or skipped, and reports which. */
  Optional<Query> lower(DeclaredQuery declared, Consumer<QueryStatus> statuses) {
    Optional<Query> query = Optional.empty();
    QueryStatus.Outcome outcome = QueryStatus.Outcome.SKIPPED;
    String reason = Objects.requireNonNullElse(declared.provenance().objection(), "not a query");
    if (declared.language() != DeclaredQuery.Language.OTHER) {
      try {
        query = Optional.of(lower(declared));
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

  private Query lower(DeclaredQuery declared) {
    String objection = declared.provenance().objection();
    if (objection != null) {
      throw new InputException(objection);
    }
    if (declared.language() == DeclaredQuery.Language.PROMQL) {
      return query(
          declared,
          promql.lower(declared.text()),
          declared.target(Optional.empty(), Optional.empty()));
    }
    LoweredSql lowered = sql.lower(declared.text());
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
    return new Query(declared.name(), declared.text(), rel, declared.schedule(), target, varying);
  }
}
