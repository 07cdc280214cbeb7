package io.asap.binary;

import java.util.Map;

/** A map that a stream holds once, however often it is written: the labels of a series. */
public interface LabelSet extends Map<String, String> {}
