package io.asap.export.prometheus;

/**
 * A cheaper way to record a rule's series: from those of another rule, earlier in its group.
 *
 * @param written the rule's name and home, with an expression that reads the source
 */
record DerivedRule(RecordingRule written, RecordingRule source) {
  static DerivedRule of(RecordingRule rule, String expression, RecordingRule source) {
    return new DerivedRule(new RecordingRule(rule.name(), expression, rule.home()), source);
  }

  /**
   * Returns a query for what this tick has recorded of some series. An older sample would be of a
   * failed evaluation, or of a series that ended during a restart.
   */
  static String thisTick(String selector) {
    return "last_over_time(" + selector + "[1s])";
  }
}
