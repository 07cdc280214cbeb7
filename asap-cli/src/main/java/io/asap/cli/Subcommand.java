package io.asap.cli;

import java.io.PrintWriter;

/** One of the things that {@code asap} does. */
interface Subcommand {
  /** Returns the exit status. */
  int run(PrintWriter out, PrintWriter err);
}
