package io.asap.data;

import org.jspecify.annotations.Nullable;

/**
 * The cells that keep a column of text from being read as numbers, each in words with its place.
 *
 * @param first the first cell that is no number
 * @param odd the cell that made the column text, if most of the others are numbers
 */
record NonNumbers(@Nullable String first, @Nullable String odd) {}
