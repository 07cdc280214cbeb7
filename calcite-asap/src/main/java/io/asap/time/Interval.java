package io.asap.time;

/** The times {@code start < time <= end}. */
public record Interval(long start, long end) {
  public boolean isEmpty() {
    return end <= start;
  }

  public boolean contains(long time) {
    return start < time && time <= end;
  }

  /** Returns the shortest interval that holds this and another. */
  public Interval hull(Interval other) {
    return new Interval(Math.min(start, other.start), Math.max(end, other.end));
  }
}
