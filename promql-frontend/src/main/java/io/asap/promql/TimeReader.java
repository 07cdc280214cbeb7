package io.asap.promql;

import io.asap.promql.PromqlParser.DurationContext;
import io.asap.promql.PromqlParser.DurationTermContext;
import io.asap.promql.PromqlParser.SuffixContext;
import io.asap.time.Span;
import java.util.Locale;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/** Works out the ranges, steps, offsets and {@code @} times of a parse tree. */
final class TimeReader {
  /** Leaves room to add any range and offset. */
  private static final long MAX_TIME_MILLIS = Span.FOREVER / 2;

  private final PromqlOptions options;

  TimeReader(PromqlOptions options) {
    this.options = options;
  }

  long range(SuffixContext suffix) {
    return positiveMillis(suffix.range);
  }

  long step(SuffixContext suffix) {
    return suffix.step == null ? options.subqueryStepMillis() : positiveMillis(suffix.step);
  }

  /** Adds an {@code offset} or an {@code @} to those that an expression already has. */
  Expr.Shift shift(Expr.Shift shift, SuffixContext suffix) {
    Position position = Position.of(suffix.start);
    boolean isOffset = suffix.OFFSET() != null;
    if (isOffset ? shift.offsetMillis() != null : shift.anchor() != null) {
      throw position.error(Position.quote(suffix.start.getText()) + " may be given only once");
    }
    return isOffset
        ? new Expr.Shift(
            millis(signed(suffix.sign, seconds(suffix.durationTerm(), 1)), position),
            shift.anchor())
        : new Expr.Shift(shift.offsetMillis(), new Expr.Anchor(position, time(suffix)));
  }

  private @Nullable Long time(SuffixContext at) {
    if (at.number() != null) {
      double millis = signed(at.sign, Literals.number(at.number().start)) * 1000;
      if (Double.isNaN(millis) || Math.abs(millis) > (double) MAX_TIME_MILLIS) {
        throw Position.of(at.number().start).error("the time after @ is out of range");
      }
      return Math.round(millis);
    }
    boolean isStart = at.NAME().getText().equalsIgnoreCase("start");
    if (!isStart && !at.NAME().getText().equalsIgnoreCase("end")) {
      throw Position.of(at.NAME().getSymbol()).error("expected a number, start() or end() after @");
    }
    PromqlOptions.Range range = options.range();
    if (range == null) {
      return null;
    }
    return isStart ? range.startMillis() : range.endMillis();
  }

  private long positiveMillis(DurationContext duration) {
    Position position = Position.of(duration.start);
    long millis = millis(seconds(duration, 1), position);
    if (millis <= 0) {
      throw position.error("a range or step must be at least 1ms");
    }
    return millis;
  }

  private static long millis(double seconds, Position position) {
    if (Double.isNaN(seconds) || Math.abs(seconds) * 1000 > PromqlDurations.MAX_MILLIS) {
      throw position.error("a duration must be a number, and at most 292 years");
    }
    // A fraction of a millisecond is cut, unless it is only the error of a decimal in binary.
    double millis = seconds * 1000;
    long nearest = Math.round(millis);
    return Math.abs(millis - (double) nearest) <= 4 * Math.ulp(millis) ? nearest : (long) millis;
  }

  private double seconds(DurationContext duration, int depth) {
    Limits.checkDepth(depth, Position.of(duration.start));
    if (duration.durationTerm() != null) {
      return seconds(duration.durationTerm(), depth);
    }
    if (duration.sign != null) {
      return signed(duration.sign, seconds(duration.operand, depth + 1));
    }
    Operator operator = Operator.of(duration.op.getText());
    double right = seconds(duration.right, depth + 1);
    if (right == 0 && (operator == Operator.DIVIDE || operator == Operator.MODULO)) {
      throw Position.of(duration.op).error("a duration is divided by zero");
    }
    return operator.apply(seconds(duration.left, depth + 1), right);
  }

  private double seconds(DurationTermContext term, int depth) {
    if (term.number() != null) {
      return Literals.number(term.number().start);
    }
    double[] operands =
        term.duration().stream().mapToDouble(operand -> seconds(operand, depth + 1)).toArray();
    if (term.NAME() == null) {
      return operands[0];
    }
    PromqlOptions.Range range = options.range();
    return switch (term.NAME().getText().toLowerCase(Locale.ROOT) + "/" + operands.length) {
      case "min_of/2" -> Math.min(operands[0], operands[1]);
      case "max_of/2" -> Math.max(operands[0], operands[1]);
      case "step/0" -> range == null ? 0 : range.stepMillis() / 1000.0;
      case "range/0" -> range == null ? 0 : (range.endMillis() - range.startMillis()) / 1000.0;
      default ->
          throw Position.of(term.start)
              .error("a duration may call only step(), range(), min_of(a, b) and max_of(a, b)");
    };
  }

  private static double signed(@Nullable Token sign, double value) {
    return sign != null && sign.getType() == PromqlLexer.MINUS ? -value : value;
  }
}
