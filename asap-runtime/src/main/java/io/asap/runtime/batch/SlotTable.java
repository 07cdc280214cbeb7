package io.asap.runtime.batch;

import com.google.common.math.IntMath;
import io.asap.series.Labels;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Finds the slot of an object. A hash lies beside each slot, so that a search reads no object but
 * the one that it finds, and growing reads none.
 */
public final class SlotTable {
  public static final int ABSENT = -1;

  /** Open addressing, at most half full. A place is 0 if free, or a hash and a slot plus one. */
  private long[] places;

  private @Nullable Object[] objectsBySlot;
  private int size;

  /** Creates a table with room for some objects, at least one. */
  public SlotTable(int capacity) {
    places = new long[IntMath.ceilingPowerOfTwo(2 * capacity)];
    objectsBySlot = new Object[capacity];
  }

  public static int hash(@Nullable Object object) {
    return (int) ((plainHash(object) * 0x9e3779b97f4a7c15L) >>> Integer.SIZE);
  }

  /** A test for an interface that fails is slow, so the commonest classes come first. */
  static int plainHash(@Nullable Object object) {
    if (object instanceof String text) {
      return text.hashCode();
    } else if (object instanceof Long number) {
      return number.hashCode();
    } else if (object instanceof KeyIndex.Tuple tuple) {
      return tuple.hashCode();
    } else if (object instanceof Double number) {
      return number.hashCode();
    } else if (object instanceof Labels labels) {
      return labels.strongHash();
    } else if (object instanceof List<?> values) {
      int hash = 0;
      for (Object value : values) {
        hash = 31 * hash + plainHash(value);
      }
      return hash;
    }
    return Objects.hashCode(object);
  }

  int size() {
    return size;
  }

  /** Returns the slot of an object that has a {@link #hash}, or {@link #ABSENT}. */
  public int find(@Nullable Object object, int hash) {
    int mask = places.length - 1;
    for (int at = hash & mask; places[at] != 0; at = (at + 1) & mask) {
      long place = places[at];
      if (hashOf(place) == hash && Objects.equals(object, objectsBySlot[slotOf(place)])) {
        return slotOf(place);
      }
    }
    return ABSENT;
  }

  /** Gives a free slot to an object that has none. */
  public void add(@Nullable Object object, int hash, int slot) {
    if (slot >= objectsBySlot.length) {
      objectsBySlot = Arrays.copyOf(objectsBySlot, 2 * slot);
    }
    objectsBySlot[slot] = object;
    if (2 * ++size > places.length) {
      long[] old = places;
      places = new long[2 * old.length];
      for (long place : old) {
        if (place != 0) {
          insert(place);
        }
      }
    }
    insert(((long) hash << Integer.SIZE) | (slot + 1));
  }

  private void insert(long place) {
    int mask = places.length - 1;
    int at = hashOf(place) & mask;
    while (places[at] != 0) {
      at = (at + 1) & mask;
    }
    places[at] = place;
  }

  /** Frees a slot that is in use. */
  public void remove(int slot) {
    int mask = places.length - 1;
    int at = hash(objectsBySlot[slot]) & mask;
    while (slotOf(places[at]) != slot) {
      at = (at + 1) & mask;
    }
    places[at] = 0;
    objectsBySlot[slot] = null;
    size--;
    // A search stops at a free place, so those that follow it are placed again.
    for (at = (at + 1) & mask; places[at] != 0; at = (at + 1) & mask) {
      long place = places[at];
      places[at] = 0;
      insert(place);
    }
  }

  private static int hashOf(long place) {
    return (int) (place >>> Integer.SIZE);
  }

  private static int slotOf(long place) {
    return (int) place - 1;
  }
}
