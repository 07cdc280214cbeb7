package io.asap.server.upstream;

import io.asap.series.LabelMatcher;
import io.asap.series.SeriesSelector;
import io.asap.server.api.Reply;
import io.asap.server.ingest.Ingestion;
import io.asap.server.ingest.RemoteProtocol;
import io.asap.server.ingest.WriteBatch;
import io.asap.time.Interval;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpStatus;
import org.jspecify.annotations.Nullable;

/** Reads raw samples from the upstream: by remote read if it has that, and else by queries. */
final class SampleFetcher {
  private final UpstreamWatch watch;
  private final Upstream upstream;
  private final Ingestion ingestion;
  private final Consumer<String> log;

  /** Null until a remote read has succeeded, or has failed where a query succeeded. */
  private volatile @Nullable Boolean hasRemoteRead;

  SampleFetcher(UpstreamWatch watch, Ingestion ingestion, Consumer<String> log) {
    this.watch = watch;
    this.upstream = watch.upstream();
    this.ingestion = ingestion;
    this.log = log;
  }

  /**
   * Returns all the samples of some series in an interval, staleness markers included.
   *
   * @throws ApiException with the status 413 if that is too much at once
   */
  WriteBatch fetch(SeriesSelector selector, Interval interval, long deadlineNanos) {
    // A remote read adds the external labels, and a query does not.
    if (watch.settings().ambiguous()
        || watch.settings().hidesHistograms()
        || Boolean.FALSE.equals(hasRemoteRead)) {
      return byQueries(selector, interval, deadlineNanos);
    }
    List<LabelMatcher> matchers = new ArrayList<>();
    for (LabelMatcher matcher : selector.allMatchers()) {
      // Prometheus takes an equality with an external label to mean that a series lacks it.
      boolean isExternal =
          matcher.operator().equals("=")
              && watch.settings().externalLabels().containsKey(matcher.name());
      matchers.add(
          isExternal
              ? new LabelMatcher(matcher.name(), "=~", Pattern.quote(matcher.text()))
              : matcher);
    }
    Reply reply = upstream.read(RemoteProtocol.readRequest(interval, matchers), deadlineNanos);
    if (reply.status() == HttpStatus.OK_200) {
      hasRemoteRead = true;
      return ingestion.decode(reply.body()).clip(selector, interval);
    }
    boolean mayLackRoute =
        reply.status() == HttpStatus.NOT_IMPLEMENTED_501
            || (HttpStatus.isClientError(reply.status())
                && reply.status() != HttpStatus.TOO_MANY_REQUESTS_429);
    if (hasRemoteRead != null || !mayLackRoute) {
      throw upstream.failure(reply);
    }
    WriteBatch batch = byQueries(selector, interval, deadlineNanos);
    hasRemoteRead = false;
    log.accept(
        "the upstream answers a remote read with status %d, so it is read by its query API"
            .formatted(reply.status()));
    return batch;
  }

  private WriteBatch byQueries(SeriesSelector selector, Interval interval, long deadlineNanos) {
    QueriedSamples queried = new QueriedSamples(watch, selector, interval, deadlineNanos);
    return ingestion.batchOf(queried.samples, queried.histograms).clip(selector, interval);
  }
}
