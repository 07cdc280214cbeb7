package io.asap.runtime.batch;

/** A count of work done. */
public final class Counter {
  private long count;

  public void add(long amount) {
    count += amount;
  }

  public long get() {
    return count;
  }
}
