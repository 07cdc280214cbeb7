package io.asap.promql;

import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.TokenStream;
import org.antlr.v4.runtime.atn.PredictionMode;

/** Runs the generated parser, within the limits on length and nesting. */
final class Syntax extends PromqlParser {
  private int depth;

  private Syntax(TokenStream tokens) {
    super(tokens);
    removeErrorListeners();
    setErrorHandler(new SyntaxErrors());
    getInterpreter().setPredictionMode(PredictionMode.SLL);
  }

  static Expr parse(String text, PromqlOptions options) {
    Limits.checkLength(text);
    Syntax parser =
        new Syntax(new CommonTokenStream(new PromqlLexer(CharStreams.fromString(text))));
    return new ExprReader(options).expression(parser.query().expression(), 1);
  }

  /** Every cycle of the grammar passes through a left-recursive rule, and so through here. */
  @Override
  public void enterRecursionRule(ParserRuleContext context, int state, int rule, int precedence) {
    Limits.checkDepth(++depth, Position.of(getCurrentToken()));
    super.enterRecursionRule(context, state, rule, precedence);
  }

  @Override
  public void unrollRecursionContexts(ParserRuleContext parent) {
    depth--;
    super.unrollRecursionContexts(parent);
  }
}
