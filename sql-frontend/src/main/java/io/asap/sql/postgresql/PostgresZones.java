package io.asap.sql.postgresql;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import io.asap.function.JavaFunction;
import io.asap.function.TimeBuckets;
import io.asap.sql.macro.IntervalText;
import io.asap.sql.macro.MacroCall;
import io.asap.sql.macro.TimeText;
import io.asap.workload.InputException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneId;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.CorrelationId;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexCorrelVariable;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.Util;

/**
 * Tells {@code timestamptz} from {@code timestamp}. In a session whose zone is UTC they hold the
 * same values, so both are Calcite's TIMESTAMP. They differ only in what {@code AT TIME ZONE} does,
 * in whether a literal's offset counts, and in how they are printed. The macros mark where a time
 * gains or loses its zone, and {@link #resolve} follows the marks through the algebra and removes
 * them.
 */
public final class PostgresZones {
  /** A table some of whose columns are {@code timestamptz}. */
  public interface ZonedColumns {
    boolean isZoned(String column);
  }

  private static final JavaFunction ZONED = mark("ZONED");
  private static final JavaFunction UNZONED = mark("UNZONED");
  private static final JavaFunction AT_TIME_ZONE = mark("AT_TIME_ZONE");

  /** Has a literal's value beside a time without a zone, and that beside one with. */
  private static final JavaFunction EITHER = mark("EITHER");

  /** As in POSIX, a positive offset lies west of Greenwich. */
  private static final Pattern OFFSET =
      Pattern.compile("(?i)(?:UTC|GMT)?([-+]?)(\\d\\d?)(?::(\\d\\d))?");

  /** The inputs whose row each variable of a correlated subquery stands for. */
  private final Map<CorrelationId, List<RelNode>> outerRows = new HashMap<>();

  private PostgresZones() {}

  private static JavaFunction mark(String name) {
    return new JavaFunction(name, ReturnTypes.ARG0_NULLABLE, literals -> arguments -> arguments[0]);
  }

  static RexNode zoned(MacroCall call, RexNode time) {
    return call.call(ZONED, time);
  }

  static RexNode unzoned(MacroCall call, RexNode time) {
    return call.call(UNZONED, time);
  }

  static RexNode unmarked(RexNode time) {
    return time instanceof RexCall call && (call.op.equals(ZONED) || call.op.equals(UNZONED))
        ? unmarked(call.operands.get(0))
        : time;
  }

  /** Returns a text that Calcite compares with a time, as a time. */
  public static RexNode implicit(MacroCall call, RelDataType type) {
    Optional<TimeText> literal = call.quoted(0).map(TimeText::parse);
    if (literal.isEmpty()) {
      throw new InputException(
          "a text cannot be compared with a time; cast it, as in x::timestamp");
    }
    RexNode shown = call.timestamp(literal.get().shown());
    return type.getSqlTypeName() == SqlTypeName.DATE
        ? call.cast(shown, type)
        : literal.get().offsetMillis() == 0
            ? shown
            : call.call(EITHER, shown, call.timestamp(literal.get().instant()));
  }

  static RexNode atTimeZone(MacroCall call, int timeAt, int zoneAt) {
    RexNode time =
        call.isUntyped(timeAt) || call.is(timeAt, SqlTypeName.DATE)
            ? zoned(call, call.time(timeAt))
            : call.time(timeAt);
    return call.call(AT_TIME_ZONE, time, zone(call, zoneAt));
  }

  /**
   * Returns the time in UTC at which a zone's clocks show a function of what they show at another.
   */
  static RexNode inZone(MacroCall call, RexNode time, int zoneAt, UnaryOperator<RexNode> function) {
    RexNode zone = zone(call, zoneAt);
    return zoned(
        call,
        convert(
            call.rex(),
            TimeBuckets.FROM_ZONE,
            function.apply(convert(call.rex(), TimeBuckets.TO_ZONE, time, zone)),
            zone));
  }

  static boolean hasFixedOffset(MacroCall call, int zoneAt) {
    return rulesOf(zone(call, zoneAt)).isFixedOffset();
  }

  private static ZoneRules rulesOf(RexNode zone) {
    return ZoneId.of(requireNonNull(RexLiteral.stringValue(zone))).getRules();
  }

  /** Returns the start of a time's hour, minute or second in a zone. It keeps the time's offset. */
  static RexNode windowStart(MacroCall call, RexNode time, int zoneAt, long widthMillis) {
    RexNode width = call.rex().makeBigintLiteral(BigDecimal.valueOf(widthMillis));
    return zoned(call, call.call(TimeBuckets.ZONED_WINDOW_START, time, zone(call, zoneAt), width));
  }

  private static RexNode convert(
      RexBuilder rex, JavaFunction direction, RexNode time, RexNode zone) {
    ZoneRules rules = rulesOf(zone);
    if (!rules.isFixedOffset()) {
      return rex.makeCall(direction, time, zone);
    }
    long offset = 1000L * rules.getOffset(Instant.EPOCH).getTotalSeconds();
    return offset == 0
        ? time
        : rex.makeCall(
            time.getType(),
            SqlStdOperatorTable.DATETIME_PLUS,
            List.of(
                time,
                new IntervalText(0, direction.equals(TimeBuckets.TO_ZONE) ? offset : -offset)
                    .toRex(rex)));
  }

