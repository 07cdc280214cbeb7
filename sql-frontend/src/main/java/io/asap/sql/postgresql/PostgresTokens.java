package io.asap.sql.postgresql;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import io.asap.sql.macro.SourcePositions;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.parser.babel.SqlBabelParserImplConstants;
import org.apache.calcite.sql.parser.babel.Token;
import org.jspecify.annotations.Nullable;

/**
 * Respells PostgreSQL's tokens as ones that Calcite's Babel parser reads rightly. Each keeps its
 * place in the text. Babel lacks some of these forms, and gives {@code ::} all that stands to its
 * left, so the postfix operators become subscripts, which bind as tightly.
 *
 * <pre>
 *   x::float8                 x["::"('float8')]
 *   x AT TIME ZONE z          x["at time zone"(z)]
 *   x -&gt;&gt; k                   x["-&gt;&gt;"(k)]
 *   CAST(x AS float8)         "cast"(x, 'float8')
 *   interval '1 hour'         "cast"('1 hour', 'interval')
 *   extract(epoch FROM x)     "extract"('epoch', x)
 * </pre>
 */
final class PostgresTokens {
  /** Babel reserves these, and PostgreSQL takes them as names. */
  private static final Set<String> NAMES =
      words(
          "asof call cursor date dateadd datediff datepart datetime define describe friday interval measure minus monday new"
              + " ordinal pattern saturday skip snapshot stream sunday thursday time timestamp tuesday uuid variant volatile wednesday");

  private static final Set<String> LITERAL_TYPES = words("date timestamp timestamptz interval");
  private static final Set<String> INTERVAL_FIELDS = words("year month day hour minute second");

  /** These follow the first word of a type's name. */
  private static final Set<String> TYPE_SUFFIXES =
      Set.of("precision", "varying", "with time zone", "without time zone");

  private static final Map<String, String> REFUSED =
      Map.of(
          "distinct on",
              "DISTINCT ON is not supported; keep the rows where row_number() OVER (...) = 1",
          "^", "the operator ^ is not supported; write power(a, b)",
          "groups between", "a GROUPS frame is not supported; write ROWS or RANGE",
          "for update", "FOR UPDATE is not supported; leave it out",
          "collate", "COLLATE is not supported; text is ordered by its characters' codes",
          "with ties", "WITH TIES is not supported; keep the rows where rank() OVER (...) <= n",
          "tablesample", "TABLESAMPLE is not supported; leave it out");

  private final List<Token> tokens;
  private final List<Token> result = new ArrayList<>();
  private int next;

  /** The first token of a form that Calcite's own dialect lacks. */
  private @Nullable Token firstOwn;

  /** Takes the tokens of a statement, the last of which ends the text. */
  PostgresTokens(List<Token> tokens) {
    this.tokens = tokens;
  }

  private static Set<String> words(String words) {
    return Set.of(words.split(" ", -1));
  }

  List<Token> respell() {
    while (next < tokens.size()) {
      unit();
    }
    return result;
  }

  /** Returns where the tokens that were respelled first have a form that only PostgreSQL reads. */
  Optional<Token> firstOwn() {
    return Optional.ofNullable(firstOwn);
  }

  /** Respells a token, a form that starts with it, or all within its parentheses. */
  private void unit() {
    Token token = peek(0);
    REFUSED.forEach(
        (words, refusal) -> {
          if (sees(0, words)) {
            throw SourcePositions.at(position(token), refusal);
          }
        });
    if (sees(0, ":: interval") && endsBound(2)) {
      next += 2;
    } else if (sees(0, "interval")
        && peek(1).kind == SqlBabelParserImplConstants.QUOTED_STRING
        && endsBound(2)) {
      // Babel takes no call for the bound of a frame, and the bare text means the same.
      noteOwn();
      next++;
    } else if (sees(0, "::")) {
      subscript("::", 1, this::type);
    } else if (sees(0, "at time zone")) {
      subscript("at time zone", 3, this::operand);
    } else if (sees(0, "-> >")) {
      subscript("->>", 2, this::operand);
    } else if (sees(0, "->")) {
      subscript("->", 1, this::operand);
    } else if (sees(0, "(")) {
      copy();
      rest(false);
    } else if (sees(0, "cast (")) {
      name();
      copy();
      rest(true);
    } else if (sees(0, "extract (") && sees(3, "from")) {
      name();
      copy();
      text(tokens.get(next++).image.replace("'", ""));
      add(SqlBabelParserImplConstants.COMMA, ",");
      next++;
      rest(false);
    } else if (sees(0, "as materialized (") || sees(0, "as not materialized (")) {
      copy();
      next += sees(0, "not") ? 2 : 1;
    } else if (!typedLiteral()) {
      word(token);
    }
  }

  private boolean endsBound(int offset) {
    return sees(offset, "preceding") || sees(offset, "following");
  }

