package io.asap.time;

/** The times {@code start < time <= end}. */
public record Interval(long start, long end) {
  public boolean isEmpty() {
    return end <= start;
  }

  public boolean contains(long time) {
    return start < time && time <= end;
  }
}
