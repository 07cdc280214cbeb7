package io.asap.family;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.function.Statistic;
import java.util.function.UnaryOperator;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * The state of one key, such as one sketch. {@link States#of} makes a column of them. It is never
 * given a NULL, and is used by one thread at a time.
 *
 * @param <S> the implementing class
 */
@API(status = API.Status.STABLE)
public interface SummaryState<S> {
  /** Adds an argument that is a {@code double}. */
  default void add(double value) {
    addObject(value);
  }

  /** Adds a row's argument, or a {@code List} if there are several. */
  void addObject(Object value);

  /** Adds a state of the same size, which must be left unchanged and must not be kept. */
  void merge(S source);

  /** Takes away a state that was merged before, if the family {@linkplain Family#subtracts can}. */
  default void subtract(S source) {
    throw new UnsupportedOperationException("this family cannot subtract");
  }

  /** See {@link States#compact}. */
  default void compact(UnaryOperator<String> shared) {}

  /** Reads a statistic, also from an empty state. A number may be of any class. */
  @Nullable Object read(Statistic statistic, ReadContext context);

  /** Writes the state in its family's {@linkplain Family#version format}. */
  void write(Encoder out);

  /** Makes this empty state the one that {@link #write} wrote. */
  void restore(Decoder in);

  /** Returns about how many bytes it holds now. */
  long bytes();

  /**
   * A state that takes every number as a {@code double}, and so needs no box.
   *
   * @param <S> the implementing class
   */
  interface OfDouble<S> extends SummaryState<S> {
    @Override
    void add(double value);

    @Override
    default void addObject(Object value) {
      add(((Number) value).doubleValue());
    }
  }
}
