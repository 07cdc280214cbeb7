package io.asap.contract;

import io.asap.accuracy.Claim;
import io.asap.accuracy.ErrorMetric;
import io.asap.accuracy.UpperBounds;
import io.asap.function.Statistic;
import io.asap.rel.PartitionedSort;
import io.asap.rel.Subquery;
import io.asap.rel.UniqueCheck;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ReflectUtil;
import org.apache.calcite.util.ReflectiveVisitor;

/**
 * The error contracts of operators. Each pins the columns that the operator compares, and says how
 * its outputs follow from its inputs. The most specific method takes an operator.
 */
public final class OperatorContracts implements ReflectiveVisitor {
  private static final Outputs EXACT = (column, metric) -> List.of();

  private final ReflectUtil.MethodDispatcher<Outputs> dispatcher =
      ReflectUtil.createMethodDispatcher(
          Outputs.class, this, "follow", RelNode.class, ErrorPropagation.class);

  /** Gives the terms that bound an output column's error; none if it is exact. */
  public interface Outputs {
    List<ProvenTerm> terms(int column, ErrorMetric metric);
  }

  OperatorContracts() {}

  Outputs of(RelNode rel, ErrorPropagation flow) {
    return dispatcher.invoke(rel, flow);
  }

  public Outputs follow(RelNode rel, ErrorPropagation flow) {
    return EXACT;
  }

  public Outputs follow(Project project, ErrorPropagation flow) {
    return (column, metric) ->
        new ArithmeticContracts(flow, metric).terms(project.getProjects().get(column));
  }

  public Outputs follow(Filter filter, ErrorPropagation flow) {
    flow.pin(filter.getCondition());
    return flow::copy;
  }

  public Outputs follow(Join join, ErrorPropagation flow) {
    flow.pin(join.getCondition());
    return flow::copy;
  }

  public Outputs follow(Sort sort, ErrorPropagation flow) {
    flow.sortBy(sort.getCollation());
    return flow::copy;
  }

  public Outputs follow(PartitionedSort sort, ErrorPropagation flow) {
    sort.partition().forEach(flow::pin);
    flow.sortBy(sort.order());
    flow.pin(sort.limit());
    return flow::copy;
  }

  public Outputs follow(UniqueCheck check, ErrorPropagation flow) {
    check.keys().forEach(flow::pin);
    return flow::copy;
  }

  public Outputs follow(Union union, ErrorPropagation flow) {
    return union.all ? flow::copyAll : EXACT;
  }

  public Outputs follow(Subquery subquery, ErrorPropagation flow) {
    int time = subquery.getInput().getRowType().getFieldCount();
    return (column, metric) -> column == time ? List.of() : flow.copy(column, metric);
  }

  public Outputs follow(Aggregate aggregate, ErrorPropagation flow) {
    aggregate.getGroupSet().forEach(flow::pin);
    int keys = aggregate.getGroupCount();
    return (column, metric) ->
        column < keys
            ? List.of()
            : measure(aggregate, aggregate.getAggCallList().get(column - keys), metric, flow);
  }

  private static List<ProvenTerm> measure(
      Aggregate aggregate, AggregateCall call, ErrorMetric metric, ErrorPropagation flow) {
    Statistic statistic = Statistic.of(call).orElse(null);
    boolean picks = statistic == Statistic.Plain.MIN || statistic == Statistic.Plain.MAX;
    // An average in an exact type is rounded, and so is any sum of REALs.
    boolean adds =
        ScalarFacts.isDouble(call.getType())
            ? statistic == Statistic.Plain.SUM || statistic == Statistic.Plain.AVG
            : statistic == Statistic.Plain.SUM && SqlTypeUtil.isExactNumeric(call.getType());
    if ((picks || adds) && metric.boundsValue() && Aggregate.isSimple(aggregate)) {
      int argument = call.getArgList().get(0);
      List<ProvenTerm> links = flow.copy(argument, metric);
      if (links.isEmpty()) {
        return links;
      }
      Claim<Double> count = flow.inputFacts().rowsPer(aggregate.getGroupSet());
      if (adds && metric == ErrorMetric.RELATIVE) {
        links =
            flow.scale(
                links, new Claim<>(1.0, flow.inputFacts().column(argument).range().oneSigned()));
      } else if (statistic == Statistic.Plain.SUM) {
        links = flow.scale(links, UpperBounds.finite(count, "the number of values in a sum"));
      }
      Claim<Double> values = flow.accepts(count.basis()) ? count : UpperBounds.NONE;
      return links.stream().map(link -> link.over(values)).toList();
    }
    call.getArgList().forEach(flow::pin);
    call.getCollation().getKeys().forEach(flow::pin);
    if (call.hasFilter()) {
      flow.pin(call.filterArg);
    }
    return List.of();
  }
}
