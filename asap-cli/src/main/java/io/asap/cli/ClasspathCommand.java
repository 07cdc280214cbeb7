package io.asap.cli;

import java.io.PrintWriter;
import picocli.CommandLine.Command;

/** {@code asap classpath}. */
@Command(
    name = "classpath",
    description = "Print the jars that a Java program or a JDBC client needs to use ASAP.",
    footer = "  java -cp \"$(asap classpath)\" MyProgram.java")
final class ClasspathCommand implements Subcommand {
  @Override
  public int run(PrintWriter out, PrintWriter err) {
    out.println(System.getProperty("java.class.path"));
    return Main.DONE;
  }
}
