package io.asap.server.upstream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.asap.input.ServerAccess;
import io.asap.server.api.ApiException;
import io.asap.server.api.Call;
import io.asap.server.api.Meters;
import io.asap.server.api.Reply;
import io.asap.server.api.ServerOptions;
import io.asap.server.ingest.RemoteProtocol;
import io.asap.time.Durations;
import io.asap.workload.InputException;
import java.io.IOException;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.eclipse.jetty.client.BytesRequestContent;
import org.eclipse.jetty.client.CompletableResponseListener;
import org.eclipse.jetty.client.ContentResponse;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.client.StringRequestContent;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpMethod;
import org.eclipse.jetty.http.HttpStatus;

/** The Prometheus that has the history. No header of a client is passed on to it. */
public final class Upstream {
  /** So many requests are passed on at once. It is below the server's 200 threads. */
  private static final int MAX_CALLS = 160;

  /** A request may be as long as one to this server, with every character escaped anew. */
  private static final int MAX_HEADER_BYTES = 512 << 10;

  /** What is asked about the upstream itself is cheap, and a start waits for it. */
  private static final long PROBE_MILLIS = 5000;

  private static final ObjectMapper JSON = new ObjectMapper();

  private final Semaphore calls = new Semaphore(MAX_CALLS);
  private final AtomicBoolean failing = new AtomicBoolean();
  private final ServerAccess server;
  private final HttpClient client;
  private final ServerOptions.Limits limits;
  private final Meters meters;
  private final Consumer<String> log;

  /** Why a request is sent. */
  public enum Purpose {
    PASS,
    READ,
    AUDIT,
    PROBE;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public Upstream(
      ServerAccess server,
      HttpClient client,
      ServerOptions.Limits limits,
      Meters meters,
      Consumer<String> log) {
    this.server = server;
    this.client = client;
    this.limits = limits;
    this.meters = meters;
    this.log = log;
    client.setFollowRedirects(false);
    client.setMaxRequestHeadersSize(MAX_HEADER_BYTES);
    client.setMaxConnectionsPerDestination(2 * MAX_CALLS);
    client.setIdleTimeout(Math.max(limits.queryMillis(), PROBE_MILLIS) + 1000);
    meters.gauge(
        "asap_upstream_up",
        "Whether the upstream answered last time.",
        () -> failing.get() ? 0 : 1);
  }

  public ServerAccess server() {
    return server;
  }

  /** Returns the upstream's own reply to a call, whatever its status. */
  public Reply pass(Call call) {
    if (!calls.tryAcquire()) {
      throw ApiException.unavailable("too many requests wait for the upstream " + server);
    }
    try {
      return ask(call, Purpose.PASS).with(Reply.PATH, "upstream");
    } finally {
      calls.release();
    }
  }

  public Reply ask(Call call, Purpose purpose) {
    long millis = purpose == Purpose.PROBE ? PROBE_MILLIS : limits.queryMillis();
    return ask(call, purpose, Math.min(millis, call.millis("timeout", Long.MAX_VALUE)));
  }

  private static long millisUntil(long deadlineNanos) {
    return Math.max(1, TimeUnit.NANOSECONDS.toMillis(deadlineNanos - System.nanoTime()));
  }

  private Reply ask(Call call, Purpose purpose, long millis) {
    Request request = client.newRequest(server + call.route());
    if (call.posted()) {
      request.method(HttpMethod.POST).body(new StringRequestContent(Call.FORM, call.form()));
    } else {
      call.parameters().forEach(request::param);
    }
    return send(request, purpose, millis);
  }

  /** Returns the data of a route that tells of the upstream, or nothing if it has no such route. */
  Optional<JsonNode> probe(String route, String... parameters) {
    Reply reply = ask(Call.to(route, false, parameters), Purpose.PROBE);
    int status = reply.status();
    if ((HttpStatus.isServerError(status) && status != HttpStatus.NOT_IMPLEMENTED_501)
        || status == HttpStatus.REQUEST_TIMEOUT_408
        || status == HttpStatus.TOO_MANY_REQUESTS_429) {
      throw failure(reply);
    }
    Optional<JsonNode> json = status == HttpStatus.OK_200 ? parse(reply) : Optional.empty();
    // That there is nothing must not be learned from a store that is down.
    json.filter(all -> all.path("data").isEmpty()).ifPresent(Upstream::checkWhole);
    return json.map(all -> all.get("data"));
  }

  /** Thanos and VictoriaMetrics answer with what they have while one of their stores is down. */
  private static void checkWhole(JsonNode json) {
    if (!json.path("warnings").isEmpty() || json.path("isPartial").asBoolean()) {
      throw ApiException.unavailable(
          "the upstream's answer may be partial: %.200s".formatted(json.path("warnings")));
    }
  }

