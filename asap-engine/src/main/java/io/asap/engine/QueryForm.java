package io.asap.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.asap.function.Statistic;
import io.asap.rel.Operators;
import io.asap.rel.PartitionedSort;
import io.asap.rel.Subquery;
import io.asap.rel.TimeRange;
import io.asap.rel.UniqueCheck;
import io.asap.series.LabelMatcher;
import io.asap.series.RelabelFunctions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * The structure of a query, by which it is recognised with no planning.
 *
 * @param structure equal for queries that differ only in the operators and texts of their matchers
 * @param outline equal also if they differ in ranges, offsets and numbers, as the requests of one
 *     panel do when its time range changes
 * @param matchers in the same order for queries of one outline
 */
record QueryForm(HashCode structure, HashCode outline, List<LabelMatcher> matchers) {
  /** Returns the form of each operator of a query. */
  static Map<RelNode, QueryForm> ofAll(RelNode query) {
    Map<RelNode, QueryForm> forms = new HashMap<>();
    of(query, forms);
    return forms;
  }

  static QueryForm of(RelNode query) {
    return of(query, new HashMap<>());
  }

  private static QueryForm of(RelNode rel, Map<RelNode, QueryForm> forms) {
    QueryForm form = forms.get(rel);
    if (form == null) {
      Writer writer = new Writer();
      List<QueryForm> inputs = new ArrayList<>();
      for (RelNode input : rel.getInputs()) {
        inputs.add(of(input, forms));
        writer.matchers.addAll(inputs.get(inputs.size() - 1).matchers);
      }
      writer.operator(rel);
      Hasher structure =
          Hashing.murmur3_128().newHasher().putBytes(writer.structure.toString().getBytes(UTF_8));
      Hasher outline =
          Hashing.murmur3_128().newHasher().putBytes(writer.outline.toString().getBytes(UTF_8));
      for (QueryForm input : inputs) {
        structure.putBytes(input.structure.asBytes());
        outline.putBytes(input.outline.asBytes());
      }
      // Whether series can repeat, and so are checked, depends on the operators of the matchers.
      form =
          new QueryForm(
              structure.hash(),
              rel instanceof UniqueCheck ? inputs.get(0).outline : outline.hash(),
              writer.matchers);
      forms.put(rel, form);
    }
    return form;
  }

  /**
   * Returns which of this form's matchers another of its outline replaces, and by what; or nothing
   * if it replaces one that is no parameter.
   *
   * @param uniform whether equal matchers must have equal replacements
   */
  Optional<Map<LabelMatcher, LabelMatcher>> bindingTo(
      QueryForm request, Set<LabelMatcher> parameters, boolean uniform) {
    Map<LabelMatcher, LabelMatcher> binding = new HashMap<>();
    for (int i = 0; i < matchers.size(); i++) {
      LabelMatcher own = matchers.get(i);
      LabelMatcher asked = request.matchers.get(i);
      LabelMatcher earlier = binding.put(own, asked);
      if ((!own.equals(asked) && !parameters.contains(own))
          || (uniform && earlier != null && !earlier.equals(asked))) {
        return Optional.empty();
      }
    }
    binding.entrySet().removeIf(entry -> entry.getKey().equals(entry.getValue()));
    return Optional.of(binding);
  }

  /** Writes the terms of one operator, less its inputs. */
  private static final class Writer {
    final StringBuilder structure = new StringBuilder();
    final StringBuilder outline = new StringBuilder();
    final List<LabelMatcher> matchers = new ArrayList<>();

    void both(Object term) {
      detail(term);
      outline.append(term).append(',');
    }

    void detail(Object term) {
      structure.append(term).append(',');
    }

    void operator(RelNode rel) {
      both(rel.getClass().getName());
      if (rel instanceof Filter filter) {
        expression(filter.getCondition());
      } else if (rel instanceof Project project) {
        project.getProjects().forEach(this::expression);
      } else if (rel instanceof Join join) {
        both(join.getJoinType());
        expression(join.getCondition());
      } else if (rel instanceof Aggregate aggregate) {
        both(aggregate.getGroupSets());
        for (AggregateCall call : aggregate.getAggCallList()) {
          both(
              Statistic.of(call).orElse(null) instanceof Statistic.Change change
                  ? change.kind()
                  : call);
          detail(call);
          detail(call.getType().getFullTypeString());
        }
      } else if (rel instanceof TimeRange range) {
        detail(range.timeColumn());
        detail(range.slice());
      } else if (rel instanceof TableScan scan) {
        both(scan.getTable().getQualifiedName());
      } else if (rel instanceof Subquery || rel instanceof PartitionedSort) {
        detail(Operators.describe(rel));
      } else {
        both(Operators.describe(rel));
        both(rel.getRowType().getFullTypeString());
      }
    }

    void expression(RexNode node) {
      Optional<LabelMatcher> matcher = LabelMatcher.of(node);
      if (matcher.isPresent()) {
        matchers.add(matcher.get());
        both("matcher");
        both(matcher.get().name());
        expression(((RexCall) node).getOperands().get(0));
      } else if (node instanceof RexCall call
          && call.getClass() == RexCall.class
          && !call.getOperator().equals(RelabelFunctions.CONSTANT)) {
        both(call.getOperator().getName());
        both(call.getType().getFullTypeString());
        call.getOperands().forEach(this::expression);
        both(')');
      } else if (node instanceof RexCall || SqlTypeUtil.isApproximateNumeric(node.getType())) {
        both(node.getKind());
        detail(node);
        detail(node.getType().getFullTypeString());
      } else {
        both(node);
        both(node.getType().getFullTypeString());
      }
    }
  }
}
