package io.asap.page;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Numbers equal values alike, so that a page holds each once. */
final class Numbering<T> {
  private final Map<T, Integer> numbers = new LinkedHashMap<>();

  int of(T value) {
    return numbers.computeIfAbsent(value, unused -> numbers.size());
  }

  /** Returns the values, each at its number. */
  List<T> values() {
    return List.copyOf(numbers.keySet());
  }
}
