package io.asap.sql;

import java.io.Reader;
import java.util.Set;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.impl.SqlParserImpl;
import org.apache.calcite.sql.parser.impl.Token;

/** Calcite's parser, which here reads calls of the statistics whose names it only reserves. */
final class StatisticNamesParser extends SqlParserImpl {
  private static final Set<Integer> STATISTICS =
      Set.of(CORR, REGR_AVGX, REGR_AVGY, REGR_INTERCEPT, REGR_R2, REGR_SLOPE, REGR_SXY);

  StatisticNamesParser(Reader text) {
    super(text);
  }

  @Override
  public SqlNode parseSqlStmtEof() throws Exception {
    // The parser follows these links before it asks for more.
    for (Token last = getToken(1); last.kind != EOF; last = last.next) {
      last.next = token_source.getNextToken();
      if (last.next.kind == LPAREN && STATISTICS.contains(last.kind)) {
        last.kind = IDENTIFIER;
      }
    }
    return super.parseSqlStmtEof();
  }
}
