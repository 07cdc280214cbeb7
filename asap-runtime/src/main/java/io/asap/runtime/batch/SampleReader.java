package io.asap.runtime.batch;

/** The samples of one series, wherever they lie. */
@FunctionalInterface
public interface SampleReader {
  /** Makes a run that has arrays of its own show the samples of {@code (start, end]}. */
  void read(long start, long end, SampleRun into);

  /** Returns the time of the newest sample up to a time if that is quickly found, or else less. */
  default long floor(long time) {
    return Long.MIN_VALUE;
  }

  /** Returns a reader of the samples that it has now, whatever it takes later. */
  default SampleReader frozen() {
    return this;
  }
}
