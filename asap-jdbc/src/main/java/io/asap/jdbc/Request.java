package io.asap.jdbc;

import static java.util.Objects.requireNonNull;

import io.asap.engine.PromqlTable;
import io.asap.normalize.Rewrites;
import io.asap.plan.TableRead;
import io.asap.rel.TimeRange;
import io.asap.sql.SqlInspection;
import io.asap.time.Span;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;

/**
 * A planned part with the time and the parameters of one execution.
 *
 * @param open the part as SQL means it: a window without an end includes later rows
 * @param closed the part as a recurring query means it: such a window ends now
 */
record Request(long now, Form open, Form closed) {
  /**
   * Algebra, and the time at which to evaluate it.
   *
   * @param digest is equal for equal algebra
   */
  record Form(RelNode rel, String digest, long time, Set<TableRead> reads) {}

  /** Returns the request at each time, for algebra whose time parameters are filled in. */
  static LongFunction<Request> of(RelNode bound) {
    LongFunction<Form> open = form(Rewrites.planned(bound, Rewrites.Horizon.UNBOUNDED));
    LongFunction<Form> closed = form(Rewrites.planned(bound, Rewrites.Horizon.EVALUATION_TIME));
    return now -> new Request(now, open.apply(now), closed.apply(now));
  }

  /**
   * Fixed ranges become ranges that end at the evaluation time, and that time their end. They are
   * then the same from one refresh of a dashboard to the next, and the same as a recurring query's.
   */
  private static LongFunction<Form> form(RelNode rel) {
    Optional<Long> end = fixedEnd(rel);
    RelNode moving =
        end.map(time -> Rewrites.bottomUp(rel, node -> relativeTo(time, node))).orElse(rel);
    RelNode expanded = PromqlTable.expand(moving);
    // Two statements' inputs from other parts may have the same names.
    String digest =
        RelOptUtil.toString(moving)
            + SqlInspection.nodes(moving)
                .filter(node -> node.getInputs().isEmpty())
                .map(leaf -> leaf.getRowType().getFullTypeString())
                .toList();
    return now -> {
      long time = end.orElse(now);
      return new Form(expanded, digest, time, TableRead.of(expanded, time, time));
    };
  }

  private static Optional<Long> fixedEnd(RelNode rel) {
    List<RelNode> nodes = SqlInspection.nodes(rel).toList();
    if (nodes.stream()
        .anyMatch(node -> PromqlTable.isScan(node) || SqlInspection.readsClock(node))) {
      return Optional.empty();
    }
    return nodes.stream()
        .flatMap(
            node ->
                node instanceof TimeRange range
                    ? Stream.ofNullable(range.slice().span().at())
                    : Stream.empty())
        .max(Comparator.naturalOrder());
  }

  private static RelNode relativeTo(long time, RelNode node) {
    if (!(node instanceof TimeRange range)) {
      return node;
    }
    Span span = range.slice().span();
    long shift = requireNonNull(span.at()) - time;
    return TimeRange.create(
        range.getInput(),
        range.timeColumn(),
        new Span(shifted(span.startMillis(), shift), shifted(span.endMillis(), shift), null));
  }

  private static long shifted(long bound, long shift) {
    return Math.abs(bound) == Span.FOREVER ? bound : bound + shift;
  }
}
