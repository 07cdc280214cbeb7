package io.asap.promql;

import org.apache.calcite.rel.RelNode;

/**
 * A query as relational algebra.
 *
 * @param rel {@code (labels, val)}, or {@code (labels, val, ts)} for a matrix. A scalar or a string
 *     is one row with no labels. An operand that is used twice is one node with two parents.
 */
public record LoweredPromql(ResultType type, RelNode rel) {}
