package io.asap.export.sql;

import com.google.common.base.Splitter;
import io.asap.function.TimeBuckets;
import io.asap.normalize.Rewrites;
import io.asap.sql.postgresql.SqlTemplate;
import io.asap.workload.InputException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelProtoDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.schema.FunctionParameter;
import org.apache.calcite.schema.ScalarFunction;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Util;

/**
 * A Grafana panel's SQL with a function in the place of each macro and each test of a variable.
 * They pass through the algebra unread, so what is printed works for any range and any value.
 */
final class PanelSql {
  private static final String TIME = "asap_time";
  private static final String BUCKET = "asap_bucket";
  private static final String TEST = "asap_test";
  private static final String MARK = "asap_placeholder_";

  private static final String VARIABLE = "(?:\\$\\w++|\\$\\{[^}]++\\}|\\[\\[[\\w:]++\\]\\])";
  private static final String COLUMN = "(?:\\w++|\"[^\"]++\")(?:\\.(?:\\w++|\"[^\"]++\"))?";
  private static final Pattern COMMENT =
      Pattern.compile("('[^']*+'|\"[^\"]*+\"|(?s:/\\*.*?\\*/))|--.*+");
  private static final Pattern VARIABLES = Pattern.compile(VARIABLE);
  private static final Pattern MACRO = Pattern.compile("\\$__(\\w++)\\(([^)]*+)\\)(?=(,)?)");

  /** A whole condition that compares a column or a text with something simple. */
  private static final Pattern CONDITION =
      Pattern.compile(
          ("(?i)(?<before>\\b(?:where|and|or|not|on|when|having)\\s++|\\(\\s*+)"
                  + "(?:(?<column>%1$s(?:::text|\\s*+->>\\s*+'[^'$]*+')?|(?:lower|upper|count|sum|avg|min|max)\\((?:\\*|%1$s)\\))|'[^']*+')"
                  + "(?<test>\\s*+(?:(?:not\\s++)?in\\s*+\\((?!\\s*select\\b)(?:\\s|,|\\d|'[^']*+'|%2$s)++\\)"
                  + "|=\\s*+any\\s*+\\(array\\[(?:\\s|,|\\d|'[^']*+'|%2$s)++\\]\\)"
                  + "|(?:[<>!]?=|<>?|>|!?~\\*?|(?:not\\s++)?i?like\\b)\\s*+(?:'[^']*+'|%2$s(?!\\())))"
                  + "(?=\\s*+(?:[);]|\\z|(?:and|or|then|where|group|having|order|limit|union)\\b))")
              .formatted(COLUMN, VARIABLE));

  /** A bucket's width is the distance from the epoch to the bucket of the instant before it. */
  private static final String BEFORE_EPOCH = "timestamp '1969-12-31 23:59:59.999'";

  /** Every step that Grafana takes by default is a multiple of it. */
  private static final String LEAST_STEP = "'1m'";

  private final List<String> originals = new ArrayList<>();
  private final String template;
  private final String usual;

  /**
   * Takes a panel's text apart.
   *
   * @param fill writes a text as the panel's default view has it
   */
  PanelSql(String text, UnaryOperator<String> fill) {
    String tested =
        CONDITION
            .matcher(COMMENT.matcher(text).replaceAll("$1"))
            .replaceAll(found -> Matcher.quoteReplacement(test((Matcher) found)));
    template =
        MACRO.matcher(tested).replaceAll(found -> Matcher.quoteReplacement(macro(found, fill)));
    Matcher left = VARIABLES.matcher(template);
    if (left.find() || text.contains(MARK)) {
      throw new InputException(
          "%s is neither compared with a column nor the width of $__timeGroup"
              .formatted(text.contains(MARK) ? MARK : left.group()));
    }
    usual = fill.apply(MACRO.matcher(tested).replaceAll(PanelSql::withLeastStep));
  }

  /** Returns the statement for any view. */
  String template() {
    return template;
  }

  /** Returns the statement to plan for: the default range, at the finest step. */
  String usual() {
    return usual;
  }

  private String test(Matcher condition) {
    if (!VARIABLES.matcher(condition.group()).find()) {
      return condition.group();
    }
    String column = condition.group("column");
    String before = condition.group("before");
    return column == null
        ? "%s%s(%d, 0)".formatted(before, TEST, keep(condition.group().substring(before.length())))
        : "%s%s(%d, %s)".formatted(before, TEST, keep(condition.group("test").strip()), column);
  }

  private String macro(MatchResult call, UnaryOperator<String> fill) {
    List<String> arguments = Splitter.on(',').limit(2).trimResults().splitToList(call.group(2));
    return switch (call.group(1)) {
      case "timeFrom", "timeTo" -> time(call.group());
      case "timeFilter" ->
          "%s BETWEEN %s AND %s"
              .formatted(call.group(2), time("$__timeFrom()"), time("$__timeTo()"));
      case "time", "timeEpoch" ->
          VARIABLES.matcher(call.group(2)).find() ? call.group() : fill.apply(call.group());
      case "timeGroup", "timeGroupAlias" ->
          "%s(%d, %s)%s"
              .formatted(
                  BUCKET,
                  keep("$__timeGroup(%s, %s)".formatted(BEFORE_EPOCH, Util.last(arguments))),
                  arguments.get(0),
                  call.group(1).endsWith("Alias") || call.group(3) != null ? " AS \"time\"" : "");
      default -> call.group();
    };
  }

