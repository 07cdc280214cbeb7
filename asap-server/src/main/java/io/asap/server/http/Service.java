package io.asap.server.http;

import com.google.common.base.Suppliers;
import io.asap.accuracy.Target;
import io.asap.engine.LiveWorkload;
import io.asap.server.api.Meters;
import io.asap.server.api.ServerOptions;
import io.asap.server.ingest.Ingestion;
import io.asap.server.query.LabelApi;
import io.asap.server.query.QueryApi;
import io.asap.server.query.Statements;
import io.asap.server.upstream.Upstream;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** All that stands between the requests for one live workload and its runtime. */
final class Service {
  final Meters meters = new Meters();
  final Ingestion ingestion;
  final Statements statements;
  final HttpHandler front;

  Service(
      LiveWorkload live,
      Target defaultTarget,
      Supplier<String> page,
      ServerOptions options,
      @Nullable Upstream upstream,
      ExecutorService workers,
      Consumer<String> log) {
    ingestion = new Ingestion(live, options, meters, log);
    statements = new Statements(live, defaultTarget, options.limits());
    QueryApi queries =
        new QueryApi(
            statements,
            options.limits(),
            ingestion.losses(),
            ingestion.completeness().orElse(null),
            upstream,
            workers);
    Routes routes =
        new Routes(
            queries,
            new LabelApi(live, upstream),
            upstream,
            meters::text,
            Suppliers.memoize(page::get));
    front = new HttpHandler(routes, ingestion, options, meters, log);
  }
}
