package io.asap.bench;

import static com.google.common.base.Preconditions.checkArgument;

import java.math.BigDecimal;
import java.math.MathContext;

/** A Markdown table on standard output, printed a row at a time. */
public final class Table {
  private final int columns;

  public Table(String title, String... headings) {
    columns = headings.length;
    System.out.printf("%n### %s%n%n| %s |%n", title, String.join(" | ", headings));
    System.out.println("|" + "---|".repeat(columns));
  }

  public void row(String... cells) {
    checkArgument(cells.length == columns, "a row needs %s cells", columns);
    System.out.println("| " + String.join(" | ", cells) + " |");
  }

  /** Returns a number to three significant digits. */
  public static String figure(double value) {
    return Double.isFinite(value)
        ? new BigDecimal(value).round(new MathContext(3)).stripTrailingZeros().toPlainString()
        : String.valueOf(value);
  }

  public static String times(double ratio) {
    return figure(ratio) + "×";
  }

  public static String mebibytes(double bytes) {
    return figure(bytes / (1 << 20)) + " MiB";
  }
}
