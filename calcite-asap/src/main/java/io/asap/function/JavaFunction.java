package io.asap.function;

import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlReturnTypeInference;
import org.apache.calcite.sql.type.SqlTypeTransforms;
import org.jspecify.annotations.Nullable;

/**
 * A deterministic scalar function whose body the runtime calls directly, with no code generation.
 * Values are in Calcite's internal form.
 */
public final class JavaFunction extends SqlFunction {
  /** The code of one call. It sees NULL arguments, and must not keep the array. */
  @FunctionalInterface
  public interface Body {
    @Nullable Object apply(@Nullable Object[] arguments);
  }

  /** A body over one double, which can also run over a whole column. NULL gives NULL. */
  public record OfDouble(DoubleUnaryOperator operator) implements Body {
    @Override
    public @Nullable Object apply(@Nullable Object[] arguments) {
      return arguments[0] instanceof Number x ? operator.applyAsDouble(x.doubleValue()) : null;
    }
  }

  /** A body over two doubles. NULL gives NULL. */
  public record OfDoubles(DoubleBinaryOperator operator) implements Body {
    @Override
    public @Nullable Object apply(@Nullable Object[] arguments) {
      return arguments[0] instanceof Number a && arguments[1] instanceof Number b
          ? operator.applyAsDouble(a.doubleValue(), b.doubleValue())
          : null;
    }
  }

  /** A body that compares two doubles. NULL gives false. */
  public interface Relation extends Body {
    boolean holds(double a, double b);

    @Override
    default Object apply(@Nullable Object[] arguments) {
      return arguments[0] instanceof Number a
          && arguments[1] instanceof Number b
          && holds(a.doubleValue(), b.doubleValue());
    }
  }

  /** Prepares a call once, such as by compiling its regular expression. */
  @FunctionalInterface
  public interface Binder {
    /** Returns the body, given per operand its value if it is a literal and null if not. */
    Body bind(List<@Nullable Object> literals);
  }

  /** Passes on its first operand. The second makes the call unlike any other. */
  public static final JavaFunction UNSHARED =
      new JavaFunction("UNSHARED", ReturnTypes.ARG0, literals -> arguments -> arguments[0]);

  private final Binder binder;

  /** Creates a function. Its name is its identity. */
  public JavaFunction(String name, SqlReturnTypeInference returnType, Binder binder) {
    this(name, SqlKind.OTHER_FUNCTION, returnType, binder);
  }

  /** Creates a function that means what an operator of some kind does, wherever it has a result. */
  public JavaFunction(String name, SqlKind kind, SqlReturnTypeInference returnType, Binder binder) {
    super(
        name,
        kind,
        returnType,
        null,
        OperandTypes.VARIADIC,
        SqlFunctionCategory.USER_DEFINED_FUNCTION);
    this.binder = binder;
  }

  /** Creates a function that is NULL if any argument is, and whose body sees no NULL. */
  public static JavaFunction strict(
      String name, SqlReturnTypeInference returnType, Function<Object[], @Nullable Object> body) {
    return new JavaFunction(
        name,
        returnType.andThen(SqlTypeTransforms.TO_NULLABLE),
        literals ->
            arguments -> Arrays.asList(arguments).contains(null) ? null : body.apply(arguments));
  }

  public Body bind(List<@Nullable Object> literals) {
    return binder.bind(literals);
  }
}
