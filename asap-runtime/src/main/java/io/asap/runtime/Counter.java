package io.asap.runtime;

/** A count of work done. */
final class Counter {
  private long count;

  void add(long amount) {
    count += amount;
  }

  long get() {
    return count;
  }
}
