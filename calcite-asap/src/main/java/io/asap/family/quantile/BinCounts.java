package io.asap.family.quantile;

import static com.google.common.base.Preconditions.checkState;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.family.Footprint;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A count for each bin, in dense pages of neighbouring bins. Only pages that count something are
 * kept, so neither a distant outlier nor data that has been subtracted holds memory.
 */
final class BinCounts {
  private static final int PAGE_BITS = 4;
  private static final int PAGE = 1 << PAGE_BITS;

  /** The numbers of the pages in use, ascending. Page {@code i}'s counts start at i × PAGE. */
  private int[] pages = {};

  private int size;
  private int[] counts = {};

  /** The counts' upper halves, from the time that the total first exceeds an int. */
  private int @Nullable [] upper;

  private long total;

  /** The place of the page found last, from which the next is guessed. */
  private int recent;

  /** Returns about how many bytes it takes to count values in a run of neighbouring bins. */
  static double bytes(double bins, double values) {
    return 2 * Footprint.OBJECT + Integer.BYTES * (PAGE + 1) * Math.min(values, bins / PAGE + 1);
  }

  long bytes() {
    return Footprint.OBJECT
        + Footprint.array(pages.length, Integer.BYTES)
        + Footprint.array(counts.length, Integer.BYTES) * (upper == null ? 1 : 2);
  }

  long total() {
    return total;
  }

  void increment(int bin) {
    addToTotal(1);
    change(open(bin >> PAGE_BITS) * PAGE + (bin & (PAGE - 1)), 1);
  }

  void decrement(int bin) {
    addToTotal(-1);
    int place = open(bin >> PAGE_BITS);
    int cell = place * PAGE + (bin & (PAGE - 1));
    change(cell, -1);
    if (counts[cell] == 0) {
      dropIfEmpty(place);
    }
  }

  void addAll(BinCounts source) {
    addToTotal(source.total);
    if (size == 0 && source.size > pages.length) {
      resize(source.size);
    }
    for (int i = 0; i < source.size; i++) {
      changePage(open(source.pages[i]), source, i, 1);
    }
  }

  void subtractAll(BinCounts source) {
    addToTotal(-source.total);
    for (int i = 0; i < source.size; i++) {
      int place = open(source.pages[i]);
      changePage(place, source, i, -1);
      dropIfEmpty(place);
    }
  }

  /** Returns the bin that holds the value of a rank, which is from zero to below the total. */
  int binAt(long rank) {
    // High quantiles are the usual ones, so count from the nearer end.
    boolean ascending = rank < total / 2;
    int step = ascending ? 1 : -1;
    int cell = ascending ? 0 : size * PAGE - 1;
    long left = (ascending ? rank : total - 1 - rank) - count(cell);
    while (left >= 0) {
      cell += step;
      left -= count(cell);
    }
    return (pages[cell >> PAGE_BITS] << PAGE_BITS) + (cell & (PAGE - 1));
  }

  void write(Encoder out) {
    out.writeLong(size);
    for (int place = 0; place < size; place++) {
      out.writeLong(pages[place]);
      for (int i = 0; i < PAGE; i++) {
        out.writeLong(count(place * PAGE + i));
      }
    }
  }

  void restore(Decoder in) {
    in.readEach(
        () -> {
          int place = open(in.readInt());
          for (int i = 0; i < PAGE; i++) {
            long count = in.readLong();
            addToTotal(count);
            change(place * PAGE + i, count);
          }
        });
  }

  private void addToTotal(long change) {
    checkState(total + change >= 0, "a count is out of range");
    total += change;
    if (total > Integer.MAX_VALUE && upper == null) {
      upper = new int[counts.length];
    }
  }

  private long count(int cell) {
    return upper == null
        ? counts[cell]
        : ((long) upper[cell] << Integer.SIZE) | Integer.toUnsignedLong(counts[cell]);
  }

  private void change(int cell, long change) {
    long count = count(cell) + change;
    counts[cell] = (int) count;
    if (upper != null) {
      upper[cell] = (int) (count >> Integer.SIZE);
    }
  }

  private void changePage(int place, BinCounts source, int sourcePlace, int sign) {
    int at = place * PAGE;
    int from = sourcePlace * PAGE;
    if (upper == null) {
      for (int i = 0; i < PAGE; i++) {
        counts[at + i] += sign * source.counts[from + i];
      }
    } else {
      for (int i = 0; i < PAGE; i++) {
        change(at + i, sign * source.count(from + i));
      }
    }
  }

  /** Returns the place of a page, which is added if it is not in use. */
  private int open(int page) {
    if (recent < size) {
      int guess = recent + (page - pages[recent]);
      if (guess >= 0 && guess < size && pages[guess] == page) {
        return guess;
      }
    }
    int found = Arrays.binarySearch(pages, 0, size, page);
    recent = found < 0 ? ~found : found;
    if (found < 0) {
      insert(recent, page);
    }
    return recent;
  }

  private void insert(int place, int page) {
    if (size == pages.length) {
      resize(Footprint.grow(size, size + 4));
    }
    moveTail(place, place + 1);
    pages[place] = page;
    Arrays.fill(counts, place * PAGE, (place + 1) * PAGE, 0);
    if (upper != null) {
      Arrays.fill(upper, place * PAGE, (place + 1) * PAGE, 0);
    }
  }

  private void dropIfEmpty(int place) {
    for (int i = 0; i < PAGE; i++) {
      if (count(place * PAGE + i) != 0) {
        return;
      }
    }
    moveTail(place + 1, place);
    if (size < pages.length / 4) {
      resize(2 * size);
    }
  }

  /** Moves the pages from one place onward so that they start at another. */
  private void moveTail(int from, int to) {
    int length = size - from;
    System.arraycopy(pages, from, pages, to, length);
    System.arraycopy(counts, from * PAGE, counts, to * PAGE, length * PAGE);
    if (upper != null) {
      System.arraycopy(upper, from * PAGE, upper, to * PAGE, length * PAGE);
    }
    size = to + length;
  }

  private void resize(int capacity) {
    pages = Arrays.copyOf(pages, capacity);
    counts = Arrays.copyOf(counts, capacity * PAGE);
    if (upper != null) {
      upper = Arrays.copyOf(upper, capacity * PAGE);
    }
  }
}
