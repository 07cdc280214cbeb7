package io.asap.memo;

import java.util.BitSet;

/** Finds the groups that one query may read twice: those under two inputs of one operator. */
final class CommonInputs {
  private final BitSet common = new BitSet();

  CommonInputs(Memo memo) {
    for (Group group : memo.groups()) {
      for (Candidate member : group.members()) {
        if (member.inputs().size() > 1) {
          compareInputs(member);
        }
      }
    }
  }

  boolean contains(Group group) {
    return common.get(group.id());
  }

  private void compareInputs(Candidate member) {
    BitSet earlier = new BitSet();
    for (Group input : member.inputs()) {
      BitSet below = new BitSet();
      visit(input, below);
      below.stream().filter(earlier::get).forEach(common::set);
      earlier.or(below);
    }
  }

  private static void visit(Group group, BitSet visited) {
    if (!visited.get(group.id())) {
      visited.set(group.id());
      group.inputs().forEach(input -> visit(input, visited));
    }
  }
}
