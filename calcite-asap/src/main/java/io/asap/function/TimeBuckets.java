package io.asap.function;

import java.time.Duration;
import java.util.Optional;
import org.apache.calcite.avatica.util.TimeUnitRange;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.ReturnTypes;

/** Expressions that round a time down to the start of its bucket. */
public final class TimeBuckets {
  /** Takes a time, a width and an offset in milliseconds, and gives the start of its window. */
  public static final JavaFunction WINDOW_START =
      new JavaFunction(
          "WINDOW_START",
          ReturnTypes.ARG0,
          literals ->
              arguments ->
                  arguments[0] instanceof Long time
                          && arguments[1] instanceof Long width
                          && arguments[2] instanceof Long offset
                      ? time - Math.floorMod(time - offset, width)
                      : null);

  private TimeBuckets() {}

  /** Returns how wide the buckets are at most, if a call rounds its first operand down. */
  public static Optional<Long> widthMillis(RexCall call) {
    if (call.getOperator().equals(WINDOW_START)) {
      return Optional.ofNullable(((RexLiteral) call.getOperands().get(1)).getValueAs(Long.class));
    }
    return call.isA(SqlKind.FLOOR) && call.getOperands().size() == 2
        ? widthMillis(call.getOperands().get(1))
        : Optional.empty();
  }

  /** Returns how long the unit that an operand of FLOOR or EXTRACT names is at most. */
  public static Optional<Long> widthMillis(RexNode unit) {
    if (!(unit instanceof RexLiteral literal
        && literal.getValue() instanceof TimeUnitRange range)) {
      return Optional.empty();
    }
    return Optional.ofNullable(
            switch (range) {
              case SECOND -> Duration.ofSeconds(1);
              case MINUTE -> Duration.ofMinutes(1);
              case HOUR -> Duration.ofHours(1);
              case DAY, DOW, ISODOW, DOY -> Duration.ofDays(1);
              case WEEK -> Duration.ofDays(7);
              case MONTH -> Duration.ofDays(31);
              case QUARTER -> Duration.ofDays(92);
              case YEAR -> Duration.ofDays(366);
              default -> null;
            })
        .map(Duration::toMillis);
  }
}
