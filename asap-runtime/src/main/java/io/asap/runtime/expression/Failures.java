package io.asap.runtime.expression;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import io.asap.function.EvaluationException;
import java.util.Objects;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.runtime.CalciteException;

/** Reports what Calcite's generated code throws, such as on a division by zero. */
public final class Failures {
  private Failures() {}

  public static EvaluationException of(Throwable thrown) {
    if (thrown instanceof EvaluationException own) {
      return own;
    }
    Throwable cause = thrown instanceof CalciteException ? thrown : Throwables.getRootCause(thrown);
    String message = Objects.requireNonNullElse(cause.getMessage(), cause.toString());
    return new EvaluationException(
        cause instanceof NumberFormatException
            ? "text is not a number of the type that is needed (%s); correct the value"
                .formatted(message)
            : message,
        thrown);
  }

  static EvaluationException ofCast(String text, RelDataType type, Throwable thrown) {
    return new EvaluationException(
        "the text '%s' is not a %s; correct the value"
            .formatted(Ascii.truncate(text, 60, "..."), type),
        thrown);
  }
}
