package io.asap.milp;

/**
 * A kind of constraint. Three letters need no rows: G and H, since only admissible edges have a
 * variable, and I, the variables' domains.
 */
enum Row {
  ONE_PRODUCER("A", "one producer per used input"),
  PRODUCER_RUNS("B", "a producer that is read runs"),
  ONE_ANSWER("C", "one answer per query"),
  ANSWER_RUNS("D", "an answer runs"),
  ORDER("E", "no cycle"),
  HAS_READER("F", "what runs has a reader"),
  ACCURACY("K", "errors within caps and targets"),
  LANE("L", "each branch of a query pays in full"),
  RETENTION("R", "what is needed is held"),
  MEMORY("M", "memory within the budget"),
  CUT("X", "not a selection that failed the audit");

  final String letter;
  final String meaning;

  Row(String letter, String meaning) {
    this.letter = letter;
    this.meaning = meaning;
  }
}
