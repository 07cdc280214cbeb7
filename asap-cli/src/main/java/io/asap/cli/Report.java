package io.asap.cli;

import java.io.PrintWriter;
import java.util.Map;

/** Something that {@code asap plan} can show. */
interface Report {
  void print(PrintWriter out);

  /** Returns the same as maps, lists and records for {@link JsonOutput}. */
  Map<String, Object> json();
}
