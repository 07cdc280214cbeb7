package io.asap.accuracy;

import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * A value and what it stands on. While the basis is open the value is the most favourable that the
 * missing facts could give: it may prune, but it is never a guarantee.
 */
public record Claim<T>(T value, Basis basis) {
  /** Returns a claim that needs no evidence. */
  public static <T> Claim<T> of(T value) {
    return new Claim<>(value, Basis.NONE);
  }

  public <R> Claim<R> map(Function<T, R> function) {
    return new Claim<>(function.apply(value), basis);
  }

  /** Returns a claim that follows from this one and another. */
  public <U, R> Claim<R> and(Claim<U> other, BiFunction<T, U, R> function) {
    return new Claim<>(function.apply(value, other.value), basis.and(other.basis));
  }

  /** Returns this claim, made to stand on something more. */
  public Claim<T> given(Basis more) {
    return new Claim<>(value, basis.and(more));
  }
}
