package io.asap.server.http;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.asap.server.api.ApiException;
import io.asap.server.api.Meters;
import io.asap.server.api.ServerOptions;
import io.asap.server.audit.Auditor;
import io.asap.server.ingest.Ingestion;
import io.asap.server.ingest.SenderLabels;
import io.asap.server.observe.RequestTimes;
import io.asap.server.observe.Traffic;
import io.asap.server.planning.ChosenPlan;
import io.asap.server.planning.Replanner;
import io.asap.server.planning.WorkloadFiles;
import io.asap.server.query.LabelApi;
import io.asap.server.query.QueryApi;
import io.asap.server.upstream.Backfill;
import io.asap.server.upstream.Completeness;
import io.asap.server.upstream.Follower;
import io.asap.server.upstream.Mirror;
import io.asap.server.upstream.Upstream;
import io.asap.server.upstream.UpstreamWatch;
import io.asap.workload.InputException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A running plan, and all that works on it: writes, queries, the upstream and changes of plan. */
final class Service implements AutoCloseable {
  private static final long PAUSE_MILLIS = 250;

  final Ingestion ingestion;
  final Replanner replanner;
  final Routes routes;

  private final ExecutorService background =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("asap-serve-%d").build());
  private final Consumer<String> log;

  /** Restores what the data folder holds into a plan. */
  Service(
      WorkloadFiles files,
      ChosenPlan plan,
      ServerOptions options,
      @Nullable UpstreamWatch watch,
      Meters meters,
      Consumer<String> log) {
    this.log = log;
    SenderLabels labels =
        watch == null
            ? SenderLabels.of(options.externalLabels(), options.replicaLabel())
            : watch.settings().senderLabels(options.replicaLabel());
    ingestion = new Ingestion(plan.start(options.limits()), options, labels, meters, log);
    try {
      plan.save(options.dataFolder());
      repeat(ingestion::tidy);
      Traffic traffic = new Traffic();
      Mirror mirror = watch == null ? null : new Mirror(watch, ingestion);
      replanner =
          new Replanner(
              files,
              plan,
              options,
              ingestion,
              traffic,
              watch,
              mirror == null ? () -> {} : mirror::adopt,
              meters,
              log);
      QueryApi.Beside beside = null;
      if (watch != null && mirror != null) {
        Follower follower = new Follower(mirror, options, meters, log);
        Completeness completeness = new Completeness(follower);
        Auditor auditor =
            new Auditor(watch.upstream(), completeness, options.auditShare(), meters, log);
        beside = new QueryApi.Beside(watch, completeness, auditor);
        repeat(follower::visitAll);
        repeat(new Backfill(follower, meters, log)::fillAll);
        repeat(auditor::checkAll);
      }
      Upstream upstream = watch == null ? null : watch.upstream();
      RequestTimes times = new RequestTimes();
      routes =
          new Routes(
              new QueryApi(
                  replanner::statements, ingestion, traffic, times, options.limits(), beside),
              new LabelApi(ingestion::live, upstream),
              new PageApi(replanner, times, beside == null ? null : beside.auditor(), background),
              upstream,
              replanner,
              ingestion);
      background.execute(replanner.statements()::preparePlanned);
      repeat(
          () -> {
            ingestion.retry();
            replanner.review();
          });
    } catch (RuntimeException | Error e) {
      background.shutdownNow();
      ingestion.close();
      throw e;
    }
  }

  private interface Chore {
    void run() throws InterruptedException;
  }

  /** Does something again and again. A fault is logged once, until another takes its place. */
  private void repeat(Chore chore) {
    background.execute(
        () -> {
          String logged = "";
          try {
            while (true) {
              try {
                chore.run();
              } catch (ApiException e) {
                // The upstream and the ingestion log their own trouble, which may pass.
                TimeUnit.MILLISECONDS.sleep(2 * PAUSE_MILLIS);
              } catch (RuntimeException | OutOfMemoryError e) {
                if (!logged.equals(e.toString()) && !background.isShutdown()) {
                  logged = e.toString();
                  log.accept(
                      e instanceof InputException
                          ? requireNonNull(e.getMessage())
                          : "internal error: " + Throwables.getStackTraceAsString(e));
                }
              }
              TimeUnit.MILLISECONDS.sleep(PAUSE_MILLIS);
            }
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
          }
        });
  }

  /** Finishes the write under way, and closes the data folder. */
  @Override
  public void close() {
    background.shutdownNow();
    ingestion.close();
  }
}
