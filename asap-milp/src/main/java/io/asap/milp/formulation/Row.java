package io.asap.milp.formulation;

/** The kinds of rows. G, H and I only say which variables exist, and so have none. */
public enum Row {
  A("one producer per input"),
  B("a producer runs"),
  C("one answer per query"),
  D("an answer runs"),
  E("no cycle"),
  F("what runs has a reader"),
  K("errors are within their limits"),
  R("what is needed is held"),
  M("memory is within the budget"),
  L("each branch of a query pays in full"),
  X("a solution that failed the audit is cut off");

  private final String meaning;

  Row(String meaning) {
    this.meaning = meaning;
  }

  public String meaning() {
    return meaning;
  }
}
