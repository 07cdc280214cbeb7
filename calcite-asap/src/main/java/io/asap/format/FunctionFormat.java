package io.asap.format;

import com.google.common.collect.ImmutableMap;
import io.asap.function.JavaFunction;
import io.asap.function.Statistic;
import io.asap.function.StatisticFunction;
import io.asap.function.TimeBuckets;
import io.asap.series.CalendarFunctions;
import io.asap.series.FloatComparisons;
import io.asap.series.FloatFunctions;
import io.asap.series.HistogramFunctions;
import io.asap.series.LabelFunctions;
import io.asap.series.RankFunctions;
import io.asap.series.RelabelFunctions;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlInternalOperators;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;

/**
 * Names the operators of expressions. One of Calcite's goes by the name of its constant, since
 * several share a name in SQL. Any other goes by its own.
 */
final class FunctionFormat {
  private static final List<Class<?>> CALCITE =
      List.of(SqlStdOperatorTable.class, SqlInternalOperators.class, SqlLibraryOperators.class);
  private static final List<Class<?>> OWN =
      List.of(
          CalendarFunctions.class,
          FloatComparisons.class,
          FloatFunctions.class,
          HistogramFunctions.class,
          LabelFunctions.class,
          JavaFunction.class,
          RankFunctions.class,
          RelabelFunctions.class,
          TimeBuckets.class);

  private static final ImmutableMap<String, SqlOperator> BY_NAME = list();

  /** Of constants that are equal, the first names them all. */
  private static final ImmutableMap<SqlOperator, String> NAMES =
      BY_NAME.entrySet().stream()
          .collect(
              ImmutableMap.toImmutableMap(
                  Map.Entry::getValue, Map.Entry::getKey, (first, second) -> first));

  private FunctionFormat() {}

  private static ImmutableMap<String, SqlOperator> list() {
    Map<String, SqlOperator> operators = new LinkedHashMap<>();
    for (Class<?> holder : OWN) {
      constants(holder).values().stream()
          .flatMap(
              constant ->
                  constant instanceof Map<?, ?> map ? map.values().stream() : Stream.of(constant))
          .filter(JavaFunction.class::isInstance)
          .map(JavaFunction.class::cast)
          .forEach(function -> operators.put(function.getName(), function));
    }
    for (Class<?> holder : CALCITE) {
      constants(holder)
          .forEach(
              (name, constant) -> {
                if (constant instanceof SqlOperator operator) {
                  operators.putIfAbsent(name, operator);
                }
              });
    }
    return ImmutableMap.copyOf(operators);
  }

  private static Map<String, Object> constants(Class<?> holder) {
    Map<String, Object> constants = new TreeMap<>();
    for (Field field : holder.getFields()) {
      try {
        if (Modifier.isStatic(field.getModifiers())) {
          constants.put(field.getName(), field.get(null));
        }
      } catch (IllegalAccessException e) {
        throw new LinkageError(field + " is public", e);
      }
    }
    return constants;
  }

  static Object write(SqlOperator operator) {
    return operator instanceof StatisticFunction function
        ? function.statistic()
        : NAMES.getOrDefault(operator, operator.getName());
  }

  static SqlOperator read(JsonPart json) {
    if (json.node().isObject()) {
      return new StatisticFunction(json.as(Statistic.class));
    }
    String name = json.as(String.class);
    return Optional.ofNullable(BY_NAME.get(name))
        .or(() -> vocabularies().flatMap(words -> words.function(name).stream()).findFirst())
        .orElseThrow(() -> new IllegalArgumentException("the function " + name + " is unknown"));
  }

  static Stream<Vocabulary> vocabularies() {
    return ServiceLoader.load(Vocabulary.class, Vocabulary.class.getClassLoader()).stream()
        .map(ServiceLoader.Provider::get);
  }
}
