package io.asap.runtime.window;

import io.asap.runtime.batch.HeapSizes;
import io.asap.runtime.batch.SampleRun;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Something worked out once per series. It never has more entries than there were series at once.
 */
final class SeriesCache<T> {
  private Object[] templates = {};
  private final List<@Nullable T> values = new ArrayList<>();

  @SuppressWarnings("ReferenceEquality") // A template stands for its series by identity.
  boolean knows(SampleRun run) {
    return run.id < templates.length && templates[run.id] == run.template;
  }

  @Nullable T get(SampleRun run) {
    return knows(run) ? values.get(run.id) : null;
  }

  void put(SampleRun run, @Nullable T value) {
    if (run.id >= templates.length) {
      templates = Arrays.copyOf(templates, run.id + 1 + run.id / 2);
      values.addAll(Collections.nCopies(templates.length - values.size(), null));
    }
    templates[run.id] = run.template;
    values.set(run.id, value);
  }

  long bytes() {
    return 2L * HeapSizes.REFERENCE * templates.length;
  }
}
