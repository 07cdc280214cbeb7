package io.asap.runtime.dataflow;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import io.asap.binary.Decoder;
import io.asap.runtime.batch.TimeLimits;
import io.asap.runtime.evidence.FactChecks;
import io.asap.runtime.storage.MetricSource;
import io.asap.runtime.storage.SeriesSnapshot;
import io.asap.runtime.storage.SeriesStore;
import io.asap.runtime.storage.Source;
import io.asap.runtime.window.Chain;
import io.asap.series.Labels;
import io.asap.series.MetricTable;
import java.io.InputStream;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Reads the parts of a checkpoint into a dataflow. */
public final class Recovery {
  public static final String HEAD = "head";
  public static final String FORGOTTEN = "forgotten metrics";
  public static final String GIVEN_UP = "history given up";
  public static final String HOLDS = "holds of ";

  /** A checkpoint of the first release lacks this part. */
  public static final String SERIES = "series";

  private final Dataflow dataflow;
  private final List<String> identities;
  private final Function<String, Optional<InputStream>> parts;
  private final Interner<Object> shared = Interners.newStrongInterner();

  /** The labels of the series, which the parts after that of the series refer to. */
  private List<Labels> listed = List.of();

  /** Creates a recovery, given each node's identity, which is the name of its part. */
  public Recovery(
      Dataflow dataflow, List<String> identities, Function<String, Optional<InputStream>> parts) {
    this.dataflow = dataflow;
    this.identities = identities;
    this.parts = parts;
  }

  private Optional<Decoder> open(String part) {
    return parts.apply(part).map(in -> Labels.decoder(in, shared).withListed(listed));
  }

  private Optional<Decoder> open(int node) {
    return open(identities.get(node));
  }

  /** Restores every part, and moves the clock to the time of the checkpoint. */
  public void run(FactChecks facts) {
    checkState(
        dataflow.eventTime() == TimeLimits.NEVER
            && dataflow.sources().values().stream().allMatch(s -> s.lastTime() == TimeLimits.NEVER),
        "a checkpoint is restored before the first row");
    Decoder head = open(HEAD).orElseThrow();
    long eventTime = head.readLong();
    restoreSources(head);
    Optional<Decoder> series = open(SERIES);
    series.ifPresent(in -> listed = SeriesSnapshot.restore(in, dataflow.series()));
    facts.byIdentity().forEach((identity, check) -> open(identity).ifPresent(check::restore));

    // Results that are new to the plan are computed for their history, so chains reach back for it.
    long fillFrom = eventTime;
    for (Map.Entry<Integer, Results<?>> entry : dataflow.keptResults().entrySet()) {
      Results<?> kept = entry.getValue();
      kept.advanceTo(eventTime);
      if (!open(entry.getKey()).map(kept::restore).orElse(false)) {
        fillFrom = Math.min(fillFrom, kept.keptFrom());
      }
    }
    for (Map.Entry<Integer, Chain> entry : dataflow.chains().entrySet()) {
      int node = entry.getKey();
      entry
          .getValue()
          .restore(open(node).orElse(null), series.isEmpty(), fillFrom, dataflow.matchers(node));
    }
    if (eventTime != TimeLimits.NEVER) {
      TimeLimits.check(eventTime);
      dataflow.advanceTo(eventTime);
      open(GIVEN_UP).ifPresent(dataflow.trimmer()::restore);
    }
  }

  private void restoreSources(Decoder head) {
    SeriesStore series = dataflow.series();
    long lastTime = head.readLong();
    boolean hasEveryMetric = head.readBoolean();
    checkArgument(
        hasEveryMetric || !series.keepsEveryMetric(), "the checkpoint lacks some metrics' samples");
    Set<String> metrics = new LinkedHashSet<>();
    head.readEach(() -> metrics.add(head.readString()));
    Set<Source> sources = new LinkedHashSet<>(dataflow.sources().values());
    metrics.stream().map(series::metric).filter(Objects::nonNull).forEach(sources::add);
    open(FORGOTTEN).ifPresent(series.forgotten()::restore);
    for (Source source : sources) {
      Optional<Decoder> saved = open(source.identity());
      boolean isAll = source.name.equals(MetricTable.ALL.name());
      if (saved.isPresent()) {
        source.restore(saved.get());
      } else if (!hasEveryMetric || !(source instanceof MetricSource)) {
        source.missed(lastTime);
      } else {
        series.forgotten().recall(source);
      }
      // The past of each metric is in that metric's part alone, as its series are in format 1.
      for (String metric : isAll ? metrics : Set.<String>of()) {
        Decoder own =
            metric.equals(source.name) ? null : open(MetricSource.identityOf(metric)).orElseThrow();
        if (own != null) {
          ((MetricSource) source)
              .restoreFromMetric(own, saved.isEmpty(), series.metric(metric) == null);
        }
      }
      if (source instanceof MetricSource metric) {
        metric.restoreHolds(open(HOLDS + source.identity()).orElse(null));
      }
    }
  }
}
