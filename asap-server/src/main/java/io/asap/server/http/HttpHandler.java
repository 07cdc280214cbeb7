package io.asap.server.http;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import com.google.common.primitives.Ints;
import io.asap.server.api.ApiException;
import io.asap.server.api.Call;
import io.asap.server.api.Meters;
import io.asap.server.api.Reply;
import io.asap.server.api.ServerOptions;
import io.asap.server.ingest.RemoteProtocol;
import io.asap.server.ingest.WriteResult;
import io.asap.server.query.Fallback;
import io.asap.workload.InputException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpMethod;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.NanoTime;
import org.jspecify.annotations.Nullable;

/** Checks each request, reads its body within the limits, and turns any fault into a reply. */
final class HttpHandler extends Handler.Abstract {
  private static final String WRITE = Routes.API + "write";
  private static final String WRITTEN = "X-Prometheus-Remote-Write-%s-Written";
  private static final String BEARER = "Bearer ";
  private static final int MAX_FORM_BYTES = 1 << 20;

  /** How many bodies of the largest size may be in memory at once. */
  private static final int BODIES = 4;

  /** Null while the server starts. */
  volatile @Nullable Service service;

  private final Fallback fallback;
  private final String page;
  private final Meters meters;
  private final Consumer<String> log;
  private final @Nullable String token;
  private final int maxBodyBytes;
  private final Semaphore bodyBytes;

  HttpHandler(
      Fallback fallback, ServerOptions options, String page, Meters meters, Consumer<String> log) {
    this.fallback = fallback;
    this.page = page;
    this.meters = meters;
    this.log = log;
    this.token = options.token();
    this.maxBodyBytes = options.limits().bodyBytes();
    this.bodyBytes =
        new Semaphore(Ints.saturatedCast((long) BODIES * Math.max(maxBodyBytes, MAX_FORM_BYTES)));
  }

  /** No thread waits for a body: the request is answered by the one that reads its last part. */
  @Override
  public boolean handle(Request request, Response response, Callback callback) {
    String route = Request.getPathInContext(request);
    Consumer<Supplier<Reply>> answer =
        reply -> send(route, replyOf(route, reply), request, response, callback);
    try {
      serve(route, request, answer);
    } catch (ApiException refusal) {
      answer.accept(() -> refuse(route, refusal));
    }
    return true;
  }

  private Reply replyOf(String route, Supplier<Reply> reply) {
    try {
      return reply.get();
    } catch (RuntimeException | OutOfMemoryError | StackOverflowError fault) {
      return refuse(route, refusalFor(fault));
    }
  }

  private Reply refuse(String route, ApiException refusal) {
    meters.refusals.labelValues(Integer.toString(refusal.status)).inc();
    return route.equals(WRITE)
        ? Reply.text(refusal.status, refusal.getMessage() + "\n")
        : Reply.error(refusal);
  }

  private void send(
      String route, Reply reply, Request request, Response response, Callback callback) {
    response.setStatus(reply.status());
    HttpFields.Mutable headers = response.getHeaders();
    headers.put(HttpHeader.CONTENT_TYPE, reply.contentType());
    reply.headers().forEach(headers::put);
    String path = reply.headers().get(Reply.PATH);
    if (path != null && reply.status() == HttpStatus.OK_200) {
      meters.answers.labelValues(path).inc();
      meters.latency.labelValues(path).observe(NanoTime.since(request.getBeginNanoTime()) / 1e9);
    } else if (reply.status() == HttpStatus.UNAUTHORIZED_401) {
      headers.put(HttpHeader.WWW_AUTHENTICATE, BEARER.strip());
    }
    // A sender that is cut off in mid-body never reads the reason, and tries again for ever.
    boolean drain = route.equals(WRITE) && reply.status() > HttpStatus.UNAUTHORIZED_401;
    response.write(
        true,
        ByteBuffer.wrap(reply.body()),
        drain
            ? Callback.from(() -> Content.Source.consumeAll(request, callback), callback::failed)
            : callback);
  }

  private ApiException refusalFor(Throwable fault) {
    if (fault instanceof ApiException refusal) {
      return refusal;
    } else if (fault instanceof InputException) {
      return ApiException.badData(requireNonNull(fault.getMessage()));
    }
    log.accept("internal error: " + Throwables.getStackTraceAsString(fault));
    return fault instanceof OutOfMemoryError
        ? ApiException.unavailable("the request needs more memory than is free")
        : new ApiException(
            HttpStatus.INTERNAL_SERVER_ERROR_500, "internal", "internal error: " + fault);
  }

