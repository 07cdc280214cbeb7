package io.asap.promql;

import io.asap.workload.InputException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.DefaultErrorStrategy;
import org.antlr.v4.runtime.NoViableAltException;
import org.antlr.v4.runtime.Parser;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.RuleContext;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.atn.ATN;
import org.antlr.v4.runtime.misc.IntervalSet;

/** Stops at the first syntax error, and says in words what was expected there. */
final class SyntaxErrors extends DefaultErrorStrategy {
  /** The choices made at the token {@link #tokenIndex}. */
  private final List<Choice> choices = new ArrayList<>();

  private int tokenIndex = -1;

  /** A point at which the parser chose a way on, kept in case that way fails at once. */
  private record Choice(int state, RuleContext context) {}

  @Override
  public void sync(Parser parser) {
    if (parser.getInputStream().index() != tokenIndex) {
      tokenIndex = parser.getInputStream().index();
      choices.clear();
    }
    choices.add(new Choice(parser.getState(), parser.getContext()));
  }

  @Override
  public Token recoverInline(Parser parser) {
    throw error(parser);
  }

  @Override
  public void reportError(Parser parser, RecognitionException e) {
    if (e instanceof NoViableAltException stuck
        && stuck.getOffendingToken().getTokenIndex() > stuck.getStartToken().getTokenIndex()) {
      // The parser was looking ahead, as it must after a comma that may end a list.
      IntervalSet expected = new IntervalSet();
      stuck
          .getDeadEndConfigs()
          .forEach(config -> expected.addAll(parser.getATN().nextTokens(config.state)));
      throw unexpected(stuck.getOffendingToken(), expected);
    }
    throw error(parser);
  }

  private InputException error(Parser parser) {
    sync(parser);
    IntervalSet expected = new IntervalSet();
    ATN atn = parser.getATN();
    choices.forEach(choice -> expected.addAll(atn.getExpectedTokens(choice.state, choice.context)));
    return unexpected(parser.getCurrentToken(), expected);
  }

  private static InputException unexpected(Token token, IntervalSet expected) {
    String expectation = "; expected " + describe(expected);
    String text = Position.quote(token.getText());
    return Position.of(token)
        .error(
            switch (token.getType()) {
              case Token.EOF -> "unexpected end of the query" + expectation;
              case PromqlLexer.OPEN_QUOTE -> "the string has no closing " + token.getText();
              case PromqlLexer.BAD_NUMBER ->
                  text + " is neither a number nor a duration such as 90s or 1h30m";
              default -> "unexpected " + text + expectation;
            });
  }

  /** Names whole classes of tokens where it can, since a list of forty helps nobody. */
  private static String describe(IntervalSet tokens) {
    List<String> words = new ArrayList<>();
    if (tokens.contains(PromqlLexer.TIMES)) {
      words.add("an operator");
    } else if (tokens.contains(PromqlLexer.LEFT_BRACE)) {
      words.add("an expression");
    } else if (tokens.contains(PromqlLexer.AGGREGATOR)) {
      words.add("a label name");
    } else if (tokens.contains(PromqlLexer.DURATION)) {
      words.add(tokens.contains(PromqlLexer.LEFT_PAREN) ? "a duration" : "a number");
    } else if (tokens.contains(PromqlLexer.STRING)) {
      words.add("a quoted string");
    } else if (tokens.contains(PromqlLexer.IS)) {
      words.addAll(List.of("'='", "'!='", "'=~'", "'!~'"));
    } else if (tokens.contains(PromqlLexer.LEFT_PAREN)) {
      words.add("'('");
    }
    IntStream.of(
            PromqlLexer.COMMA,
            PromqlLexer.COLON,
            PromqlLexer.RIGHT_PAREN,
            PromqlLexer.RIGHT_BRACE,
            PromqlLexer.RIGHT_BRACKET)
        .filter(tokens::contains)
        .forEach(token -> words.add(PromqlLexer.VOCABULARY.getLiteralName(token)));
    if (tokens.contains(Token.EOF)) {
      words.add("the end of the query");
    }
    String last = words.remove(words.size() - 1);
    return words.isEmpty() ? last : String.join(", ", words) + " or " + last;
  }
}
