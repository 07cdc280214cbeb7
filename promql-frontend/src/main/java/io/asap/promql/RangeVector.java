package io.asap.promql;

import io.asap.time.Span;
import org.apache.calcite.rel.RelNode;

/** A lowered range vector: samples, stale markers included, with their labels in column 0. */
record RangeVector(RelNode rel, int valueColumn, int timeColumn, Span span, LabelFacts facts) {}
