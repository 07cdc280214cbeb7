package io.asap.milp.graph;

/** Something that is paid for once, however many queries use it. */
public sealed interface Resource permits Node, Arc, HeldData {}
