package io.asap.server.http;

import com.google.common.base.Throwables;
import io.asap.input.ServerAccess;
import io.asap.plan.Plan;
import io.asap.server.api.ApiException;
import io.asap.server.api.Meters;
import io.asap.server.api.ServerOptions;
import io.asap.server.planning.ChosenPlan;
import io.asap.server.planning.Replanner;
import io.asap.server.planning.WorkloadFiles;
import io.asap.server.query.Fallback;
import io.asap.server.upstream.Upstream;
import io.asap.server.upstream.UpstreamWatch;
import io.asap.workload.InputException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.component.LifeCycle;
import org.jspecify.annotations.Nullable;

/** A server of Prometheus's HTTP API. Its port is open before its plan runs, and stays open. */
public final class PrometheusServer implements AutoCloseable {
  private static final int MAX_HEADER_BYTES = 128 << 10;

  /** A usual write is read in one or two calls. */
  private static final int INPUT_BUFFER_BYTES = 64 << 10;

  /** Longer than Prometheus and Grafana keep a connection idle, so that they are first to close. */
  private static final long IDLE_MILLIS = 330_000;

  private final Semaphore events = new Semaphore(0);
  private final Server jetty = new Server();
  private final Meters meters = new Meters();
  private final ServerOptions options;
  private final Consumer<String> log;
  private final ServerConnector connector;
  private final HttpHandler handler;
  private final @Nullable UpstreamWatch watch;
  private volatile boolean closed;

  /**
   * Opens the port. Until a plan {@linkplain #serve runs}, queries are passed upstream.
   *
   * @param page the HTML of {@code /}, which anyone may read
   * @param log is told of what no client hears of
   * @throws InputException if the address cannot be used
   */
  public PrometheusServer(ServerOptions options, String page, Consumer<String> log) {
    this.options = options;
    this.log = log;
    HttpClient client = null;
    ServerAccess upstream = options.upstream();
    if (upstream == null) {
      watch = null;
    } else {
      client = new HttpClient();
      watch =
          new UpstreamWatch(new Upstream(upstream, client, options.limits(), meters, log), options);
      jetty.addBean(client);
    }
    handler = new HttpHandler(new Fallback(watch), options, page, meters, log);
    jetty.setHandler(handler);
    connector = connector(jetty, options.address());
    try {
      connector.open();
    } catch (IOException e) {
      throw new InputException(
          "cannot listen on %s:%d: %s; give another address with --listen"
              .formatted(
                  connector.getHost(),
                  connector.getPort(),
                  Throwables.getRootCause(e).getMessage()),
          e);
    }
    LifeCycle.start(jetty);
    if (client != null) {
      // A demand for a password is reported, not followed.
      client.getProtocolHandlers().clear();
    }
    Runtime heap = Runtime.getRuntime();
    meters.gauge(
        "asap_heap_used_bytes",
        "The heap in use, garbage included.",
        () -> (double) (heap.totalMemory() - heap.freeMemory()));
    meters.gauge(
        "asap_heap_max_bytes", "The most that the heap can be.", () -> (double) heap.maxMemory());
    meters.gauge(
        "asap_state_limit_bytes",
        "The value of --max-state.",
        () -> (double) options.limits().stateBytes());
  }

  private static ServerConnector connector(Server jetty, InetSocketAddress address) {
    HttpConfiguration http = new HttpConfiguration();
    http.setSendServerVersion(false);
    http.setRequestHeaderSize(MAX_HEADER_BYTES);
    http.setInputBufferSize(INPUT_BUFFER_BYTES);
    http.setIdleTimeout(30_000);
    ServerConnector connector = new ServerConnector(jetty, new HttpConnectionFactory(http));
    connector.setHost(address.getHostString());
    connector.setPort(address.getPort());
    connector.setAcceptedTcpNoDelay(true);
    connector.setIdleTimeout(IDLE_MILLIS);
    jetty.addConnector(connector);
    return connector;
  }

  /** Returns the port, which the system chose if the address asked for port 0. */
  public int port() {
    return connector.getLocalPort();
  }

  /**
   * Plans for some files, restores what the data folder holds, and serves until it is closed. After
   * a fault that has left a write half applied, it reads the folder again.
   *
   * @param onReady is given the plan each time that it begins to run
   * @throws InputException if the files or the data folder cannot be used
   */
  public void serve(WorkloadFiles files, ChosenPlan.Start start, Consumer<Plan> onReady)
      throws InterruptedException {
    if (watch != null) {
      watch.refreshIfUp();
    }
    ChosenPlan plan = ChosenPlan.first(files, Replanner.meaningOf(watch), options, start, log);
    while (!closed) {
      plan = serve(files, plan, onReady);
    }
  }

  private ChosenPlan serve(WorkloadFiles files, ChosenPlan plan, Consumer<Plan> onReady)
      throws InterruptedException {
    Set<String> lasting = meters.gaugeNames();
    try (Service service = new Service(files, plan, options, watch, meters, log)) {
      service.ingestion.onDamage(events::release);
      handler.service = service;
      if (!closed) {
        onReady.accept(plan.plan());
        events.acquire();
      }
      Throwable fault = service.ingestion.damage().orElse(null);
      if (fault != null && options.dataFolder() == null) {
        Throwables.throwIfUnchecked(fault);
      } else if (fault != null) {
        log.accept("a write was stopped half way by " + fault + "; reading the data folder again");
      }
      return service.replanner.chosen();
    } finally {
      handler.service = null;
      meters.clearAllBut(lasting);
    }
  }

  /** Reads the files again, if a plan runs. What comes of it is logged. */
  public void reload() {
    Service service = handler.service;
    try {
      if (service == null) {
        log.accept("the files are not read again while the server starts");
      } else {
        service.replanner.reload();
      }
    } catch (InputException e) {
      // It has been logged.
    } catch (ApiException e) {
      log.accept("the plan stays: " + e.getMessage());
    }
  }

  /** Finishes the write under way, closes the data folder, and stops. */
  @Override
  public synchronized void close() {
    closed = true;
    try {
      Service service = handler.service;
      if (service != null) {
        service.close();
      }
    } finally {
      LifeCycle.stop(jetty);
      events.release();
    }
  }
}