  /** Returns the series of the whole answer to a query. */
  JsonNode query(long deadlineNanos, String route, String... parameters) {
    Reply reply = ask(Call.to(route, true, parameters), Purpose.READ, millisUntil(deadlineNanos));
    JsonNode json = parse(reply).orElse(MissingNode.getInstance());
    if (reply.status() != HttpStatus.OK_200 || !json.at("/data/result").isArray()) {
      throw failure(reply);
    }
    checkWhole(json);
    return json.at("/data/result");
  }

  private static Optional<JsonNode> parse(Reply reply) {
    try {
      return Optional.of(JSON.readTree(reply.body()));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  /** A limit on what one request may read shows as 400 or 422. */
  ApiException failure(Reply reply) {
    String message =
        "the upstream %s answers with status %d: %.200s"
            .formatted(server, reply.status(), new String(reply.body(), UTF_8).strip());
    return switch (reply.status()) {
      case HttpStatus.BAD_REQUEST_400, HttpStatus.UNPROCESSABLE_ENTITY_422 ->
          new ApiException(HttpStatus.PAYLOAD_TOO_LARGE_413, "bad_data", message);
      default -> ApiException.unavailable(message);
    };
  }

  Reply read(byte[] readRequest, long deadlineNanos) {
    return send(
        client
            .newRequest(server + "/api/v1/read")
            .method(HttpMethod.POST)
            .headers(
                headers ->
                    headers
                        .put(HttpHeader.CONTENT_ENCODING, RemoteProtocol.ENCODING)
                        .put("X-Prometheus-Remote-Read-Version", "0.1.0"))
            .body(new BytesRequestContent(RemoteProtocol.CONTENT_TYPE, readRequest)),
        Purpose.READ,
        millisUntil(deadlineNanos));
  }

  private Reply send(Request request, Purpose purpose, long millis) {
    meters.upstreamRequests.labelValues(purpose.toString()).inc();
    long started = System.nanoTime();
    try {
      request.headers(headers -> server.headers().forEach(headers::put));
      request.timeout(millis, TimeUnit.MILLISECONDS);
      ContentResponse response =
          new CompletableResponseListener(request, limits.decompressedBytes()).send().get();
      return replyOf(response, purpose);
    } catch (InputException e) {
      throw fail(purpose, "cannot be asked: " + e.getMessage());
    } catch (ExecutionException e) {
      Throwable cause = requireNonNull(e.getCause());
      if (cause instanceof TimeoutException && purpose == Purpose.PROBE) {
        throw fail(purpose, "gives no answer in " + Durations.format(millis));
      } else if (cause instanceof TimeoutException) {
        meters.upstreamErrors.labelValues(purpose.toString()).inc();
        throw ApiException.timeout(
            "the upstream " + server + " gave no answer in " + Durations.format(millis));
      } else if (String.valueOf(cause.getMessage()).startsWith("Buffering capacity")) {
        throw new ApiException(
            purpose == Purpose.READ
                ? HttpStatus.PAYLOAD_TOO_LARGE_413
                : HttpStatus.UNPROCESSABLE_ENTITY_422,
            "execution",
            "the upstream's answer is too large; ask for less, or raise --max-decompressed");
      }
      throw fail(purpose, "is down: %.100s".formatted(cause.getMessage()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw ApiException.unavailable("the server is stopping");
    } finally {
      meters
          .upstreamSeconds
          .labelValues(purpose.toString())
          .inc((System.nanoTime() - started) / 1e9);
    }
  }

  private Reply replyOf(ContentResponse response, Purpose purpose) {
    int status = response.getStatus();
    if (status == HttpStatus.UNAUTHORIZED_401
        || (status == HttpStatus.FORBIDDEN_403 && purpose == Purpose.PASS)) {
      throw fail(purpose, "refuses: " + ServerAccess.adviceOnDenial(status));
    } else if (status >= HttpStatus.BAD_GATEWAY_502
        && status <= HttpStatus.GATEWAY_TIMEOUT_504
        && !response.getContentAsString().contains("errorType")) {
      throw fail(purpose, "is down: HTTP " + status);
    } else if (HttpStatus.isServerError(status)) {
      meters.upstreamErrors.labelValues(purpose.toString()).inc();
    } else if (failing.compareAndSet(true, false)) {
      log.accept("the upstream " + server + " answers again");
    }
    String type = response.getHeaders().get(HttpHeader.CONTENT_TYPE);
    return new Reply(status, type == null ? Reply.JSON : type, response.getContent(), Map.of());
  }

  private ApiException fail(Purpose purpose, String what) {
    String message = "the upstream " + server + " " + what;
    meters.upstreamErrors.labelValues(purpose.toString()).inc();
    if (client.isRunning() && failing.compareAndSet(false, true)) {
      log.accept(message);
    }
    return ApiException.unavailable(message);
  }

  /** Returns whether it could not be reached, or denied access, when it was last asked. */
  boolean isFailing() {
    return failing.get();
  }
}
