package io.asap.server.http;

import com.google.common.base.Suppliers;
import io.asap.engine.Engine;
import io.asap.engine.LiveWorkload;
import io.asap.server.api.Meters;
import io.asap.server.api.ServerOptions;
import io.asap.server.ingest.Ingestion;
import io.asap.server.query.LabelApi;
import io.asap.server.query.QueryApi;
import io.asap.server.query.Statements;
import io.asap.server.upstream.Upstream;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** All that stands between the requests for one live workload and its runtime. */
final class Service {
  /**
   * Without a stated retention, enough is held for Grafana's default six hours and their windows.
   */
  private static final long SPARE_MILLIS = 7 * 3_600_000;

  final Meters meters = new Meters();
  final Ingestion ingestion;
  final Statements statements;
  final HttpHandler handler;

  Service(
      LiveWorkload live,
      Engine engine,
      Supplier<String> page,
      ServerOptions options,
      @Nullable Upstream upstream,
      Consumer<String> log) {
    // The running plan may still have the retention of an earlier workload.
    if (engine.workload().deployment().rawRetentionMillis() == 0) {
      long millis = Math.min(SPARE_MILLIS, live.plan().deployment().maxRawRetentionMillis());
      live.write(
          runtime -> {
            runtime.keepSpareSamples(millis, options.limits().stateBytes() / 2);
            return runtime;
          });
    }
    ingestion = new Ingestion(live, options, meters, log);
    statements = new Statements(live, engine.defaultTarget());
    meters.gauge(
        "asap_cache_bytes",
        "Memory held by recent queries and their finished steps.",
        statements::bytes);
    QueryApi queries =
        new QueryApi(
            statements,
            options.limits(),
            ingestion.losses(),
            ingestion.completeness().orElse(null),
            upstream);
    Routes routes =
        new Routes(
            queries,
            new LabelApi(live, upstream),
            upstream,
            meters::text,
            Suppliers.memoize(page::get));
    handler = new HttpHandler(routes, ingestion, options, meters, log);
  }
}
