package io.asap.family.exact;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.family.Footprint;
import io.asap.family.ReadContext;
import io.asap.family.SummaryState;
import io.asap.function.SqlOrder;
import io.asap.function.Statistic;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The values of the rows with the least and the greatest key. A lone argument is its own key. */
final class OutermostRows implements SummaryState<OutermostRows> {
  private @Nullable Object leastKey;
  private @Nullable Object ofLeast;
  private @Nullable Object greatestKey;
  private @Nullable Object ofGreatest;

  @Override
  public void addObject(Object value) {
    if (value instanceof List<?> pair) {
      add(pair.get(0), pair.get(1));
    } else {
      add(value, value);
    }
  }

  private void add(@Nullable Object value, @Nullable Object key) {
    if (value == null || key == null) {
      return;
    }
    if (leastKey == null || SqlOrder.compare(key, leastKey) < 0) {
      leastKey = key;
      ofLeast = value;
    }
    if (greatestKey == null || SqlOrder.compare(key, greatestKey) > 0) {
      greatestKey = key;
      ofGreatest = value;
    }
  }

  @Override
  public void merge(OutermostRows source) {
    add(source.ofLeast, source.leastKey);
    add(source.ofGreatest, source.greatestKey);
  }

  @Override
  public @Nullable Object read(Statistic statistic, ReadContext context) {
    return statistic == Statistic.Outermost.ARG_MIN ? ofLeast : ofGreatest;
  }

  @Override
  public void write(Encoder out) {
    out.writeValues(Arrays.asList(ofLeast, leastKey, ofGreatest, greatestKey));
  }

  @Override
  public void restore(Decoder in) {
    Object[] values = in.readRow();
    add(values[0], values[1]);
    add(values[2], values[3]);
  }

  @Override
  public long bytes() {
    return 2L * Footprint.OBJECT + Footprint.of(ofLeast) + Footprint.of(ofGreatest);
  }
}
