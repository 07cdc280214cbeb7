package io.asap.load;

/** Reads one kind of file, which it knows by its content. */
public interface Importer {
  boolean recognizes(SourceFile file);

  /** Declares what a file holds; {@code defaults} are those in force where it is included. */
  void read(SourceFile file, Settings defaults, Declarations declarations);
}
