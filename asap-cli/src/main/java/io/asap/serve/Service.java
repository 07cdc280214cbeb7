package io.asap.serve;

import com.google.common.base.Suppliers;
import io.asap.accuracy.Target;
import io.asap.engine.LiveWorkload;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** All that stands between the requests for one live workload and its runtime. */
final class Service {
  final Meters meters = new Meters();
  final Ingestion ingestion;
  final Statements statements;
  final Front front;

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
            () -> meters.text() + ingestion.gauges(),
            Suppliers.memoize(page::get));
    front = new Front(routes, ingestion, options, meters, log);
  }
}