  private void serve(String route, Request request, Consumer<Supplier<Reply>> answer) {
    if (route.equals("/-/healthy")) {
      answer.accept(() -> Reply.text(HttpStatus.OK_200, "ASAP is healthy.\n"));
      return;
    } else if (route.equals("/-/ready")) {
      answer.accept(this::readiness);
      return;
    }
    boolean posted = HttpMethod.POST.is(request.getMethod());
    boolean got = HttpMethod.GET.is(request.getMethod()) || HttpMethod.HEAD.is(request.getMethod());
    if (route.equals("/") && got) {
      answer.accept(() -> PageApi.html(page, isAuthorized(request)));
      return;
    } else if (!isAuthorized(request)) {
      throw new ApiException(
          HttpStatus.UNAUTHORIZED_401,
          "unauthorized",
          "send the header 'Authorization: Bearer TOKEN'");
    } else if (!posted && (!got || route.equals(WRITE))) {
      throw new ApiException(HttpStatus.METHOD_NOT_ALLOWED_405, "bad_data", "use POST");
    } else if (route.equals(WRITE)) {
      boolean version2 = isVersion2(request);
      String sender = senderOf(request);
      String cure = "send less at once, or raise --max-body";
      Body.read(
          request,
          maxBodyBytes,
          cure,
          bodyBytes,
          body -> answer.accept(() -> write(body.get(), version2, sender)));
      return;
    }
    String query = Strings.nullToEmpty(request.getHttpURI().getQuery());
    if (!posted || !header(request, HttpHeader.CONTENT_TYPE).startsWith(Call.FORM)) {
      answer.accept(() -> read(route, posted, query));
      return;
    }
    Body.read(
        request,
        MAX_FORM_BYTES,
        "shorten the query",
        bodyBytes,
        body ->
            answer.accept(
                () -> {
                  String form = new String(body.get(), StandardCharsets.UTF_8);
                  return read(route, true, query.isEmpty() ? form : form + "&" + query);
                }));
  }

  /** It is ready when it answers from its plan, and takes samples. */
  private Reply readiness() {
    Service running = service;
    Optional<String> obstacle =
        running == null || running.ingestion.damage().isPresent()
            ? Optional.of("it is starting")
            : running.ingestion.refusal();
    return obstacle
        .map(
            why ->
                Reply.text(HttpStatus.SERVICE_UNAVAILABLE_503, "ASAP is not ready: " + why + "\n"))
        .orElseGet(() -> Reply.text(HttpStatus.OK_200, "ASAP is ready.\n"));
  }

  private Reply read(String route, boolean posted, String form) {
    if (route.equals("/metrics")) {
      return Routes.ok("text/plain; version=0.0.4; charset=utf-8", meters.text());
    }
    Call call = Call.of(route, posted, form);
    Service running = service;
    Reply reply = running == null ? null : running.routes.find(route).apply(call);
    // Only afterwards is it known that no write broke off while this was read.
    if (reply != null && requireNonNull(running).ingestion.damage().isEmpty()) {
      return reply;
    } else if (Routes.isPassable(route)) {
      return fallback.whileStarting(call);
    }
    throw starting();
  }

  private static ApiException starting() {
    return ApiException.unavailable("the server is starting; ask again");
  }

  /** Only the header counts. A browser adds a cookie to any site's request, but never this. */
  private boolean isAuthorized(Request request) {
    if (token == null) {
      return true;
    }
    String given = Strings.nullToEmpty(request.getHeaders().get(HttpHeader.AUTHORIZATION));
    return given.regionMatches(true, 0, BEARER, 0, BEARER.length())
        && MessageDigest.isEqual(
            given.substring(BEARER.length()).getBytes(StandardCharsets.UTF_8),
            token.getBytes(StandardCharsets.UTF_8));
  }

  private static boolean isVersion2(Request request) {
    String type = header(request, HttpHeader.CONTENT_TYPE);
    String encoding = header(request, HttpHeader.CONTENT_ENCODING);
    boolean version2 = type.contains("io.prometheus.write.v2.request");
    boolean otherMessage =
        type.contains("proto=")
            ? !version2 && !type.contains("prometheus.writerequest")
            : Strings.nullToEmpty(request.getHeaders().get("X-Prometheus-Remote-Write-Version"))
                .startsWith("2");
    if (otherMessage
        || !(type.isEmpty() || type.startsWith(RemoteProtocol.CONTENT_TYPE))
        || !(encoding.isEmpty() || encoding.equals(RemoteProtocol.ENCODING))) {
      throw new ApiException(
          HttpStatus.UNSUPPORTED_MEDIA_TYPE_415,
          "bad_data",
          "send a prometheus.WriteRequest or an io.prometheus.write.v2.Request, named so in the"
              + " content type application/x-protobuf, and compressed with snappy");
    }
    return version2;
  }

  /** Returns the address of a sender, also through a proxy. It only tells replicas apart. */
  private static String senderOf(Request request) {
    String forwarded = header(request, HttpHeader.X_FORWARDED_FOR);
    return forwarded.isEmpty()
        ? Request.getRemoteAddr(request)
        : Ascii.truncate(forwarded.replaceFirst(",.*", ""), 64, "");
  }

  private static String header(Request request, HttpHeader name) {
    return Ascii.toLowerCase(Strings.nullToEmpty(request.getHeaders().get(name)));
  }

  private Reply write(byte[] body, boolean version2, String sender) {
    Service running = service;
    if (running == null) {
      throw starting();
    }
    WriteResult result = running.ingestion.write(body, version2, sender);
    Optional<String> faults = result.faults();
    Reply reply =
        faults.isPresent()
            ? refuse(WRITE, ApiException.badData(faults.get()))
            : Reply.text(HttpStatus.NO_CONTENT_204, "");
    // Without these, a sender of 2.0 takes a success for that of a receiver that read nothing.
    return version2
        ? reply
            .with(WRITTEN.formatted("Samples"), Integer.toString(result.accepted()))
            .with(WRITTEN.formatted("Histograms"), "0")
            .with(WRITTEN.formatted("Exemplars"), "0")
        : reply;
  }
}
