package io.asap.sql;

import com.google.common.collect.Lists;
import io.asap.sql.macro.SourcePositions;
import io.asap.workload.InputException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a statement within the stack. The parser makes a chain of 600 ORs a tree 600 deep, and
 * Calcite's later steps take several frames for each level.
 */
final class ExpressionLimits {
  private static final int MAX_TERMS = 2_000;
  private static final int MAX_DEPTH = 250;

  /** A chain this short is left as it was parsed. */
  private static final int FEW_TERMS = 16;

  private int depth;

  static InputException tooDeep() {
    return new InputException(
        "the statement is nested more than %d levels deep; split it into views"
            .formatted(MAX_DEPTH));
  }

  /** Goes one level down, into a node whose chain of ANDs or ORs is first made a balanced tree. */
  @Nullable SqlNode descend(@Nullable SqlNode node, UnaryOperator<@Nullable SqlNode> visit) {
    // The branches of a long UNION take little stack.
    int step = node instanceof SqlCall && !node.isA(SqlKind.SET_QUERY) ? 1 : 0;
    depth += step;
    try {
      if (depth > MAX_DEPTH) {
        throw tooDeep();
      }
      boolean isChain =
          node != null && (node.getKind() == SqlKind.AND || node.getKind() == SqlKind.OR);
      return visit.apply(isChain && node instanceof SqlCall chain ? balanced(chain) : node);
    } finally {
      depth -= step;
    }
  }

  private static SqlNode balanced(SqlCall chain) {
    List<SqlNode> terms = new ArrayList<>();
    SqlNode rest = chain;
    while (rest.getKind() == chain.getKind()
        && rest instanceof SqlCall link
        && link.operandCount() == 2) {
      terms.add(link.operand(1));
      rest = link.operand(0);
    }
    terms.add(rest);
    if (terms.size() > MAX_TERMS) {
      throw SourcePositions.at(
          chain.getParserPosition(),
          "the condition has more than %d terms; use IN, or join with a table of the values"
              .formatted(MAX_TERMS));
    }
    return terms.size() <= FEW_TERMS ? chain : tree(chain.getOperator(), Lists.reverse(terms));
  }

  private static SqlNode tree(SqlOperator connective, List<SqlNode> terms) {
    int half = terms.size() / 2;
    return half == 0
        ? terms.get(0)
        : connective.createCall(
            SqlParserPos.sum(terms),
            tree(connective, terms.subList(0, half)),
            tree(connective, Util.skip(terms, half)));
  }
}
