package io.asap.selection;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSortedMap;
import java.util.List;
import java.util.Map;

/**
 * A solution of a {@link Problem}.
 *
 * @param producers per selected option, the producer of each of its inputs
 * @param answers per goal, the option that answers it
 * @param gap the share of its cost by which it may exceed the optimum; 0 if it is proven optimal
 */
public record Selection(Map<Integer, List<Integer>> producers, List<Integer> answers, double gap) {
  public Selection {
    producers = ImmutableSortedMap.copyOf(producers);
    answers = ImmutableList.copyOf(answers);
  }
}
