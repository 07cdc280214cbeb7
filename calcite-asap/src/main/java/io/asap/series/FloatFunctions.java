package io.asap.series;

import com.google.common.collect.ImmutableMap;
import io.asap.function.JavaFunction;
import java.util.Locale;
import java.util.Map;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlReturnTypeInference;

/**
 * PromQL's arithmetic beyond {@code + - * /}. No argument is an error: the result is NaN or
 * infinite where Calcite's operators would throw. NULL gives NULL.
 */
public final class FloatFunctions {
  static final SqlReturnTypeInference DOUBLE = ReturnTypes.DOUBLE_NULLABLE;

  public static final JavaFunction MODULO = binary("MOD", (a, b) -> a % b);
  public static final JavaFunction POWER = binary("POWER", FloatFunctions::power);
  public static final JavaFunction ATAN2 = binary("ATAN2", Math::atan2);

  /** The smaller of two values. Negative infinity wins over NaN, and NaN over the rest. */
  public static final JavaFunction LEAST = binary("LEAST", FloatFunctions::least);

  /** The larger of two values. Infinity wins over NaN, and NaN over the rest. */
  public static final JavaFunction GREATEST = binary("GREATEST", (a, b) -> -least(-a, -b));

  /** {@code FLOAT_ROUND(value, unit)}: the nearest multiple of the unit, ties going up. */
  public static final JavaFunction ROUND =
      binary("ROUND", (value, unit) -> Math.floor(value * (1 / unit) + 0.5) / (1 / unit));

  /** The functions of one value, by their names in PromQL. */
  public static final ImmutableMap<String, JavaFunction> UNARY =
      ImmutableMap.ofEntries(
          unary("abs", Math::abs),
          unary("ceil", Math::ceil),
          unary("floor", Math::floor),
          unary("sgn", Math::signum),
          unary("sqrt", Math::sqrt),
          unary("exp", Math::exp),
          unary("ln", Math::log),
          unary("log2", FloatFunctions::log2),
          unary("log10", Math::log10),
          unary("sin", Math::sin),
          unary("cos", Math::cos),
          unary("tan", Math::tan),
          unary("asin", Math::asin),
          unary("acos", Math::acos),
          unary("atan", Math::atan),
          unary("sinh", Math::sinh),
          unary("cosh", Math::cosh),
          unary("tanh", Math::tanh),
          unary("asinh", FloatFunctions::asinh),
          unary("acosh", FloatFunctions::acosh),
          unary("atanh", x -> (Math.log1p(x) - Math.log1p(-x)) / 2),
          unary("deg", x -> x * 180 / Math.PI),
          unary("rad", x -> x * Math.PI / 180));

  private static final double LN_2 = Math.log(2);

  /** Above this, adding 1 to a square changes nothing, and the square may overflow. */
  private static final double HUGE = 0x1p28;

  private FloatFunctions() {}

  /** Returns a function of one value, keyed by its name in PromQL. */
  static Map.Entry<String, JavaFunction> unary(String name, DoubleUnaryOperator operator) {
    JavaFunction.Body body = new JavaFunction.OfDouble(operator);
    return Map.entry(
        name, new JavaFunction("FLOAT_" + name.toUpperCase(Locale.ROOT), DOUBLE, literals -> body));
  }

  private static JavaFunction binary(String name, DoubleBinaryOperator operator) {
    JavaFunction.Body body = new JavaFunction.OfDoubles(operator);
    return new JavaFunction("FLOAT_" + name, DOUBLE, literals -> body);
  }

  /** IEEE 754's power, which is 1 in two cases where Java's is NaN. */
  private static double power(double base, double exponent) {
    return base == 1 || (base == -1 && Double.isInfinite(exponent)) ? 1 : Math.pow(base, exponent);
  }

  private static double least(double a, double b) {
    return a == Double.NEGATIVE_INFINITY || b == Double.NEGATIVE_INFINITY
        ? Double.NEGATIVE_INFINITY
        : Math.min(a, b);
  }

  /** Exact for powers of two. */
  private static double log2(double x) {
    double logarithm = Math.log(x) / LN_2;
    double whole = Math.rint(logarithm);
    return Math.scalb(1.0, (int) whole) == x ? whole : logarithm;
  }

  private static double asinh(double x) {
    double a = Math.abs(x);
    return Math.copySign(
        a > HUGE ? Math.log(a) + LN_2 : Math.log1p(a + a * a / (1 + Math.sqrt(1 + a * a))), x);
  }

  private static double acosh(double x) {
    if (x < 1) {
      return Double.NaN;
    }
    return x > HUGE ? Math.log(x) + LN_2 : Math.log1p((x - 1) + Math.sqrt((x - 1) * (x + 1)));
  }
}
