package io.asap.engine;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ListMultimap;
import io.asap.accuracy.Target;
import io.asap.cost.CostConstants;
import io.asap.input.ServerAccess;
import io.asap.load.Settings;
import io.asap.promql.PromqlOptions;
import io.asap.workload.Deployment;
import java.util.function.UnaryOperator;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * What the caller sets for all files. It comes before a file's own defaults, and after what a query
 * says of itself. What is null is left to the files.
 *
 * @param variables values of dashboards' variables, by name
 * @param statisticsFrom a Prometheus on which to measure the metrics that are read
 * @param promql changes what the files say of the meaning of PromQL
 */
@API(status = API.Status.STABLE)
public record Defaults(
    @API(status = API.Status.INTERNAL) @Nullable Long everyMillis,
    @API(status = API.Status.INTERNAL) @Nullable Target accuracy,
    @API(status = API.Status.INTERNAL) Deployment.@Nullable Objective objective,
    @API(status = API.Status.INTERNAL) ListMultimap<String, String> variables,
    @API(status = API.Status.INTERNAL) @Nullable ServerAccess statisticsFrom,
    @API(status = API.Status.INTERNAL) CostConstants costs,
    @API(status = API.Status.INTERNAL) UnaryOperator<PromqlOptions> promql) {
  public static final Defaults NONE = new Defaults(null, null, null);

  @API(status = API.Status.INTERNAL)
  public Defaults {
    variables = ImmutableListMultimap.copyOf(variables);
  }

  @API(status = API.Status.INTERNAL)
  public Defaults(
      @Nullable Long everyMillis,
      @Nullable Target accuracy,
      Deployment.@Nullable Objective objective) {
    this(
        everyMillis,
        accuracy,
        objective,
        ImmutableListMultimap.of(),
        null,
        CostConstants.DEFAULT,
        UnaryOperator.identity());
  }

  @API(status = API.Status.INTERNAL)
  public Defaults withVariables(ListMultimap<String, String> variables) {
    return new Defaults(everyMillis, accuracy, objective, variables, statisticsFrom, costs, promql);
  }

  @API(status = API.Status.INTERNAL)
  public Defaults withStatisticsFrom(@Nullable ServerAccess server) {
    return new Defaults(everyMillis, accuracy, objective, variables, server, costs, promql);
  }

  @API(status = API.Status.INTERNAL)
  public Defaults withCosts(CostConstants costs) {
    return new Defaults(everyMillis, accuracy, objective, variables, statisticsFrom, costs, promql);
  }

  @API(status = API.Status.INTERNAL)
  public Defaults withPromql(UnaryOperator<PromqlOptions> promql) {
    return new Defaults(everyMillis, accuracy, objective, variables, statisticsFrom, costs, promql);
  }

  Settings settings() {
    return new Settings(everyMillis, null, null, null, null, accuracy, null);
  }
}