  private void word(Token token) {
    String word = image(0);
    if (word.startsWith("$")) {
      throw SourcePositions.at(
          position(token),
          "%s has no value; write the value, or ? for a parameter".formatted(token.image));
    }
    boolean isCall = sees(1, "(");
    boolean isLabel =
        next > 0
            && (sees(-1, ".") || sees(-1, "as"))
            && word.matches("[a-z_]\\w*")
            && !sees(0, "select")
            && !(sees(-1, "as") && isCall);
    if (isCall && PostgresFunctions.isOwn(word)) {
      noteOwn();
    }
    if (isLabel
        || (isCall ? PostgresFunctions.has(word) : NAMES.contains(word) && !sees(1, "zone"))) {
      name();
    } else {
      copy();
    }
  }

  /** Respells up to and including the closing parenthesis. */
  private void rest(boolean isCast) {
    while (!sees(0, ")") && next < tokens.size() - 1) {
      if (isCast && sees(0, "as")) {
        add(SqlBabelParserImplConstants.COMMA, ",");
        next++;
        type();
      } else {
        unit();
      }
    }
    if (sees(0, ")")) {
      copy();
    }
  }

  private void subscript(String operator, int length, Runnable argument) {
    noteOwn();
    add(SqlBabelParserImplConstants.LBRACKET, operator);
    add(SqlBabelParserImplConstants.IDENTIFIER, operator);
    add(SqlBabelParserImplConstants.LPAREN, "(");
    next += length;
    argument.run();
    add(SqlBabelParserImplConstants.RPAREN, ")");
    add(SqlBabelParserImplConstants.RBRACKET, "]");
  }

  /** Respells a literal, a name, a call or an expression in parentheses, with its casts. */
  private void operand() {
    if (sees(0, "-")) {
      copy();
    }
    if (next < tokens.size() - 1) {
      unit();
    }
    while (sees(0, "(") || sees(0, "::") || sees(0, ".") || sees(-1, ".")) {
      unit();
    }
  }

  /** Respells a type as a text. */
  private void type() {
    if (!image(0).matches("[a-z_]\\w*")) {
      throw SourcePositions.at(position(peek(0)), "the name of a type is missing here");
    }
    int length = typeLength();
    text(IntStream.range(0, length).mapToObj(this::image).collect(joining(" ")));
    next += length;
  }

  private int typeLength() {
    int length = 1;
    for (int before = 0; before < length; ) {
      before = length;
      for (String suffix : TYPE_SUFFIXES) {
        length += sees(length, suffix) ? words(suffix).size() : 0;
      }
      if (sees(length, "(") && (sees(length + 2, ")") || sees(length + 4, ")"))) {
        length += sees(length + 2, ")") ? 3 : 5;
      }
      length += sees(length, "[ ]") ? 2 : 0;
    }
    return length;
  }

  private boolean typedLiteral() {
    int length = LITERAL_TYPES.contains(image(0)) ? typeLength() : 0;
    if (length == 0 || peek(length).kind != SqlBabelParserImplConstants.QUOTED_STRING) {
      return false;
    }
    boolean hasField = sees(0, "interval") && INTERVAL_FIELDS.contains(image(length + 1));
    if (hasField) {
      // The standard's form, which Babel reads.
      for (int i = 0; i <= length; i++) {
        copy();
      }
      return true;
    } else if (sees(0, "interval") || sees(0, "timestamptz")) {
      noteOwn();
    }
    add(SqlBabelParserImplConstants.IDENTIFIER, "cast");
    add(SqlBabelParserImplConstants.LPAREN, "(");
    add(SqlBabelParserImplConstants.QUOTED_STRING, peek(length).image);
    add(SqlBabelParserImplConstants.COMMA, ",");
    type();
    add(SqlBabelParserImplConstants.RPAREN, ")");
    next++;
    return true;
  }

  private void noteOwn() {
    firstOwn = firstOwn == null ? peek(0) : firstOwn;
  }

  private Token peek(int offset) {
    return tokens.get(Math.min(next + offset, tokens.size() - 1));
  }

  private String image(int offset) {
    return peek(offset).image.toLowerCase(Locale.ROOT);
  }

  /** Returns whether some words, separated by blanks, stand at an offset. */
  private boolean sees(int offset, String words) {
    int position = offset;
    for (String word : Splitter.on(' ').split(words)) {
      if (!peek(position++).image.equalsIgnoreCase(word)) {
        return false;
      }
    }
    return true;
  }

  private void copy() {
    add(peek(0).kind, peek(0).image);
    next++;
  }

  private void name() {
    add(SqlBabelParserImplConstants.IDENTIFIER, peek(0).image);
    next++;
  }

  private void text(String text) {
    add(SqlBabelParserImplConstants.QUOTED_STRING, "'" + text.replace("'", "''") + "'");
  }

  /** Adds a token at the place of the next one. */
  private void add(int kind, String image) {
    Token place = peek(0);
    Token token = new Token();
    token.kind = kind;
    token.image = image;
    token.beginLine = place.beginLine;
    token.beginColumn = place.beginColumn;
    token.endLine = place.endLine;
    token.endColumn = place.endColumn;
    result.add(token);
  }

  static SqlParserPos position(Token token) {
    return new SqlParserPos(token.beginLine, token.beginColumn);
  }
}
