package io.asap.cli;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.base.Stopwatch;
import com.google.common.base.Strings;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;

/**
 * A line at the foot of a terminal that says what a long command is doing. It makes way for all
 * else that is written there, and leaves no trace.
 */
final class Progress implements AutoCloseable {
  /** A shorter command shows nothing. */
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  private static final int MILLIS_PER_REDRAW = 250;

  private final PrintStream terminal;
  private String step = "";
  private int lettersShown;
  private boolean midLine;
  private volatile double share = Double.NaN;
  private volatile boolean closed;

  Progress(OutputStream terminal) {
    this.terminal = new PrintStream(terminal, false, StandardCharsets.UTF_8);
  }

  /** Keeps the line up to date until this is closed. Nothing is shown without this call. */
  void start() {
    Stopwatch watch = Stopwatch.createStarted();
    Thread clock =
        new Thread(
            () -> {
              while (!closed) {
                draw(watch.elapsed());
                Uninterruptibles.sleepUninterruptibly(MILLIS_PER_REDRAW, MILLISECONDS);
              }
            },
            "progress");
    clock.setDaemon(true);
    clock.start();
  }

  /** Names the work that begins now, in a few words, so that the line does not wrap. */
  synchronized void begin(String work) {
    step = work;
    share = Double.NaN;
  }

  /** Says what share of that work is done. It is cheap enough to call for every evaluation. */
  void reach(double done) {
    share = done;
  }

  synchronized void draw(Duration elapsed) {
    if (closed || midLine || step.isEmpty() || elapsed.compareTo(PATIENCE) < 0) {
      return;
    }
    String percent = Double.isNaN(share) ? "" : ", " + (int) (100 * share) + "%";
    String line = "asap: " + step + percent + " (" + elapsed.toSeconds() + " s)";
    terminal.print("\r" + Strings.padEnd(line, lettersShown, ' '));
    terminal.flush();
    lettersShown = Math.max(lettersShown, line.length());
  }

  /** Wraps a stream that ends on the same terminal. */
  OutputStream beside(OutputStream stream) {
    return new FilterOutputStream(stream) {
      @Override
      public void write(int oneByte) throws IOException {
        write(new byte[] {(byte) oneByte}, 0, 1);
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        synchronized (Progress.this) {
          erase();
          out.write(bytes, offset, length);
          midLine = length == 0 ? midLine : bytes[offset + length - 1] != '\n';
        }
      }
    };
  }

  private void erase() {
    if (lettersShown > 0) {
      terminal.print("\r" + " ".repeat(lettersShown) + "\r");
      terminal.flush();
      lettersShown = 0;
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    erase();
  }
}
