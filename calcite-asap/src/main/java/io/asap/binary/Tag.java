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
  MAP,
  /** Labels of a list that writer and reader both have, by their position. */
  LISTED_LABELS;

  static final ImmutableList<Tag> ALL = ImmutableList.copyOf(values());
}
