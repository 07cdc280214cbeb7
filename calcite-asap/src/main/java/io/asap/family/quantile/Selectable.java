package io.asap.family.quantile;

import java.util.SplittableRandom;

/** A sequence in which the element of a given rank is found in linear time, by quickselect. */
abstract class Selectable {
  abstract boolean less(int left, int right);

  abstract void swap(int left, int right);

  /**
   * Reorders the positions from {@code first} to {@code last} so that {@code rank} holds what it
   * would if they were sorted, with nothing greater before it and nothing less after it.
   */
  final void select(int first, int last, int rank) {
    int low = first;
    int high = last;
    // Scattered pivots keep sorted and periodic data linear. The seed is fixed so that ties, such
    // as 0.0 and -0.0, fall the same way on every run.
    SplittableRandom random = new SplittableRandom(last);
    while (low < high) {
      swap(low, random.nextInt(low, high + 1));
      int pivot = partition(low, high);
      if (pivot <= rank) {
        low = pivot + 1;
      }
      if (pivot >= rank) {
        high = pivot - 1;
      }
    }
  }

  /** Splits around the element at {@code low}. Both scans stop at ties, which halves runs. */
  private int partition(int low, int high) {
    int left = low + 1;
    int right = high;
    while (true) {
      while (left <= right && less(left, low)) {
        left++;
      }
      while (less(low, right)) {
        right--;
      }
      if (left >= right) {
        swap(low, right);
        return right;
      }
      swap(left++, right--);
    }
  }
}
