package io.asap.runtime.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.runtime.batch.TimeLimits;
import io.asap.series.LabelMatcher;
import io.asap.series.MetricTable;
import io.asap.time.Interval;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import org.apache.calcite.avatica.util.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * The metrics that the plan does not read and whose last series has expired. Only a hash of each
 * name stays, so that a read of such a metric's past is not taken for empty.
 */
public final class ForgottenMetrics {
  private static final int EXPECTED_NAMES = 100_000;

  /** It stands for them all. */
  final MetricSource source;

  private volatile @Nullable BloomFilter<CharSequence> names;

  ForgottenMetrics(MetricSource source) {
    this.source = source;
  }

  void add(MetricSource metric) {
    source.inherit(
        metric.firstTime(),
        Math.max(metric.lastTime(), metric.droppedThrough(List.of())),
        TimeLimits.NEVER);
    BloomFilter<CharSequence> known =
        Objects.requireNonNullElseGet(
            names, () -> BloomFilter.create(Funnels.stringFunnel(UTF_8), EXPECTED_NAMES));
    known.put(metric.name);
    names = known;
  }

  private boolean mayInclude(String name) {
    BloomFilter<CharSequence> known = names;
    return known != null && (name.equals(MetricTable.ALL.name()) || known.mightContain(name));
  }

  /** Tells a source without a past of its own that its metric may have had samples before. */
  public void recall(Source metric) {
    if (mayInclude(metric.name)) {
      metric.inherit(source.firstTime(), source.lastTime(), source.lastTime());
    }
  }

  /** Refuses a read of times at which a metric may have had samples. */
  void checkHeld(String metric, List<LabelMatcher> matchers, Interval interval) {
    if (mayInclude(metric) && interval.start() < source.lastTime()) {
      source.checkRawHeld(interval, matchers);
    }
  }

  public void write(Encoder out) {
    BloomFilter<CharSequence> known = names;
    out.writeBoolean(known != null);
    if (known != null) {
      out.writeLong(source.firstTime());
      out.writeLong(source.lastTime());
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      try {
        known.writeTo(bytes);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      out.writeValue(new ByteString(bytes.toByteArray()));
    }
  }

  public void restore(Decoder in) {
    if (in.readBoolean()) {
      long first = in.readLong();
      long last = in.readLong();
      source.inherit(first, last, last);
      byte[] bytes = in.readValue(ByteString.class).getBytes();
      try {
        names = BloomFilter.readFrom(new ByteArrayInputStream(bytes), Funnels.stringFunnel(UTF_8));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