  private static RexNode zone(MacroCall call, int position) {
    String name = call.constant(position).strip();
    Matcher offset = OFFSET.matcher(name);
    if (offset.matches() && Integer.parseInt(offset.group(2)) < 18) {
      String minutes = Objects.requireNonNullElse(offset.group(3), "00");
      return call.literal(
          (offset.group(1).equals("-") ? "+" : "-")
              + Strings.padStart(offset.group(2), 2, '0')
              + ":"
              + minutes);
    } else if (name.matches("(?i)UTC|GMT|Z")) {
      return call.literal("Z");
    }
    // An abbreviation such as CET is a fixed offset to PostgreSQL, and a region to Java.
    return call.literal(
        ZoneId.getAvailableZoneIds().stream()
            .filter(id -> id.equalsIgnoreCase(name) && id.length() > 4)
            .findFirst()
            .orElseThrow(
                () ->
                    new InputException(
                        "the time zone '%s' is not supported; write a name such as 'Europe/Oslo'"
                            .formatted(name))));
  }

  /**
   * Returns a query without marks, in which each operator does what its operand's zone asks for.
   */
  public static RelNode resolve(RelNode query) {
    return new PostgresZones().withoutMarks(query);
  }

  private RelNode withoutMarks(RelNode rel) {
    RexBuilder rex = rel.getCluster().getRexBuilder();
    List<RelNode> inputs = rel.getInputs();
    rel.getVariablesSet().forEach(variable -> outerRows.put(variable, inputs));
    RelNode resolved =
        rel.accept(
            new RexShuttle() {
              @Override
              public RexNode visitSubQuery(RexSubQuery subquery) {
                return ((RexSubQuery) super.visitSubQuery(subquery))
                    .clone(withoutMarks(subquery.rel));
              }

              @Override
              public RexNode visitCall(RexCall call) {
                boolean hasZone =
                    call.operands.stream().anyMatch(operand -> isZoned(operand, inputs));
                List<RexNode> operands = new ArrayList<>();
                for (RexNode operand : call.operands) {
                  RexNode bare = RexUtil.removeNullabilityCast(rex.getTypeFactory(), operand);
                  operands.add(
                      hasZone && bare instanceof RexCall either && either.op.equals(EITHER)
                          ? either.operands.get(1)
                          : operand.accept(this));
                }
                if (call.op.equals(ZONED) || call.op.equals(UNZONED) || call.op.equals(EITHER)) {
                  return operands.get(0);
                } else if (call.op.equals(AT_TIME_ZONE)) {
                  return convert(
                      rex,
                      hasZone ? TimeBuckets.TO_ZONE : TimeBuckets.FROM_ZONE,
                      operands.get(0),
                      operands.get(1));
                }
                RexNode done =
                    operands.equals(call.operands) ? call : call.clone(call.getType(), operands);
                return hasZone && call.op.equals(PostgresScalars.TIMESTAMP_TO_TEXT)
                    ? rex.makeCall(
                        call.getType(),
                        SqlStdOperatorTable.CONCAT,
                        List.of(done, rex.makeLiteral("+00")))
                    : done;
              }
            });
    List<RelNode> below = inputs.stream().map(this::withoutMarks).toList();
    return below.equals(inputs) ? resolved : resolved.copy(resolved.getTraitSet(), below);
  }

  private boolean isZoned(RexNode node, List<RelNode> inputs) {
    if (node.getType().getSqlTypeName() != SqlTypeName.TIMESTAMP) {
      return false;
    } else if (node instanceof RexInputRef column) {
      return isZoned(column.getIndex(), inputs);
    } else if (node instanceof RexFieldAccess access
        && access.getReferenceExpr() instanceof RexCorrelVariable outer) {
      return isZoned(access.getField().getIndex(), outerRows.getOrDefault(outer.id, List.of()));
    } else if (node instanceof RexSubQuery subquery) {
      return isZoned(0, List.of(subquery.rel));
    } else if (!(node instanceof RexCall call) || call.op.equals(UNZONED)) {
      return false;
    } else {
      return call.op.equals(ZONED)
          || call.op.equals(AT_TIME_ZONE)
              != call.operands.stream().anyMatch(operand -> isZoned(operand, inputs));
    }
  }

  /** Follows a column of some inputs, which lie side by side. */
  private boolean isZoned(int column, List<RelNode> inputs) {
    if (inputs.isEmpty()) {
      return false;
    }
    RelNode rel = inputs.get(0);
    int width = rel.getRowType().getFieldCount();
    if (column >= width) {
      return isZoned(column - width, Util.skip(inputs));
    } else if (rel instanceof TableScan scan) {
      String name = scan.getRowType().getFieldNames().get(column);
      return scan.getTable()
          .maybeUnwrap(ZonedColumns.class)
          .filter(table -> table.isZoned(name))
          .isPresent();
    } else if (rel instanceof Project project) {
      return isZoned(project.getProjects().get(column), rel.getInputs());
    } else if (rel instanceof Aggregate aggregate) {
      int measure = column - aggregate.getGroupCount();
      List<Integer> read =
          measure < 0
              ? List.of(aggregate.getGroupSet().nth(column))
              : aggregate.getAggCallList().get(measure).getArgList();
      return !read.isEmpty() && isZoned(read.get(0), rel.getInputs());
    }
    return rel instanceof SetOp
        ? rel.getInputs().stream().anyMatch(input -> isZoned(column, List.of(input)))
        : isZoned(column, rel.getInputs());
  }
}