  private static String withLeastStep(MatchResult call) {
    List<String> arguments = Splitter.on(',').splitToList(call.group(2));
    return call.group(1).startsWith("timeGroup") && VARIABLES.matcher(arguments.get(1)).find()
        ? Matcher.quoteReplacement(
            "$__%s(%s, %s)".formatted(call.group(1), arguments.get(0), LEAST_STEP))
        : "$0";
  }

  private String time(String macro) {
    return "%s(%d, 0)::timestamptz".formatted(TIME, keep(macro));
  }

  private int keep(String original) {
    if (!originals.contains(original)) {
      originals.add(original);
    }
    return originals.indexOf(original);
  }

  /** Puts the macros and variables back into printed SQL. */
  String restore(String printed) {
    return Pattern.compile(MARK + "(\\d+)")
        .matcher(printed)
        .replaceAll(
            found -> Matcher.quoteReplacement(originals.get(Integer.parseInt(found.group(1)))));
  }

  /** Replaces the functions in a lowered {@link #template} by the SQL that stands for them. */
  RelNode printable(RelNode query) {
    RexBuilder rex = query.getCluster().getRexBuilder();
    RexShuttle placeholders =
        new RexShuttle() {
          @Override
          public RexNode visitCall(RexCall original) {
            checkNoDate(original);
            RexCall call = (RexCall) super.visitCall(original);
            if (!Set.of(TIME, BUCKET, TEST).contains(call.op.getName())) {
              return call;
            }
            String mark = MARK + RexLiteral.intValue(call.operands.get(0));
            RexNode operand = call.operands.get(1);
            if (call.op.getName().equals(BUCKET)) {
              RelDataType bigint = rex.getTypeFactory().createSqlType(SqlTypeName.BIGINT);
              RexNode width =
                  rex.makeCall(
                      bigint, new Placeholder("(-1000 * %s)::bigint".formatted(mark)), List.of());
              RexNode start =
                  rex.makeCall(
                      TimeBuckets.WINDOW_START,
                      operand,
                      width,
                      rex.makeBigintLiteral(BigDecimal.ZERO));
              return rex.makeCall(call.getType(), TimeBuckets.EPOCH_SECONDS, List.of(start));
            }
            return operand instanceof RexLiteral
                ? rex.makeCall(
                    call.getType(),
                    new Placeholder(call.op.getName().equals(TIME) ? mark + "::timestamp" : mark),
                    List.of())
                : rex.makeCall(call.getType(), new Placeholder("#0 " + mark), List.of(operand));
          }
        };
    return Rewrites.bottomUp(query, node -> node.accept(placeholders));
  }

  /** Grafana writes an end of the range as a text, of which a date would take only the day. */
  private static void checkNoDate(RexCall call) {
    if (call.isA(SqlKind.BINARY_COMPARISON)
        && call.toString().contains(TIME + "(")
        && call.operands.stream()
            .anyMatch(it -> SqlTypeUtil.isDate(RexUtil.removeCast(it).getType()))) {
      throw new InputException("it compares a date with the dashboard's range");
    }
  }

  /** Returns whether a condition of a lowered statement tests a variable. */
  static boolean varies(RexNode node) {
    return node instanceof RexCall call
        && (call.op.getName().equals(TEST) || call.operands.stream().anyMatch(PanelSql::varies));
  }

  static void addFunctionsTo(SchemaPlus schema) {
    schema.add(TIME, new Declared(types -> types.createSqlType(SqlTypeName.TIMESTAMP, 3)));
    schema.add(BUCKET, new Declared(types -> types.createSqlType(SqlTypeName.DECIMAL, 19, 3)));
    schema.add(TEST, new Declared(types -> types.createSqlType(SqlTypeName.BOOLEAN)));
  }

  /** A function of a placeholder's number and any value, which is never called. */
  private record Declared(RelProtoDataType result) implements ScalarFunction {
    @Override
    public RelDataType getReturnType(RelDataTypeFactory types) {
      return types.createTypeWithNullability(result.apply(types), true);
    }

    @Override
    public List<FunctionParameter> getParameters() {
      return List.of(new AnyValue(0), new AnyValue(1));
    }
  }

  private record AnyValue(int getOrdinal) implements FunctionParameter {
    @Override
    public String getName() {
      return "value" + getOrdinal;
    }

    @Override
    public RelDataType getType(RelDataTypeFactory types) {
      return types.createSqlType(SqlTypeName.ANY);
    }

    @Override
    public boolean isOptional() {
      return false;
    }
  }

  /** Its value differs between requests, so no roll-up may hold it. */
  private static final class Placeholder extends SqlTemplate {
    Placeholder(String text) {
      super(text);
    }

    @Override
    public boolean isDynamicFunction() {
      return true;
    }
  }
}
