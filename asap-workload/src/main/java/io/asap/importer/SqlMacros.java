package io.asap.importer;

import com.google.common.base.Splitter;
import io.asap.workload.InputException;
import java.math.BigDecimal;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Expands the macros of Grafana's PostgreSQL data source. Where Grafana writes the ends of the time
 * axis as literals, they follow {@code now()} here, so that one statement stands for every refresh.
 */
record SqlMacros(View view) {
  private static final Pattern CALL = Pattern.compile("\\$(__\\w++)\\(([^)]*+)\\)(?=(,)?)");
  private static final Splitter ARGUMENTS = Splitter.on(',').trimResults().omitEmptyStrings();
  private static final String ALIAS = " AS \"time\"";

  String expand(String sql) {
    return CALL.matcher(sql).replaceAll(call -> Matcher.quoteReplacement(expand(call)));
  }

  private String expand(MatchResult call) {
    String from = ago(view.reachMillis());
    String to = ago(view.reachMillis() - view.rangeMillis());
    return switch (call.group(1)) {
      case "__time" -> column(call) + ALIAS;
      case "__timeEpoch" -> epoch(column(call)) + ALIAS;
      case "__timeFilter" -> between(call, from, to);
      case "__timeFrom" -> from;
      case "__timeTo" -> to;
      // Before a comma, Grafana still adds the alias that its first versions always did.
      case "__timeGroup" ->
          bucket(call, epoch(column(call))) + (call.group(3) == null ? "" : ALIAS);
      case "__timeGroupAlias" -> bucket(call, epoch(column(call))) + ALIAS;
      case "__unixEpochFilter" -> between(call, seconds(from), seconds(to));
      case "__unixEpochFrom" -> seconds(from);
      case "__unixEpochTo" -> seconds(to);
      case "__unixEpochNanoFilter" -> between(call, nanos(from), nanos(to));
      case "__unixEpochNanoFrom" -> nanos(from);
      case "__unixEpochNanoTo" -> nanos(to);
      case "__unixEpochGroup" -> bucket(call, "(" + column(call) + ")");
      case "__unixEpochGroupAlias" -> bucket(call, "(" + column(call) + ")") + ALIAS;
      default ->
          throw new InputException(
              "$%s is no macro of Grafana's PostgreSQL data source; check its spelling"
                  .formatted(call.group(1)));
    };
  }

  private static String ago(long millis) {
    return millis == 0 ? "now()" : "(now() - interval '%s seconds')".formatted(inSeconds(millis));
  }

  private static String inSeconds(long millis) {
    return BigDecimal.valueOf(millis, 3).stripTrailingZeros().toPlainString();
  }

  private static String epoch(String time) {
    return "extract(epoch from " + time + ")";
  }

  private static String seconds(String time) {
    return "floor(" + epoch(time) + ")::bigint";
  }

  private static String nanos(String time) {
    return "(" + epoch(time) + " * 1000000000)::bigint";
  }

  private static String between(MatchResult call, String from, String to) {
    return "%s BETWEEN %s AND %s".formatted(column(call), from, to);
  }

  /**
   * A third argument tells Grafana how to fill the gaps of the result, and is no part of the SQL.
   */
  private static String bucket(MatchResult call, String seconds) {
    long width = GrafanaTimes.millis(argument(call, 1, "a width, such as '5m'").replace("'", ""));
    return "floor(%1$s/%2$s)*%2$s".formatted(seconds, inSeconds(width));
  }

  private static String column(MatchResult call) {
    return argument(call, 0, "a column");
  }

  private static String argument(MatchResult call, int position, String what) {
    List<String> arguments = ARGUMENTS.splitToList(call.group(2));
    if (position >= arguments.size()) {
      throw new InputException("%s lacks an argument; add %s".formatted(call.group(), what));
    }
    return arguments.get(position);
  }
}
