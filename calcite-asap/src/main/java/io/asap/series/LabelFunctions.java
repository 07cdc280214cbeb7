package io.asap.series;

import static java.util.Objects.requireNonNull;

import io.asap.function.JavaFunction;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.calcite.sql.type.ReturnTypes;
import org.jspecify.annotations.Nullable;

/** The functions over a label set that the optimizer reasons about. */
public final class LabelFunctions {
  /**
   * {@code LABEL_MATCHES(labels, name, operator, text)}: a PromQL matcher, whose operator is one of
   * {@code = != =~ !~}. A missing label matches as the empty string.
   */
  public static final JavaFunction MATCHES =
      new JavaFunction("LABEL_MATCHES", ReturnTypes.BOOLEAN_NOT_NULL, LabelFunctions::matcher);

  /** {@code KEEP_LABELS(labels, name...)}: only the named labels. */
  public static final JavaFunction KEEP =
      new JavaFunction("KEEP_LABELS", ReturnTypes.ARG0, literals -> projection(literals, true));

  /** {@code DROP_LABELS(labels, name...)}: all but the named labels. */
  public static final JavaFunction DROP =
      new JavaFunction("DROP_LABELS", ReturnTypes.ARG0, literals -> projection(literals, false));

  private LabelFunctions() {}

  private static JavaFunction.Body matcher(List<@Nullable Object> literals) {
    String name = (String) requireNonNull(literals.get(1));
    String operator = (String) requireNonNull(literals.get(2));
    String text = (String) requireNonNull(literals.get(3));
    Predicate<Labels> matcher = new LabelMatcher(name, operator, text).compile();
    return arguments -> matcher.test(labels(arguments));
  }

  private static JavaFunction.Body projection(List<@Nullable Object> literals, boolean keep) {
    Set<@Nullable Object> names = new HashSet<>(literals.subList(1, literals.size()));
    return arguments -> labels(arguments).retain(name -> names.contains(name) == keep);
  }

  private static Labels labels(@Nullable Object[] arguments) {
    return (Labels) requireNonNull(arguments[0]);
  }
}
