package io.asap.sql.postgresql;

import static java.util.Objects.requireNonNull;

import io.asap.workload.InputException;
import java.io.Reader;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.parser.babel.SqlBabelParserImpl;
import org.apache.calcite.sql.parser.babel.Token;
import org.apache.calcite.sql.parser.babel.TokenMgrError;
import org.apache.calcite.util.Util;

/** Calcite's Babel parser, between {@link PostgresTokens} and {@link PostgresTree}. */
public final class PostgresParser extends SqlBabelParserImpl {
  private PostgresParser(Reader text) {
    super(text);
  }

  /** Returns a parser's configuration with this parser in it. */
  public static SqlParser.Config in(SqlParser.Config config) {
    return config.withParserFactory(PostgresParser::new);
  }

  /**
   * Returns the place and the first word of a form that only this dialect has, such as {@code ::}
   * or {@code now()}, if a text has one.
   */
  public static Optional<Map.Entry<SqlParserPos, String>> ownSyntax(String sql) {
    PostgresParser parser = new PostgresParser(new StringReader(sql));
    parser.setTabSize(1);
    parser.switchTo(LexicalState.DQID);
    PostgresTokens tokens;
    try {
      tokens = parser.tokens();
    } catch (TokenMgrError e) {
      return Optional.empty();
    }
    try {
      var unused = tokens.respell();
    } catch (InputException e) {
      // What came before the fault still counts.
    }
    return tokens.firstOwn().map(token -> Map.entry(PostgresTokens.position(token), token.image));
  }

  private PostgresTokens tokens() {
    List<Token> tokens = new ArrayList<>();
    do {
      tokens.add(token_source.getNextToken());
    } while (Util.last(tokens).kind != EOF);
    return new PostgresTokens(tokens);
  }

  @Override
  public SqlNode parseSqlStmtEof() throws Exception {
    // The parser follows these links before it asks for more.
    Token last = token;
    for (Token respelled : tokens().respell()) {
      last.next = respelled;
      last = respelled;
    }
    return requireNonNull(super.parseSqlStmtEof().accept(new PostgresTree()));
  }
}
