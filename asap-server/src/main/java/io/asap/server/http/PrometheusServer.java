package io.asap.server.http;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.asap.engine.Engine;
import io.asap.engine.LiveWorkload;
import io.asap.server.api.ServerOptions;
import io.asap.server.upstream.Backfill;
import io.asap.server.upstream.Upstream;
import io.asap.workload.InputException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.component.LifeCycle;

/** A server of Prometheus's HTTP API for a live workload. */
public final class PrometheusServer implements AutoCloseable {
  private static final int MAX_HEADER_BYTES = 128 << 10;

  /** A usual write is read in one or two calls. */
  private static final int INPUT_BUFFER_BYTES = 64 << 10;

  /** Longer than Prometheus and Grafana keep a connection idle, so that they are first to close. */
  private static final long IDLE_MILLIS = 330_000;

  private static final long BACKFILL_PAUSE_MILLIS = 500;

  private final ThreadFactory daemons =
      new ThreadFactoryBuilder().setDaemon(true).setNameFormat("asap-serve-%d").build();

  private final ScheduledExecutorService background = Executors.newScheduledThreadPool(2, daemons);
  private final CountDownLatch ended = new CountDownLatch(1);
  private final Server jetty = new Server();
  private final ServerConnector connector;
  private final Service service;

  /**
   * Restores what the data folder holds, and starts to serve.
   *
   * @param engine what the plan was made from
   * @param plan the HTML of the front page
   * @param log is told of trouble that no client hears of
   * @throws InputException if the address or the data folder cannot be used
   */
  @SuppressWarnings("FutureReturnValueIgnored") // The backfill reports its own faults.
  public PrometheusServer(
      LiveWorkload live,
      Engine engine,
      Supplier<String> plan,
      ServerOptions options,
      Consumer<String> log) {
    Upstream upstream = null;
    if (options.upstream() != null) {
      HttpClient client = new HttpClient();
      jetty.addBean(client);
      upstream = new Upstream(options.upstream(), client, options.limits());
    }
    service = new Service(live, engine, plan, options, upstream, log);
    service.ingestion.onDamage(ended::countDown);
    jetty.setHandler(service.handler);
    connector = connector(jetty, options.address());
    try {
      connector.open();
    } catch (IOException e) {
      close();
      throw new InputException(
          "cannot listen on %s:%d: %s; give another address with --listen"
              .formatted(
                  connector.getHost(),
                  connector.getPort(),
                  Throwables.getRootCause(e).getMessage()),
          e);
    }
    LifeCycle.start(jetty);
    background.execute(service.statements::preparePlanned);
    if (upstream != null) {
      background.scheduleWithFixedDelay(
          new Backfill(service.ingestion, upstream, log),
          0,
          BACKFILL_PAUSE_MILLIS,
          TimeUnit.MILLISECONDS);
    }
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
   * Waits until the server is closed, or returns the fault that has left a write half applied. The
   * server then answers nothing more, and must be closed.
   */
  public Optional<Throwable> join() throws InterruptedException {
    ended.await();
    return service.ingestion.damage();
  }

  /** Finishes the write under way, closes the data folder, and stops. */
  @Override
  public synchronized void close() {
    try {
      service.ingestion.close();
    } finally {
      background.shutdownNow();

      LifeCycle.stop(jetty);
      ended.countDown();
    }
  }
}
