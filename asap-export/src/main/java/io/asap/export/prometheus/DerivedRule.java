package io.asap.export.prometheus;

/**
 * A cheaper way to record a rule's series: from those of a finer rule, earlier in its group.
 *
 * @param written the rule's name and home, with an expression that reads the source
 */
record DerivedRule(NewRule written, NewRule source) {}
