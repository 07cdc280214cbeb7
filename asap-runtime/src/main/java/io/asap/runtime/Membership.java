package io.asap.runtime;

/**
 * What is known of whether a top-k returned the true k items. An answer that rests on several, one
 * per partition for instance, has the weakest: the last in this order.
 */
public enum Membership {
  /** No sketch chose the rows. */
  EXACT,
  /**
   * A sketch chose them, and the least that a returned item can weigh is more than any other can.
   * They are the true top k if the scores are within their bound.
   */
  CERTIFIED,
  /** A sketch chose them, and one that was left out may weigh as much as one that was returned. */
  UNCERTIFIED
}
