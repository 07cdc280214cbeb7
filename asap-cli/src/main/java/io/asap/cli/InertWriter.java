package io.asap.cli;

import com.google.common.base.CharMatcher;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;

/**
 * Writes text that cannot steer a terminal, whatever a file or a request put into it. Each control
 * character but a tab and a line's end becomes U+FFFD.
 */
final class InertWriter extends Writer {
  private static final CharMatcher CONTROL =
      CharMatcher.javaIsoControl().and(CharMatcher.noneOf("\t\n" + System.lineSeparator()));

  private final Writer out;

  private InertWriter(Writer out) {
    this.out = out;
  }

  /** Holds nothing back, so the two writers may be used in turn. */
  static PrintWriter over(PrintWriter out, boolean flushLines) {
    return new PrintWriter(new InertWriter(out), flushLines);
  }

  @Override
  public void write(char[] text, int start, int length) throws IOException {
    out.write(CONTROL.replaceFrom(new String(text, start, length), '\uFFFD'));
  }

  @Override
  public void flush() throws IOException {
    out.flush();
  }

  @Override
  public void close() throws IOException {
    out.close();
  }
}
