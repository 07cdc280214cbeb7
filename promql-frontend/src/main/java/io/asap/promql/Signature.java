package io.asap.promql;

import static io.asap.promql.ResultType.MATRIX;
import static io.asap.promql.ResultType.SCALAR;
import static io.asap.promql.ResultType.STRING;
import static io.asap.promql.ResultType.VECTOR;

import io.asap.series.CalendarFunctions;
import io.asap.series.FloatFunctions;
import java.util.List;

/**
 * The types that a function or an aggregation takes and gives.
 *
 * @param parameters the last one stands for every further argument too
 */
record Signature(ResultType result, List<ResultType> parameters, int fewest, int most) {
  /** Returns the signature for a name, or refuses the name with its reason. */
  static Signature of(String name, Position position) {
    if (FloatFunctions.UNARY.containsKey(name)) {
      return vector(VECTOR);
    }
    if (CalendarFunctions.FIELDS.containsKey(name)) {
      return new Signature(VECTOR, List.of(VECTOR), 0, 1);
    }
    return switch (name) {
      case "sum", "avg", "min", "max", "count", "group", "stddev", "stdvar" -> vector(VECTOR);
      case "topk", "bottomk", "quantile", "histogram_quantile" -> vector(SCALAR, VECTOR);
      case "count_values" -> vector(STRING, VECTOR);
      case "absent", "sort", "sort_desc", "timestamp" -> vector(VECTOR);
      case "rate",
          "irate",
          "increase",
          "delta",
          "idelta",
          "deriv",
          "changes",
          "resets",
          "sum_over_time",
          "avg_over_time",
          "min_over_time",
          "max_over_time",
          "count_over_time",
          "stddev_over_time",
          "stdvar_over_time",
          "first_over_time",
          "last_over_time",
          "present_over_time",
          "absent_over_time" ->
          vector(MATRIX);
      case "quantile_over_time" -> vector(SCALAR, MATRIX);
      case "predict_linear" -> vector(MATRIX, SCALAR);
      case "histogram_fraction" -> vector(SCALAR, SCALAR, VECTOR);
      case "clamp" -> vector(VECTOR, SCALAR, SCALAR);
      case "clamp_min", "clamp_max" -> vector(VECTOR, SCALAR);
      case "round" -> new Signature(VECTOR, List.of(VECTOR, SCALAR), 1, 2);
      case "label_replace" -> vector(VECTOR, STRING, STRING, STRING, STRING);
      case "label_join" -> new Signature(VECTOR, List.of(VECTOR, STRING), 3, Integer.MAX_VALUE);
      case "vector" -> vector(SCALAR);
      case "scalar" -> new Signature(SCALAR, List.of(VECTOR), 1, 1);
      case "time", "pi" -> new Signature(SCALAR, List.of(), 0, 0);
      case "histogram_avg",
          "histogram_count",
          "histogram_sum",
          "histogram_stddev",
          "histogram_stdvar" ->
          throw position.error(name + "() is not supported: it reads native histograms");
      case "limitk",
          "limit_ratio",
          "info",
          "sort_by_label",
          "sort_by_label_desc",
          "double_exponential_smoothing",
          "mad_over_time",
          "ts_of_first_over_time",
          "ts_of_last_over_time",
          "ts_of_min_over_time",
          "ts_of_max_over_time",
          "histogram_quantiles",
          "start",
          "end",
          "step",
          "range",
          "min_of",
          "max_of" ->
          throw position.flagged(name + "()", "promql-experimental-functions");
      case "holt_winters" ->
          throw position.error("holt_winters() is not supported: Prometheus 3 removed it");
      default -> throw position.error("unknown function " + Position.quote(name));
    };
  }

  private static Signature vector(ResultType... parameters) {
    return new Signature(VECTOR, List.of(parameters), parameters.length, parameters.length);
  }

  void check(String name, Position position, List<Expr> arguments) {
    if (arguments.size() < fewest || arguments.size() > most) {
      String count =
          fewest == most
              ? Integer.toString(most)
              : most == Integer.MAX_VALUE ? "at least " + fewest : fewest + " or " + most;
      throw position.error(
          "%s() takes %s argument%s, but has %s"
              .formatted(name, count, most == 1 ? "" : "s", arguments.size()));
    }
    for (int i = 0; i < arguments.size(); i++) {
      TypeChecks.expect(
          parameters.get(Math.min(i, parameters.size() - 1)), arguments.get(i), name + "()");
    }
  }
}
