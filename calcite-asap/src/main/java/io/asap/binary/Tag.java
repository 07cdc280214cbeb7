package io.asap.binary;

import com.google.common.collect.ImmutableList;

/** The kinds of value. A kind is stored as its position here, so a new one goes last. */
enum Tag {
  NULL,
  BOOLEAN,
  BYTE,
  SHORT,
  INTEGER,
  LONG,
  FLOAT,
  DOUBLE,
  DECIMAL,
  STRING,
  BINARY,
  UUID,
  LABELS,
  /** Labels that the stream has held before, by their number. */
  KNOWN_LABELS,
  STRUCT,
  LIST,
  MAP;

  static final ImmutableList<Tag> ALL = ImmutableList.copyOf(values());
}
