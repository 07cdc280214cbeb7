package io.asap.runtime.batch;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SlotTableTest {
  /** NULL, 0, the empty text and the numbers with equal halves all have the hash code 0. */
  @Test
  void agreesWithAMapWhileObjectsComeAndGo() {
    List<Object> objects = new ArrayList<>(Arrays.asList(null, "", "Aa", "BB"));
    for (long i = 1; i < 60; i++) {
      objects.addAll(List.of(i, i << Integer.SIZE | i, "key" + i));
    }
    Random random = new Random(5);
    for (int count = 1; count < objects.size(); count += 7) {
      SlotTable table = new SlotTable(1);
      Map<Object, Integer> expected = new HashMap<>();
      BitSet taken = new BitSet();
      for (int step = 0; step < 3000; step++) {
        Object object = objects.get(random.nextInt(count));
        Integer slot = expected.remove(object);
        assertThat(table.find(object, SlotTable.hash(object)))
            .isEqualTo(slot == null ? SlotTable.ABSENT : slot);
        if (slot == null) {
          slot = taken.nextClearBit(0);
          table.add(object, SlotTable.hash(object), slot);
          expected.put(object, slot);
        } else {
          table.remove(slot);
        }
        taken.flip(slot);
        assertThat(table.size()).isEqualTo(expected.size());
      }
    }
  }
}
