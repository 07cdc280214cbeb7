package io.asap.cli;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.Locale;

/**
 * Standard output, whose failure ends the command. A {@link PrintWriter} would swallow it and go
 * on.
 */
final class ResultStream extends FilterOutputStream {
  /** The results could not be written. */
  static final class Failure extends UncheckedIOException {
    private static final long serialVersionUID = 1;

    Failure(IOException cause) {
      super("cannot write the results: " + cause.getMessage(), cause);
    }

    /** Returns whether the reader has merely seen enough, as {@code head} does. */
    boolean isClosedPipe() {
      return String.valueOf(getMessage()).toLowerCase(Locale.ROOT).contains("pipe");
    }
  }

  ResultStream(OutputStream out) {
    super(out);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    try {
      out.write(bytes, offset, length);
    } catch (IOException e) {
      throw new Failure(e);
    }
  }
}
